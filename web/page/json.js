// Reads and writes jobs without changing them. JavaScript moves keys such as "17" to the front of an
// object, though the order of a job's selectors matters, and it rounds long integers. So both carry a
// mark while they are in memory.

const MARK = "\0";
// A string with the colon that makes it a key, a brace, or a number.
const TOKEN = /("[^"]*")(\s*:)?|[{}]|-?\d[\d.eE+-]*/g;
const MARKED_KEY = /^( *")\\u0000(?=\d+":)/gm;
const MARKED_NUMBER = /"\\u0000(-?\d{16,})"(?=,?$)/gm;

/** The key under which a parsed job has this name. @param {string} name */
export const orderedKey = (name) => (/^\d+$/.test(name) ? MARK + name : name);

/** A parsed job's key, string or number, as it was written. @param {string | number} value */
export const plainText = (value) => String(value).replace(MARK, "");

/** Refuses a key that an object has twice, as the server does.
 * @param {string} text Valid JSON. @param {string} name For messages. */
function withMarks(text, name) {
  /** @type {Set<string>[]} */
  const objects = [];
  let marked = "";
  let copied = 0;
  // Escapes are blanked first: a pattern that stepped over a file's worth would run out of stack.
  for (const match of text.replace(/\\./g, "__").matchAll(TOKEN)) {
    const { 0: token, 1: string, 2: colon, index } = match;
    if (token === "{") objects.push(new Set());
    if (token === "}") objects.pop();
    if (colon) {
      const key = text.slice(index, index + string.length);
      const keys = objects[objects.length - 1];
      if (keys.has(key)) {
        const line = text.slice(0, index).split("\n").length;
        throw new Error(`${name} has the key ${key} twice, the second time on line ${line}.`);
      }
      keys.add(key);
    }
    const isLong = /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token));
    if (!isLong && !(colon && /^"\d+"$/.test(string))) continue;
    marked +=
      text.slice(copied, index) +
      JSON.stringify(MARK + (isLong ? token : string.slice(1, -1))) +
      (colon ?? "");
    copied = index + token.length;
  }
  return marked + text.slice(copied);
}

/** @param {string} text @param {string} [name] For messages. @returns {Job} */
export function parseJob(text, name = "The job") {
  let job;
  try {
    // Unchanged first, so that an error names its true place.
    job = JSON.parse(text);
  } catch (error) {
    throw new Error(`${name} is not JSON: ${/** @type {Error} */ (error).message}`);
  }
  if (job?.constructor !== Object) throw new Error(`${name} must be a JSON object.`);
  return JSON.parse(withMarks(text, name));
}

/** @param {Job} job */
export const formatJob = (job) =>
  JSON.stringify(job, null, 2).replace(MARKED_KEY, "$1").replace(MARKED_NUMBER, "$1");

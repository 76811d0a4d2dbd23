// Reads and writes jobs. JavaScript moves keys such as "17" to the front of an object, but the order
// of a job's selectors matters, so those keys carry a mark while they are in memory.

const MARK = "\0";
const NUMERIC_KEY = /([{,]\s*")(?=\d+"\s*:)/g;
const MARKED_KEY = /^( *")\\u0000(?=\d+":)/gm;

/** The key under which a parsed job has this name. @param {string} name */
export const orderedKey = (name) => (/^\d+$/.test(name) ? MARK + name : name);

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
  return JSON.parse(text.replace(NUMERIC_KEY, "$1\\u0000"));
}

/** @param {Job} job */
export const formatJob = (job) => JSON.stringify(job, null, 2).replace(MARKED_KEY, "$1");

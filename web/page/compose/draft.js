// The job being written. It is a job's own JSON, so that the form and the editor cannot disagree.
import {
  encodePath,
  readTopology,
  request,
  requestJson,
  requestText,
  storedTopology,
} from "../api.js";
import { formatJob, parseJob } from "../json.js";
import { groupBy } from "../network/model.js";

/** A program has one of these keys. */
export const RIVALS = ["program", "model", "segments"];
const STORED = "stored:";

/** The keys that each of several programs has for itself. */
export const OWN_KEYS = [...RIVALS, "entries", "auto_slice", "traffic"];

/** @type {{job: Job, example?: string, chosen: number}} It outlives the view, so that going back loses nothing. */
export const draft = { job: {}, chosen: 0 };

/** @returns {Job[]} None for a job with one program at its top level. */
export const programs = () =>
  [draft.job.programs ?? []].flat().filter((each) => Object(each) === each);

/** The program that the form edits, which may be the job itself. */
export const subject = () => programs()[draft.chosen] ?? programs()[0] ?? draft.job;

/** @param {string} key */
export const ownerOf = (key) => (OWN_KEYS.includes(key) ? subject() : draft.job);

/** @param {Job} job @param {string} [example] */
export function startFrom(job, example) {
  draft.job = job;
  draft.example = example;
  draft.chosen = 0;
}

/** Goes to the form, with a copy of the job in it. @param {Job} job */
export function openDraft(job) {
  startFrom(structuredClone(job));
  location.hash = "#/";
}

/** @returns {Promise<Record<string, string[]>>} The names of each example's files. */
export const listExamples = () => requestJson("examples/index.json");

/** Every string in a value. @param {unknown} value @returns {string[]} */
export function stringsIn(value) {
  if (typeof value === "string") return [value];
  return value && typeof value === "object" ? Object.values(value).flatMap(stringsIn) : [];
}

/** @param {string} example @param {string} name */
const examplePath = (example, name) => encodePath(`examples/${example}/${name}`);

/** @param {string} example @param {string[]} names */
export async function loadExample(example, names) {
  const job = parseJob(await requestText(examplePath(example, "job.json")));
  const named = stringsIn(job);
  const files = names
    .filter((name) => named.includes(name) || name.endsWith(".p4"))
    .map(async (name) => [name, await contentOf(await fetchBlob(examplePath(example, name)))]);
  startFrom({ ...job, files: Object.fromEntries(await Promise.all(files)) }, example);
}

/** @param {string} path */
const fetchBlob = async (path) => (await request(path)).blob();

/** @param {Blob} blob @returns {Promise<FileContent>} */
export async function contentOf(blob) {
  const bytes = new Uint8Array(await blob.arrayBuffer());
  try {
    if (!bytes.includes(0)) return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    // It is no text, so it travels as it is.
  }
  const reader = new FileReader();
  reader.readAsDataURL(new Blob([bytes]));
  await new Promise((resolve) => (reader.onloadend = resolve));
  return { base64: String(reader.result).split(",")[1] };
}

/** @param {FileContent} content */
const bodyOf = (content) =>
  typeof content === "string"
    ? content
    : Uint8Array.from(atob(content.base64), (character) => character.charCodeAt(0));

/** Sets a key of the job, or removes it if the value is empty. @param {string} key @param {unknown} value */
export function setKey(key, value) {
  if (value === undefined || value === "" || value === false) delete ownerOf(key)[key];
  else ownerOf(key)[key] = value;
}

/** What decides the network: it need not be read again while this stays the same. */
export function topologySource() {
  const { topology, files = {} } = draft.job;
  if (typeof topology !== "string") return topology && { body: formatJob({ ...topology }) };
  return Object.hasOwn(files, topology)
    ? { name: topology, body: files[topology] }
    : { body: topology.trim() };
}

/** @param {{name?: string, body: FileContent}} source @param {AbortSignal} signal */
export function fetchTopology({ name, body }, signal) {
  return name === undefined && typeof body === "string" && body.startsWith(STORED)
    ? storedTopology(body.slice(STORED.length))
    : readTopology(bodyOf(body), name, signal);
}

/** @param {string} name */
const baseName = (name) => name.slice(name.lastIndexOf("/") + 1);

/** @param {string} text */
const quotedNames = (text) => [...text.matchAll(/["<]([^"<>\n]+)[">]/g)].map((match) => match[1]);

/** A program that is not UTF-8 has includes too. @param {FileContent} content */
function textOf(content) {
  try {
    return typeof content === "string" ? content : atob(content.base64);
  } catch {
    return ""; // The server says what is wrong with it.
  }
}

/** The files that the job names or may include. The rest of a user's folder is not the server's
 * business. */
export function neededFiles() {
  const { files = {}, topology, ...settings } = draft.job;
  const byName = groupBy(Object.entries(files), ([name]) => baseName(name));
  const named = stringsIn([settings, typeof topology === "string" && topology]);
  const wanted = new Set([...named, ...named.flatMap(quotedNames)].map(baseName));
  for (const name of wanted) {
    for (const [, content] of byName.get(name) ?? []) {
      const directives = textOf(content).match(/#\s*(include|define)\b(\\\r?\n|.)*/g) ?? [];
      for (const other of directives.flatMap(quotedNames)) wanted.add(baseName(other));
    }
  }
  return Object.fromEntries(Object.entries(files).filter(([name]) => wanted.has(baseName(name))));
}

/** The job with its files last, where they do not hide its settings. */
export function jobText() {
  const files = neededFiles();
  const job = { ...draft.job };
  delete job.files;
  return formatJob(Object.keys(files).length ? { ...job, files } : job);
}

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

/** The keys of a job that name one file. A file may also be named by another, or by none. */
export const ROLES = ["program", "model", "base", "entries", "topology", "inventory", "previous"];
const RIVALS = ["program", "model", "segments"];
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
const ownerOf = (key) => (OWN_KEYS.includes(key) ? subject() : draft.job);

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
  return { base64: btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join("")) };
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

/** A model with options has its name under "file". @param {string} key @returns {unknown[]} */
const namesUnder = (key) => [Object(ownerOf(key)[key]).file ?? ownerOf(key)[key]].flat();

/** @param {string} name */
export const roleOf = (name) => ROLES.find((role) => namesUnder(role).includes(name));

/** @param {string} name @param {string | undefined} role */
export function setRole(name, role) {
  const before = roleOf(name);
  if (before) {
    const others = namesUnder(before).filter((each) => each !== name);
    setKey(before, others.length > 1 ? others : others[0]);
  }
  if (!role) return;
  const job = ownerOf(role);
  if (RIVALS.includes(role)) for (const rival of RIVALS) delete job[rival];
  job[role] = role === "entries" && job.entries ? [job.entries, name].flat() : name;
}

/** @param {string} name */
export function removeFile(name) {
  setRole(name, undefined);
  delete draft.job.files?.[name];
}

/** What decides the network: it need not be read again while this stays the same. */
export function topologySource() {
  const { topology, files = {} } = draft.job;
  if (typeof topology !== "string") return topology && { body: formatJob({ ...topology }) };
  return Object.hasOwn(files, topology)
    ? { name: topology, body: files[topology] }
    : { body: topology.trim() };
}

/** @param {{name?: string, body: FileContent}} source */
export function fetchTopology({ name, body }) {
  return name === undefined && typeof body === "string" && body.startsWith(STORED)
    ? storedTopology(body.slice(STORED.length))
    : readTopology(bodyOf(body), name);
}

/** The job with its files last, where they do not hide its settings. */
export function jobText() {
  const { files = {}, ...settings } = draft.job;
  return formatJob(Object.keys(files).length ? { ...settings, files } : settings);
}

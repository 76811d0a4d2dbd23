// Takes files and folders that the user drops or chooses, and works out what each is for.
import { parseJob } from "../json.js";
import { contentOf, draft, roleOf, setRole, startFrom, stringsIn } from "./draft.js";

/** @typedef {{name: string, blob: Blob}} Upload */
/** @typedef {{name: string, content: FileContent}} Item */

const MOST_FILES = 5000;
const MOST_MEBIBYTES = 256;
// What describes the program that a new one replaces.
const PROGRAM_KEYS = ["entries", "forwarding", "include_dirs", "defines", "auto_slice", "base"];

/** The first row whose pattern matches a file's name, or else its text, gives its role.
 * @type {{role?: string, name?: RegExp, text?: RegExp}[]} */
const KINDS = [
  { role: "program", text: /^[^/\n]*\)\s*main\s*;/m },
  { name: /\.(p4|p4h|h|md|py)$/i },
  { role: "previous", text: /^\{\s*"format"\s*:\s*\d+,\s*"status"/ },
  { role: "topology", text: /^[^\n]*\bsource\b[^\n]*\btarget\b/i },
  { role: "inventory", name: /\.[ct]sv$/i },
  { role: "model", name: /\.onnx$/i, text: /^tree\r?\n|"(learner|trees|features)"\s*:/ },
  { role: "entries", text: /^\s*(table_add|table_set_default|register_write|mc_mgrp_create)\b/m },
  {
    role: "topology",
    name: /\.(graphml|gml|dot|gv|ya?ml|graph|xml)$/i,
    text: /<graphml|^\s*graph\s*\[|"(nodes|links|edges)"\s*:/m,
  },
];

/** @param {Item} item */
const guessRole = ({ name, content }) =>
  KINDS.find(
    (kind) => kind.name?.test(name) || (typeof content === "string" && kind.text?.test(content)),
  )?.role;

/** @param {FileSystemEntry} entry @returns {Promise<Upload[]>} */
async function walk(entry) {
  if (entry.name.startsWith(".")) return [];
  if (entry.isFile) {
    const file = /** @type {FileSystemFileEntry} */ (entry);
    return [{ name: entry.fullPath.slice(1), blob: await new Promise(file.file.bind(file)) }];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  const uploads = [];
  for (let page; (page = await new Promise(reader.readEntries.bind(reader))).length;) {
    for (const child of page) uploads.push(...(await walk(child)));
    if (uploads.length > MOST_FILES) break;
  }
  return uploads;
}

/** @param {Iterable<File>} files @returns {Upload[]} */
export const chosenUploads = (files) =>
  [...files]
    .map((file) => ({ name: file.webkitRelativePath || file.name, blob: file }))
    .filter(({ name }) => !/(^|\/)\./.test(name));

/** @param {DataTransfer} transfer */
export async function droppedUploads(transfer) {
  const entries = [...transfer.items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  if (!entries.length) return chosenUploads(transfer.files);
  return (await Promise.all(entries.map(walk))).flat();
}

/** Names start inside a folder that holds everything. @param {Upload[]} uploads */
async function readAll(uploads) {
  const bytes = uploads.reduce((total, { blob }) => total + blob.size, 0);
  if (uploads.length > MOST_FILES || bytes > MOST_MEBIBYTES * 2 ** 20) {
    throw new Error(`The page takes at most ${MOST_FILES} files and ${MOST_MEBIBYTES} MiB.`);
  }
  const top = `${uploads[0]?.name.split("/")[0]}/`;
  const start = uploads.every(({ name }) => name.startsWith(top)) ? top.length : 0;
  return Promise.all(
    uploads.map(async ({ name, blob }) => ({
      name: name.slice(start),
      content: await contentOf(blob),
    })),
  );
}

/** @param {Item} item */
const isJob = ({ name, content }) =>
  name === "job.json" ||
  (name.endsWith(".json") &&
    typeof content === "string" &&
    /"(traffic|topology)"\s*:\s*[[{"]/.test(content) &&
    /"(programs?|model|segments)"\s*:/.test(content));

/** A file that was chosen without its folder takes the name that the job has for it.
 * @param {string} name @param {string[]} named */
function nameInJob(name, named) {
  const fitting = new Set(named.filter((each) => each.endsWith(`/${name}`)));
  return !named.includes(name) && fitting.size === 1 ? [...fitting][0] : name;
}

/** An example's entries and routes do not fit the user's program or network. @param {Item[]} items */
function leaveExample(items) {
  const { job } = draft;
  const roles = items.filter(({ name }) => !job.files?.[name]).map(guessRole);
  const hasProgram = roles.includes("program") || roles.includes("model");
  if (!draft.example || job.programs || !(hasProgram || roles.includes("topology"))) return;
  draft.example = undefined;
  const stale = hasProgram ? ["program", "model", ...PROGRAM_KEYS] : ["forwarding"];
  for (const key of stale) {
    for (const name of stringsIn(job[key])) delete job.files?.[name];
    delete job[key];
  }
}

/** @param {Upload[]} uploads */
export async function takeUploads(uploads) {
  const items = await readAll(uploads);
  const jobs = items.filter(isJob);
  const jobFile = jobs.find(({ name }) => name === "job.json") ?? jobs[0];
  if (jobFile) {
    const earlier = draft.example ? {} : draft.job.files;
    const job = parseJob(String(jobFile.content), jobFile.name);
    startFrom({ ...job, files: { ...earlier, ...job.files } });
  } else {
    leaveExample(items);
  }
  const named = stringsIn({ ...draft.job, files: null, traffic: null });
  const files = (draft.job.files ??= {});
  for (const item of items.filter((each) => !jobs.includes(each))) {
    const name = nameInJob(item.name, named);
    files[name] = item.content;
    if (!jobFile && !named.includes(name) && !roleOf(name)) setRole(name, guessRole(item));
  }
}

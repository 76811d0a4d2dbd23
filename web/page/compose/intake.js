// Takes files and folders that the user drops or chooses, and works out what each is for.
import { parseJob } from "../json.js";
import { groupBy } from "../network/model.js";
import { clipped, number } from "../widgets.js";
import { contentOf, draft, startFrom, stringsIn } from "./draft.js";
import { addUse, switchNamedBy } from "./uses.js";

/** @typedef {{name: string, blob: Blob}} Upload */
/** @typedef {{name: string, content: FileContent}} Item */

const MOST_FILES = 5000;
const MOST_MEBIBYTES = 256;
const BY_NAME = new Intl.Collator("en", { numeric: true });
// What describes the program that a new one replaces.
// prettier-ignore
const PROGRAM_KEYS = [
  "program", "model", "entries", "forwarding", "include_dirs", "defines", "auto_slice", "base",
  "unfinished",
];
// As the P4 tutorials, p4-utils and the examples name one switch's entries.
const OF_ONE_SWITCH = /[^/][-_](runtime\.json|commands\.txt)$|(^|\/)(routes|forwarding)\/[^/]+$/;

/** Looks along a line for a cell with one of these words. @param {string} words */
const cell = (words) => String.raw`(?=(.{0,999}[,;\t|])?[ "]*(${words})[ "]*([,;\t|]|$))`;
const LINK_HEADINGS = new RegExp(
  `^${cell("source|from|src|node.?1|device.?a")}${cell("target|to|dst|node.?2|device.?b")}`,
  "im",
);

/** The first row whose pattern matches a file's name, or else its text, gives its role.
 * @type {{role?: string, name?: RegExp, text?: RegExp}[]} */
const KINDS = [
  { role: "program", text: /^[^/\n]*\)\s*main\s*;/m },
  { name: /\.(p4|p4h|h|md|py|sh|log)$/i },
  { role: "previous", text: /^\{\s*"format"\s*:\s*\d+,\s*"status"/ },
  {
    role: "model",
    name: /\.(onnx|ubj|joblib|pkl|pickle)$/i,
    text: /^tree\r?\n|"(learner|trees|features)"\s*:/,
  },
  {
    role: "entries",
    text: /^[ \t]*(table_add|table_set_default|register_write|mc_mgrp_create)\b/m,
  },
  { role: "entries", text: /"(table|multicast_group|clone_session)_entries"\s*:/ },
  { role: "topology", text: LINK_HEADINGS },
  { role: "inventory", name: /\.[ct]sv$/i },
  {
    role: "topology",
    name: /\.(graphml|gml|dot|gv|ya?ml|graph|xml)$/i,
    text: /<graphml|^[ \t]*graph\s*\[|"(nodes|links|edges)"\s*:/m,
  },
];

/** @param {Item} item */
function guessRole({ name, content }) {
  const { role } =
    KINDS.find(
      (kind) => kind.name?.test(name) || (typeof content === "string" && kind.text?.test(content)),
    ) ?? {};
  return role === "entries" && OF_ONE_SWITCH.test(name) ? "forwarding" : role;
}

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
    throw new Error(
      `The page takes at most ${number(MOST_FILES)} files and ${MOST_MEBIBYTES} MiB.`,
    );
  }
  uploads.sort((a, b) => BY_NAME.compare(a.name, b.name));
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
 * @param {string} name @param {Set<string>} named */
function nameInJob(name, named) {
  const fitting = named.has(name) ? [] : [...named].filter((each) => each.endsWith(`/${name}`));
  return fitting.length === 1 ? fitting[0] : name;
}

/** An example's entries, routes and choices do not fit the user's program or network. @param {Item[]} items */
function leaveExample(items) {
  const { job } = draft;
  const roles = items.filter(({ name }) => !job.files?.[name]).map(guessRole);
  const hasProgram = roles.includes("program") || roles.includes("model");
  if (!draft.example || job.programs || !(hasProgram || roles.includes("topology"))) return;
  draft.example = undefined;
  const stale = hasProgram ? PROGRAM_KEYS : ["forwarding"];
  for (const key of stale) {
    for (const name of stringsIn(job[key])) delete job.files?.[name];
    delete job[key];
  }
}

/** @param {Item[]} items */
const nameList = (items) => clipped(items.map(({ name }) => name).join(", "), 200);

/** Gives each use to the one file that fits it. Of several programs, that may be the marked one.
 * @param {Item[]} items @returns {string[]} What the user must decide. */
function assignUses(items) {
  const guesses = items.flatMap((item) => {
    const role = guessRole(item);
    const selector = role === "forwarding" ? switchNamedBy(item.name) : undefined;
    return role ? { ...item, role, selector } : [];
  });
  const byUse = groupBy(guesses, ({ role, selector }) =>
    selector ? `${role} of ${selector}` : role.replace(/^(program|model)$/, "program or model"),
  );
  return [...byUse].flatMap(([use, all]) => {
    const marked = all.filter(({ content }) => /@!.*!@/.test(String(content)));
    const rivals = marked.length && all.every(({ role }) => role === "program") ? marked : all;
    if (rivals.length > 1) return `Choose the ${use} in the list of files: ${nameList(rivals)}.`;
    addUse(rivals[0].name, rivals[0]);
    return [];
  });
}

/** @param {Upload[]} uploads @returns {Promise<string[]>} What the user must decide. */
export async function takeUploads(uploads) {
  const items = await readAll(uploads);
  const jobs = items.filter(isJob);
  const jobFile = jobs.length === 1 ? jobs[0] : jobs.find(({ name }) => name === "job.json");
  if (jobFile) {
    const earlier = draft.example ? {} : draft.job.files;
    const job = parseJob(String(jobFile.content), jobFile.name);
    startFrom({ ...job, files: { ...earlier, ...job.files } });
  } else if (jobs.length) {
    startFrom({});
  } else {
    leaveExample(items);
  }
  const topology = typeof draft.job.topology === "string" && draft.job.topology;
  const named = new Set(stringsIn({ ...draft.job, topology, files: null, traffic: null }));
  const others = items
    .filter((item) => !jobs.includes(item))
    .map(({ name, content }) => ({ name: nameInJob(name, named), content }));
  const files = (draft.job.files ??= {});
  for (const { name, content } of others) files[name] = content;
  if (jobFile) return [];
  if (jobs.length) return [`Now add one of these jobs on its own: ${nameList(jobs)}.`];
  return assignUses(others.filter(({ name }) => !named.has(name)));
}

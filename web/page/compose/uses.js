// What each of the draft's files is for.
import { orderedKey, plainText } from "../json.js";
import { draft, ownerOf, RIVALS, setKey } from "./draft.js";

/** @typedef {{role: string, selector?: string}} Use Only "forwarding" has a selector. */

/** The keys of a job that name files. A file may also be named by another, or by none. */
// prettier-ignore
export const ROLES = [
  "program", "model", "base", "entries", "forwarding", "topology", "inventory", "previous",
];

/** A model with options has its name under "file". @param {unknown} value @returns {unknown[]} */
const namesIn = (value) => [Object(value).file ?? value ?? []].flat();

/** @param {unknown[]} names */
const oneOrList = (names) => (names.length > 1 ? names : names[0]);

/** @returns {Map<unknown, Use>} By the file's name. */
export function usesOfFiles() {
  const uses = new Map();
  for (const role of ROLES) {
    for (const name of namesIn(ownerOf(role)[role])) uses.set(name, { role });
  }
  for (const [key, names] of Object.entries(draft.job.forwarding ?? {})) {
    const selector = plainText(key);
    for (const name of namesIn(names)) uses.set(name, { role: "forwarding", selector });
  }
  return uses;
}

/** @param {string} name A file that has no use yet. @param {Use} use */
export function addUse(name, { role, selector = "" }) {
  const job = ownerOf(role);
  if (RIVALS.includes(role)) for (const rival of RIVALS) delete job[rival];
  const isRoutes = role === "forwarding";
  const owner = isRoutes ? (job.forwarding ??= Object.create(null)) : job;
  const key = isRoutes ? orderedKey(selector) : role;
  const others = isRoutes || role === "entries" ? namesIn(owner[key]) : [];
  owner[key] = oneOrList([...others, name]);
}

/** @param {string} name */
function dropUse(name) {
  const role = usesOfFiles().get(name)?.role;
  /** @param {unknown} value */
  const without = (value) => oneOrList(namesIn(value).filter((each) => each !== name));
  if (role === "forwarding") {
    const rest = Object.entries(draft.job.forwarding ?? {})
      .map(([key, names]) => [key, without(names)])
      .filter(([, names]) => names);
    setKey(role, rest.length > 0 && Object.fromEntries(rest));
  } else if (role) {
    setKey(role, without(ownerOf(role)[role]));
  }
}

/** @param {string} name @param {Use} use With an empty role for none. */
export function setUse(name, use) {
  dropUse(name);
  if (use.role) addUse(name, use);
}

/** @param {string} name */
export function removeFile(name) {
  dropUse(name);
  delete draft.job.files?.[name];
}

/** The switch that a file of entries seems to be named after. @param {string} name */
export const switchNamedBy = (name) =>
  name.replace(/^.*\//s, "").replace(/([-_](runtime|commands))?\.\w+$/, "");

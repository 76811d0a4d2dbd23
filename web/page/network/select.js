// The selectors of docs/topologies.md, so that a drawing can show what a job's traffic names.
import { plainText } from "../json.js";

/** @import { Network, Switch } from "./model.js" */

const FLAGS = ["programmable", "has_hosts", "passive", "outside", "down"];

/** @param {Selectors | undefined} selectors @returns {string[]} */
export function selectorList(selectors) {
  if (selectors === undefined) return [];
  return Array.isArray(selectors) ? selectors.flatMap(selectorList) : [plainText(selectors)];
}

/** @param {string} glob @returns {(text: string | undefined) => boolean} */
function globTest(glob) {
  const source = glob.replace(/\*+|\[!?[^\]]+\]|\W/gu, (part) => {
    if (part[0] === "*") return ".*";
    if (part.length > 2) return part.replace("[!", "[^");
    return part === "?" ? "." : `\\u{${part.codePointAt(0)?.toString(16)}}`;
  });
  try {
    const pattern = new RegExp(`^${source}$`, "su");
    return (text) => text !== undefined && (text === glob || pattern.test(text));
  } catch {
    return (text) => text === glob;
  }
}

/** @param {Network} network @param {string} selector @returns {(node: Switch) => boolean} */
function testFor({ switches }, selector) {
  const [, written = "", glob = ""] = /^([^:=]*)[:=](.*)$/s.exec(selector) ?? [];
  const attribute = written.toLowerCase();
  if (FLAGS.includes(attribute)) {
    const wanted = /^(true|yes|1)$/i.test(glob);
    return (node) => (node.attributes.get(attribute) === "true") === wanted;
  }
  if (attribute !== "role" && !switches.some((node) => node.attributes.has(attribute))) {
    const fits = globTest(selector);
    return (node) => fits(node.id) || fits(node.name);
  }
  const fits = globTest(glob);
  const wantsHosts = attribute === "role" && glob === "host-facing";
  return (node) => fits(node.attributes.get(attribute)) || (wantsHosts && node.hasHosts);
}

/** @param {Network} network @param {string} selector @returns {Switch[]} */
export function selected(network, selector) {
  if (selector === "*") return network.switches.filter((node) => node.isOwn && !node.isPassive);
  const named = network.find(selector);
  if (named) return [named];
  const matches = network.switches.filter(testFor(network, selector));
  const own = matches.filter((node) => node.isOwn);
  return own.length ? own : matches;
}

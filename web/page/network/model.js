// A topology, indexed for drawing, selecting and routing.
import { selected, selectorList } from "./select.js";

/**
 * @typedef {object} Switch
 * @property {string} id
 * @property {number} index
 * @property {string} name The label, or else the id.
 * @property {string} role Empty if it has none.
 * @property {boolean} hasHosts
 * @property {boolean} isPassive It runs no P4.
 * @property {boolean} isOwn It is no junction, and belongs to no other network.
 * @property {Map<string, string>} attributes By name in lower case.
 * @property {Amounts} capacity
 * @property {Point | undefined} position
 * @property {Map<Switch, number>} neighbours With the least cost of a link to each.
 */
/** @typedef {{x: number, y: number}} Point */

/**
 * Sorts items into lists by a key, in order of first appearance.
 * @template Item, Key
 * @param {Iterable<Item>} items
 * @param {(item: Item) => Key} keyOf
 */
export function groupBy(items, keyOf) {
  /** @type {Map<Key, Item[]>} */
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** @param {number[]} values */
export const sum = (values) => values.reduce((total, value) => total + value, 0);

/** @param {number[]} values */
export const mean = (values) => sum(values) / values.length;

/** @param {NodeLink["nodes"][number]} node @returns {Map<string, string>} */
const attributesOf = (node) =>
  new Map(
    Object.entries({ programmable: !node.passive, ...node })
      .filter(([, value]) => typeof value !== "object")
      .map(([name, value]) => [name.toLowerCase(), String(value)]),
  );

/** The job's traffic, with a flow for each path that it lists. @param {Job} job @returns {Flow[]} */
export const flowsOf = ({ traffic = [], paths = [], programs = [] }) =>
  [
    ...[programs].flat().flatMap((program) => program?.traffic ?? []),
    ...[traffic].flat(),
    ...[paths].flat().map((path) => ({ from: path?.[0], to: path?.[path.length - 1] })),
  ].filter(Boolean);

export class Network {
  /** @param {NodeLink} topology */
  constructor({ nodes, links, graph }) {
    this.reserved = new Map(Object.entries(graph?.reserved ?? {}));
    /** @type {Switch[]} */
    this.switches = nodes.map((node, index) => ({
      id: String(node.id),
      index,
      name: node.label ?? String(node.id),
      role: node.role ?? "",
      hasHosts: node.has_hosts ?? false,
      isPassive: node.passive ?? false,
      isOwn: !node.outside && (!node.passive || node.programmable === false),
      attributes: attributesOf(node),
      capacity: node.capacity ?? {},
      position: node.pos && { x: node.pos[0], y: node.pos[1] },
      neighbours: new Map(),
    }));
    this.byId = new Map(this.switches.map((node) => [node.id, node]));
    this.byName = groupBy(this.switches, (node) => node.name);
    this.byRole = groupBy(this.switches, (node) => node.role);
    this.linkCount = links.length;
    for (const { source, target, cost = 1, reverse_cost = cost } of links) {
      const [a, b] = this.named([String(source), String(target)]);
      if (a === b) continue;
      a.neighbours.set(b, Math.min(cost, a.neighbours.get(b) ?? Infinity));
      b.neighbours.set(a, Math.min(reverse_cost, b.neighbours.get(a) ?? Infinity));
    }
  }

  /** What a job must state for a switch to have this much for segments.
   * @param {string} resource @param {number} amount */
  gross(resource, amount) {
    return Number((amount + (this.reserved.get(resource) ?? 0)).toPrecision(15));
  }

  /** The switch with that id, or the only one with that label. @param {string} name */
  find(name) {
    const labelled = this.byName.get(name);
    return this.byId.get(name) ?? (labelled?.length === 1 ? labelled[0] : undefined);
  }

  /** @param {string[]} ids */
  named(ids) {
    return ids.flatMap((id) => this.byId.get(id) ?? []);
  }

  /** A path, for people to read. A numbered switch has its id too, as in the service's sentences.
   * @param {string[]} ids */
  spell(ids) {
    const names = ids.map((id) => {
      const name = this.byId.get(id)?.name ?? id;
      return name !== id && /^\d+$/.test(id) ? `${name} (${id})` : name;
    });
    return names.join(" → ");
  }

  /** How a person would name a switch in a selector. @param {Switch} node */
  selectorOf(node) {
    return this.find(node.name) === node ? node.name : node.id;
  }

  /** The selectors that name a kind of switch. */
  roleSelectors() {
    const roles = [...this.byRole.keys()].filter(Boolean);
    if (this.switches.some((node) => node.hasHosts)) roles.push("host-facing");
    return [...roles.map((role) => `role:${role}`), "*"];
  }

  /** @param {Selectors | undefined} selectors @returns {Switch[]} */
  select(selectors) {
    return selectorList(selectors).flatMap((selector) => selected(this, selector));
  }

  /** Where the job's traffic enters and leaves. @param {Job} job */
  ends(job) {
    const traffic = flowsOf(job);
    return {
      ingress: new Set(this.select(traffic.map((flow) => flow.from))),
      egress: new Set(this.select(traffic.map((flow) => flow.to))),
    };
  }
}

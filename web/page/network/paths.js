// Distances and cheapest paths, by the rules of docs/topologies.md.
import { sum } from "./model.js";

/** @import { Switch } from "./model.js" */

// Totals that agree to this fraction are equal.
const TIE = 1e-12;

/** The number of links from the nearest source to each switch that one reaches.
 * @param {Switch[]} sources */
export function hopCounts(sources) {
  const hops = new Map(sources.map((node) => [node, 0]));
  for (const [node, count] of hops) {
    for (const next of node.neighbours.keys()) if (!hops.has(next)) hops.set(next, count + 1);
  }
  return hops;
}

/** The least cost from each switch to `target`, cheapest first. @param {Switch} target */
function costsTo(target) {
  /** @type {Map<Switch, number>} */
  const settled = new Map();
  // Dearest first, so that the next to settle is at the end.
  const waiting = [{ node: target, cost: 0 }];
  const best = new Map([[target, 0]]);
  for (let next; (next = waiting.pop());) {
    if (settled.has(next.node)) continue;
    settled.set(next.node, next.cost);
    for (const node of next.node.neighbours.keys()) {
      const cost = next.cost + (node.neighbours.get(next.node) ?? Infinity);
      if (cost >= (best.get(node) ?? Infinity)) continue;
      best.set(node, cost);
      let [low, high] = [0, waiting.length];
      while (low < high) {
        const middle = (low + high) >> 1;
        if (waiting[middle].cost > cost) low = middle + 1;
        else high = middle;
      }
      waiting.splice(low, 0, { node, cost });
    }
  }
  return settled;
}

/** All the cheapest paths of a pair, counted and numbered but never listed. */
export class CheapestPaths {
  /** @param {Switch} source @param {Switch} target */
  constructor(source, target) {
    this.source = source;
    const costs = costsTo(target);
    /** @type {Map<Switch, {next: Switch[], count: number}>} */
    this.onward = new Map();
    for (const [node, cost] of costs) {
      const next = [...node.neighbours]
        .filter(([peer]) => this.onward.has(peer))
        .filter(([peer, step]) => step + (costs.get(peer) ?? Infinity) <= cost * (1 + TIE))
        .map(([peer]) => peer);
      const count = node === target ? 1 : sum(next.map((peer) => this.countFrom(peer)));
      this.onward.set(node, { next, count });
    }
    this.count = this.countFrom(source);
  }

  /** @param {Switch} node */
  countFrom(node) {
    return this.onward.get(node)?.count ?? 0;
  }

  /** @param {number} index From 0 to `count` - 1. */
  path(index) {
    const path = [this.source];
    for (let next; (next = this.onward.get(path[path.length - 1])?.next)?.length;) {
      let choice = 0;
      while (choice < next.length - 1 && index >= this.countFrom(next[choice])) {
        index -= this.countFrom(next[choice++]);
      }
      path.push(next[choice]);
    }
    return path;
  }
}

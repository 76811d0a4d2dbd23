// Finds the shape in which a network is best drawn: a map, or tiers.
import cytoscape from "../vendor/cytoscape.esm.min.mjs";
import { groupBy, mean, sum } from "./model.js";
import { hopCounts } from "./paths.js";

/** @import { Network, Point, Switch } from "./model.js" */
/** @typedef {{label: string, switches: Switch[]}} Tier */
/** @typedef {{tiers: Tier[]} | {points: Map<Switch, Point>}} Shape Tiers go from the bottom up. */

const MOST_ROLES = 8;
// A force-directed layout takes quadratic time.
const MOST_FORCED = 150;

/** @param {Switch} node */
const degree = (node) => node.neighbours.size;

/** @param {Point[]} points */
export const centre = (points) => ({
  x: mean(points.map(({ x }) => x)),
  y: mean(points.map(({ y }) => y)),
});

/** North is up. A switch with no position goes among its neighbours.
 * @param {Network} network @param {Switch[]} located */
function geography(network, located) {
  const positions = located.flatMap((node) => node.position ?? []);
  const isGlobe = positions.every(({ x, y }) => Math.abs(x) <= 180 && Math.abs(y) <= 85);
  const squeeze = isGlobe ? Math.cos((centre(positions).y * Math.PI) / 180) : 1;
  const points = new Map(
    located.map((node, index) => [
      node,
      { x: positions[index].x * squeeze, y: -positions[index].y },
    ]),
  );
  const middle = centre([...points.values()]);
  for (const node of [...hopCounts(located).keys(), ...network.switches]) {
    if (points.has(node)) continue;
    const near = [...node.neighbours.keys()].flatMap((peer) => points.get(peer) ?? []);
    points.set(node, near.length ? centre(near) : middle);
  }
  return points;
}

/** Starts from a circle and uses no chance, so that a network always looks the same.
 * @param {Network} network */
function forced({ switches }) {
  const links = switches.flatMap((node) =>
    [...node.neighbours.keys()]
      .filter((peer) => peer.index > node.index)
      .map((peer) => ({ data: { source: `n${node.index}`, target: `n${peer.index}` } })),
  );
  const nodes = switches.map(({ index }) => {
    const angle = (2 * Math.PI * index) / switches.length;
    const radius = 15 * switches.length;
    const position = { x: radius * Math.cos(angle), y: radius * Math.sin(angle) };
    return { data: { id: `n${index}` }, position };
  });
  const graph = cytoscape({ headless: true, elements: [...nodes, ...links] });
  graph.layout({ name: "cose", animate: false, randomize: false, numIter: 400 }).run();
  return new Map(switches.map((node) => [node, graph.$id(`n${node.index}`).position()]));
}

/** Puts each switch above its neighbours in the tiers below, which uncrosses links.
 * @param {Tier[]} tiers */
function uncrossed(tiers) {
  /** @type {Map<Switch, number>} */
  const across = new Map();
  for (const { switches } of tiers) {
    const wishes = new Map(
      switches.map((node) => {
        const below = [...node.neighbours.keys()].flatMap((peer) => across.get(peer) ?? []);
        return [node, below.length ? mean(below) : 0.5];
      }),
    );
    switches.sort((a, b) => Math.round(1e9 * (Number(wishes.get(a)) - Number(wishes.get(b)))));
    switches.forEach((node, index) => across.set(node, (index + 0.5) / switches.length));
  }
  return tiers;
}

/** @param {Switch[]} switches @param {(node: Switch) => number} levelOf */
const byLevel = (switches, levelOf) =>
  [...groupBy(switches, levelOf)].sort(([a], [b]) => a - b).map(([, members]) => members);

/** The role at the bottom is the one with the most switches for its links. @param {Network} network */
function roleTiers(network) {
  const roles = [...network.byRole.values()];
  /** @param {Switch[]} members */
  const outerness = (members) => members.length ** 2 / (1 + sum(members.map(degree)));
  const hops = hopCounts(roles.reduce((a, b) => (outerness(b) > outerness(a) ? b : a)));
  /** @param {Switch} node */
  const height = (node) => hops.get(node) ?? 0;
  /** @param {Switch} node */
  const hasLevelPeer = (node) =>
    [...node.neighbours.keys()].some((peer) => height(peer) === height(node));
  // A role may span several levels, as in a tree, unless it is a mesh.
  const rows = roles.flatMap((members) =>
    members.some(hasLevelPeer) ? [[...members]] : byLevel(members, height),
  );
  rows.sort((a, b) => mean(a.map(height)) - mean(b.map(height)) || b.length - a.length);
  return rows.map((switches) => ({ label: switches[0].role, switches }));
}

/** Tiers by distance from the best-connected switch. @param {Network} network */
function distanceTiers({ switches }) {
  const hops = hopCounts([switches.reduce((a, b) => (degree(b) > degree(a) ? b : a))]);
  const levels = byLevel(switches, (node) => -Math.min(hops.get(node) ?? Infinity, MOST_ROLES));
  return levels.map((members) => ({ label: "", switches: members }));
}

/** @param {Network} network @returns {Shape} */
export function shapeOf(network) {
  const { switches, byRole } = network;
  const located = switches.filter((node) => node.position);
  if (2 * located.length > switches.length) return { points: geography(network, located) };
  if (byRole.size > 1 && byRole.size <= MOST_ROLES) return { tiers: uncrossed(roleTiers(network)) };
  if (switches.length <= MOST_FORCED) return { points: forced(network) };
  return { tiers: uncrossed(distanceTiers(network)) };
}

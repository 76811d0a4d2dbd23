// What a plan means for each switch, and for a packet on its way.
import { html } from "../dom.js";
import { sum } from "../network/model.js";

/** @import { Network, Switch } from "../network/model.js" */
/**
 * @typedef {object} Hop
 * @property {Switch} node
 * @property {Segment[]} ran
 * @property {Set<number>} finished On leaving.
 */

// Okabe and Ito's colours, which colour-blind readers can tell apart, and five more.
// prettier-ignore
const COLOURS = [
  "#56b4e9", "#e69f00", "#2bbf94", "#cc79a7", "#e5d53a", "#5f8fe8",
  "#ee7a35", "#a98ee8", "#9ac64a", "#e8788a", "#4fc9cf", "#b99a72",
];

export class Placement {
  /** @param {Job} job @param {Plan} plan @param {Network} network */
  constructor(job, plan, network) {
    this.job = job;
    this.plan = plan;
    this.network = network;
    const ingress = new Set(network.named(plan.programs.flatMap((each) => each.ingress)));
    this.ends = { ...network.ends(job), ingress };
    this.switches = new Map(Object.entries(plan.switches));
    this.indexOf = new Map(plan.segments.map(({ id }, index) => [id, index]));
    this.resources = [...new Set(plan.segments.flatMap(({ needs }) => Object.keys(needs)))];
  }

  /** @param {number} id */
  colour(id) {
    return COLOURS[Number(this.indexOf.get(id)) % COLOURS.length];
  }

  /** A segment's name in its colour. @param {number} id */
  tag(id) {
    return html("span", { class: "segment", "--colour": this.colour(id) }, `S${id}`);
  }

  /** @param {Switch} node */
  held(node) {
    const ids = this.switches.get(node.id)?.segments ?? [];
    return ids.map((id) => this.plan.segments[Number(this.indexOf.get(id))]);
  }

  /** @param {Switch} node */
  caption(node) {
    return this.held(node)
      .map(({ id }) => `S${id}`)
      .join(" ");
  }

  /** Each resource that the program needs, with what the switch has and uses. @param {Switch} node */
  usage(node) {
    const capacities = new Map(Object.entries(node.capacity));
    return this.resources.map((name) => {
      const parts = this.held(node).map(({ id, needs }) => ({
        id,
        amount: Object.hasOwn(needs, name) ? needs[name] : 0,
      }));
      const used = sum(parts.map(({ amount }) => amount));
      const capacity = capacities.get(name) ?? 0;
      const shares = parts.map(({ id, amount }) => ({
        colour: this.colour(id),
        share: amount && amount / Math.max(used, capacity),
      }));
      return { name, used, capacity, shares };
    });
  }

  /** Each segment's share of the resource that is fullest on the switch. @param {Switch} node */
  slices(node) {
    /** @param {{share: number}[]} shares */
    const fullness = (shares) => sum(shares.map(({ share }) => share));
    const all = this.usage(node).map(({ shares }) => shares);
    return all.reduce((a, b) => (fullness(b) > fullness(a) ? b : a), []);
  }

  /** Runs a packet along a path, by the rule of docs/plan.md. The segments of programs that it is not
   * admitted to count as finished. @param {Switch[]} path @returns {Hop[]} */
  walk(path) {
    const others = this.plan.programs.filter(({ ingress }) => !ingress.includes(path[0].id));
    const finished = new Set(others.flatMap(({ segments }) => segments));
    return path.map((node, position) => {
      const held = this.held(node).filter((each) => position === 0 || !each.first_switch_only);
      /** @param {Segment} segment */
      const isReady = ({ id, after }) =>
        !finished.has(id) && after.every((other) => finished.has(other));
      const ran = [];
      for (let next; (next = held.find(isReady)); finished.add(next.id)) ran.push(next);
      return { node, ran, finished: new Set(finished) };
    });
  }

  /** The values that have been made and that a later segment will read. @param {Hop} hop */
  carried({ finished }) {
    return (this.plan.header?.fields ?? []).filter(
      ({ from_first_switch, writers, readers }) =>
        (from_first_switch || writers.some((id) => finished.has(id))) &&
        readers.some((id) => !finished.has(id)),
    );
  }
}

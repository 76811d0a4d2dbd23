// Follows a packet between two switches, and shows its header as it leaves each one.
import { html } from "../dom.js";
import { flowsOf } from "../network/model.js";
import { CheapestPaths, hopCounts } from "../network/paths.js";
import { button, card, chip, field, hint, number, redraw, row, suggestions } from "../widgets.js";

/** @import { Switch } from "../network/model.js" */
/** @import { Hop, Placement } from "./placement.js" */
/** @typedef {{onPath: (path: Switch[]) => void, onHop: (node: Switch) => void}} Listeners */

const WORD_BITS = 32;

/** A pair of the traffic that is far apart. @param {Placement} placement */
function tellingPair({ job, network }) {
  const [flow] = flowsOf(job);
  const from = network.select(flow?.from)[0] ?? network.switches[0];
  const targets = new Set(network.select(flow?.to));
  const reached = [...hopCounts([from]).keys()].filter((node) => targets.has(node));
  return [from, reached.at(-1) ?? from];
}

/** Those that the job lists for the pair, or else the cheapest.
 * @param {Placement} placement @param {Switch[]} pair
 * @returns {{count: number, path: (index: number) => Switch[]}} */
function pathsOf({ job, network }, [from, to]) {
  const listed = (job.paths ?? [])
    .map((path) => network.select(path))
    .filter((path) => path[0] === from && path.at(-1) === to);
  return listed.length
    ? { count: listed.length, path: (index) => listed[index] }
    : new CheapestPaths(from, to);
}

/** As on the wire, the first segment is the least significant bit.
 * @param {Placement} placement @param {Hop} hop */
function bitmap(placement, { finished }) {
  const bits = placement.plan.segments.map(({ id }) =>
    finished.has(id)
      ? html("b", { "--colour": placement.colour(id), title: `S${id} has finished` }, "1")
      : html("span", { title: `S${id} has not run` }, "0"),
  );
  return html("span", { class: "bitmap" }, bits.reverse());
}

/** What the switch reads from the header and writes to it, and what is live as the packet leaves.
 * @param {Placement} placement @param {Hop} hop @param {Hop} [previous] */
function values(placement, hop, previous) {
  /** @param {number[]} ids */
  const anyRan = (ids) => hop.ran.some(({ id }) => ids.includes(id));
  const live = placement.carried(hop);
  const groups = {
    read: previous ? placement.carried(previous).filter(({ readers }) => anyRan(readers)) : [],
    written: live.filter(({ writers }) => !previous || anyRan(writers)),
    live,
  };
  return Object.entries(groups).map(([label, fields]) =>
    html(
      "span",
      { class: `values ${label}` },
      fields.length > 0 && html("small", {}, label),
      fields.map(({ name }) => html("code", {}, name)),
    ),
  );
}

/** Where the values lie in the header's metadata words. @param {Placement} placement @param {Hop} hop */
function wire(placement, hop) {
  const total = WORD_BITS * (placement.plan.header?.metadata_words ?? 0);
  const fields = placement.carried(hop).map(({ name, offset, bits }) => {
    const title = `${name}: bits ${offset} to ${offset + bits - 1}`;
    return html(
      "code",
      { "--start": offset / total, "--share": bits / total, title },
      name.split(".").at(-1),
    );
  });
  return (
    total > 0 && [
      hint(`The header's ${total} bits of values, on leaving ${hop.node.name}:`),
      html("div", { class: "wire" }, fields),
    ]
  );
}

/** @param {Placement} placement @param {Hop[]} hops */
function verdict({ plan, ends }, hops) {
  if (!hops.length) return "There is no route between these switches.";
  if (!ends.ingress.has(hops[0].node)) {
    return `No traffic of the job enters at ${hops[0].node.name}, so this packet runs no segment.`;
  }
  const last = hops.findIndex(({ finished }) => finished.size === plan.segments.length);
  const count = hops.slice(0, last + 1).filter(({ node }) => !node.isPassive).length;
  if (last >= 0) return `The program finishes on ${hops[last].node.name}, at hop ${count}.`;
  const fate = plan.unfinished ? ` The last switch will ${plan.unfinished} the packet.` : "";
  return `The plan does not cover this path, and the program does not finish on it.${fate}`;
}

export class Trace {
  /** @type {Switch[]} */
  #pair;
  /** @type {ReturnType<typeof pathsOf> | undefined} */
  #paths;
  #pathIndex = 0;
  /** @type {Hop[]} */
  #hops = [];
  #hopIndex = 0;
  /** The switches picked so far, while the user picks a pair. @type {Switch[] | undefined} */
  #picked;
  #placement;
  #listeners;
  #names;
  #controls = html("div", { class: "row ends" });
  #body = html("div", { class: "stack" });

  /** @param {Placement} placement @param {Listeners} listeners */
  constructor(placement, listeners) {
    const { network } = placement;
    this.#placement = placement;
    this.#listeners = listeners;
    this.#pair = tellingPair(placement);
    this.#names = suggestions(network.switches.map((node) => network.selectorOf(node)));
    this.element = card("Trace a packet", this.#controls, this.#names, this.#body);
  }

  start() {
    this.#picked = undefined;
    this.#drawControls();
    this.#route();
  }

  /** Takes a switch that was picked in the drawing, if it is waiting for one. @param {Switch} node */
  offer(node) {
    if (!this.#picked) return false;
    if (this.#picked.push(node) === 2) {
      this.#pair = this.#picked;
      this.start();
    } else {
      this.#listeners.onHop(node);
      this.#drawControls();
    }
    return true;
  }

  #route() {
    this.#paths = pathsOf(this.#placement, this.#pair);
    this.#takePath(0);
  }

  /** @param {number} index */
  #takePath(index) {
    const path = this.#paths?.count ? this.#paths.path(index) : [];
    this.#pathIndex = index;
    this.#hops = this.#placement.ends.ingress.has(path[0])
      ? this.#placement.walk(path)
      : path.map((node) => ({ node, ran: [], finished: new Set() }));
    this.#listeners.onPath(path);
    this.#takeHop(0);
  }

  /** @param {number} index */
  #takeHop(index) {
    this.#hopIndex = index;
    this.#listeners.onHop(this.#hops[index]?.node ?? this.#pair[0]);
    this.#drawBody();
  }

  /** @param {string} label @param {number} end */
  #endField(label, end) {
    const { network } = this.#placement;
    const input = html("input", {
      list: this.#names.id,
      value: network.selectorOf(this.#picked?.[end] ?? this.#pair[end]),
      spellcheck: "false",
      onchange: () => {
        const node = network.find(input.value.trim());
        input.setCustomValidity(node ? "" : "The network has no such switch.");
        if (!node) return input.reportValidity();
        this.#pair[end] = node;
        this.#route();
      },
    });
    return field(label, input);
  }

  #drawControls() {
    const toggle = () => {
      this.#picked = this.#picked ? undefined : [];
      this.#drawControls();
      if (this.#picked) /** @type {HTMLElement} */ (document.querySelector(".canvas")).focus();
    };
    redraw(
      this.#controls,
      this.#endField("From", 0),
      this.#endField("To", 1),
      chip("Pick in the drawing", Boolean(this.#picked), toggle, { class: "" }),
      this.#picked &&
        hint(`Pick the switch where it ${this.#picked.length ? "leaves" : "enters"}.`),
    );
  }

  /** @param {Hop} hop @param {number} index */
  #hopView(hop, index) {
    const placement = this.#placement;
    const hasHeader = placement.ends.ingress.has(this.#pair[0]);
    const content = [
      html("b", {}, hop.node.name),
      html(
        "span",
        { class: "row hint" },
        hop.ran.length ? ["runs", hop.ran.map(({ id }) => placement.tag(id))] : "only forwards",
      ),
      hasHeader && [bitmap(placement, hop), values(placement, hop, this.#hops[index - 1])],
    ];
    const attributes = {
      "aria-current": index === this.#hopIndex && "step",
      "data-key": `hop ${index}`,
    };
    return html(
      "li",
      {},
      button(content, () => this.#takeHop(index), attributes),
    );
  }

  #drawBody() {
    const count = this.#paths?.count ?? 0;
    const hop = this.#hops[this.#hopIndex];
    const { ends, job } = this.#placement;
    /** @param {string} label @param {number} step */
    const stepper = (label, step) =>
      button(label, () => this.#takePath((this.#pathIndex + step + count) % count), {
        class: "link",
        "data-key": label,
      });
    redraw(
      this.#body,
      html(
        "ol",
        { class: "hops" },
        this.#hops.map((each, index) => this.#hopView(each, index)),
      ),
      ends.ingress.has(this.#pair[0]) && hop && wire(this.#placement, hop),
      row(
        html("p", { class: "verdict", role: "status" }, verdict(this.#placement, this.#hops)),
        count > 1 && [
          hint(`Path ${number(this.#pathIndex + 1)} of ${number(count)}`),
          stepper("Previous", -1),
          stepper("Next", 1),
        ],
      ),
      typeof job.routing === "object" &&
        hint("The job's routing also takes dearer paths, which the trace does not show."),
    );
  }
}

// The drawing of a network, worked by pointer or keyboard.
import { fill, html } from "../dom.js";
import cytoscape from "../vendor/cytoscape.esm.min.mjs";
import { button, counted } from "../widgets.js";
import { arrange } from "./arrange.js";
import { elementsOf, linkElement, linkId, stylesheet } from "./elements.js";
import { shapeOf } from "./shape.js";

/** @import { Arrangement } from "./arrange.js" */
/** @import { Look } from "./elements.js" */
/** @import { Network, Switch } from "./model.js" */
/**
 * @typedef {object} Scene
 * @property {(node: Switch) => Look} lookOf
 * @property {(node: Switch) => string} describe What the status line says of a switch.
 * @property {Switch[][]} [paths] Their switches are never grouped.
 * @property {"route" | "at-fault"} [pathClass]
 * @property {Switch[][]} [downLinks] Each as its two ends.
 */

const ZOOM_STEP = 1.5;
const INSTRUCTIONS = "Arrow keys move between switches, Enter picks one, + and − zoom.";
/** @type {Record<string, [number, number] | undefined>} */
const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export class NetworkView {
  /** @type {Scene | undefined} */
  #scene;
  /** @type {Arrangement} */
  #arrangement = { spots: [], captions: [] };
  /** @type {Map<Switch, number>} */
  #spotOf = new Map();
  /** @type {Switch | undefined} */
  #current;
  /** @type {Switch | undefined} */
  #cursor;
  #summary = "";
  #drawnSize = "";
  #canvas = html("div", {
    class: "canvas",
    tabindex: 0,
    role: "application",
    "aria-label": `Network. ${INSTRUCTIONS}`,
    onkeydown: (event) => this.#press(event),
    onblur: () => this.#point(undefined),
  });
  #status = html("p", { class: "status", role: "status" });
  #grouping = html("input", { type: "checkbox", checked: true, onchange: () => this.#draw() });
  #groupingField = html("label", { hidden: true }, this.#grouping, " Group like switches");
  #graph;
  #network;
  #shape;
  #onPick;

  /**
   * @param {Network} network
   * @param {(members: Switch[]) => void} onPick
   * @param {AbortSignal} signal Ends the view.
   */
  constructor(network, onPick, signal) {
    this.#network = network;
    this.#shape = shapeOf(network);
    this.#onPick = onPick;
    this.#graph = cytoscape({
      container: this.#canvas,
      layout: { name: "preset", fit: false },
      minZoom: 0.5,
      maxZoom: 12,
      autoungrabify: true,
      autounselectify: true,
      boxSelectionEnabled: false,
    });
    this.#graph.on("tap", ".spot", ({ target }) => onPick(this.#membersOf(target)));
    this.#graph.on("mouseover", ".spot", ({ target }) => this.#point(this.#membersOf(target)[0]));
    this.#graph.on("mouseout", ".spot", () => this.#point(undefined));
    // The library remembers where its canvas is, but the page above it can grow and shrink.
    this.#canvas.addEventListener("pointerenter", () => this.#graph.resize());

    const tools = html(
      "div",
      { class: "tools" },
      this.#groupingField,
      button("+", () => this.#zoom(ZOOM_STEP), { "aria-label": "Zoom in" }),
      button("−", () => this.#zoom(1 / ZOOM_STEP), { "aria-label": "Zoom out" }),
      button("Fit", () => this.#graph.reset()),
    );
    this.element = html(
      "div",
      { class: "network" },
      this.#canvas,
      html("footer", {}, this.#status, tools),
    );

    // The wheel alone scrolls the page. With Ctrl, which a pinch also sets, it reaches the library.
    this.element.addEventListener("wheel", (event) => event.ctrlKey || event.stopPropagation(), {
      capture: true,
      passive: true,
    });

    const observer = new ResizeObserver(() => this.#size() !== this.#drawnSize && this.#draw());
    observer.observe(this.#canvas);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.#draw(), {
      signal,
    });
    signal.addEventListener("abort", () => {
      observer.disconnect();
      this.#graph.destroy();
    });
  }

  /** @param {Scene} scene */
  show(scene) {
    this.#scene = scene;
    this.#draw();
  }

  /** Marks the switch that the rest of the page speaks of. @param {Switch | undefined} node */
  setCurrent(node) {
    this.#current = node;
    this.#mark("current", node);
  }

  #size() {
    return `${this.#canvas.clientWidth} ${this.#canvas.clientHeight}`;
  }

  #draw() {
    const { clientWidth: width, clientHeight: height } = this.#canvas;
    if (!this.#scene || !width) return;
    this.#drawnSize = this.#size();
    const { lookOf, paths = [], pathClass = "route", downLinks = [] } = this.#scene;
    const apart = new Set([...paths, ...downLinks].flat());
    /** @param {Switch} node */
    const likeness = (node) =>
      apart.has(node) ? node.id : JSON.stringify([node.role, lookOf(node)]);
    const isGrouping = this.#grouping.checked;
    this.#arrangement = arrange(this.#shape, {
      width,
      height,
      likeness: isGrouping ? likeness : undefined,
    });
    const { spots } = this.#arrangement;
    this.#spotOf = new Map(spots.flatMap(({ members }, at) => members.map((node) => [node, at])));
    const { elements, linkCount, isThinned } = elementsOf(this.#arrangement, this.#spotOf, lookOf);
    this.#graph.resize();
    this.#graph.batch(() => {
      this.#graph.elements().remove();
      this.#graph.style(stylesheet(linkCount));
      this.#graph.add(elements);
      for (const ends of downLinks) this.#markPath(ends, "down");
      for (const path of paths) this.#markPath(path, pathClass);
    });
    const { switches, linkCount: allLinks } = this.#network;
    this.#groupingField.hidden = isGrouping && spots.length === switches.length;
    this.#summary = `${counted(switches.length, "switch", "switches")}, ${counted(allLinks, "link")}`;
    if (isThinned) this.#summary += " (a sample is drawn)";
    this.setCurrent(this.#current);
    this.#point(this.#cursor);
    this.#graph.one("render", () => this.element.classList.add("drawn"));
  }

  /** @param {Switch[]} path @param {string} name */
  #markPath(path, name) {
    const spots = path.map((node) => Number(this.#spotOf.get(node)));
    spots.forEach((spot, at) => {
      this.#graph.$id(`n${spot}`).addClass(name);
      if (at === 0) return;
      const link = this.#graph.$id(linkId(spots[at - 1], spot));
      const drawn = link.empty()
        ? this.#graph.add(linkElement(this.#arrangement, spots[at - 1], spot))
        : link;
      drawn.addClass(name);
    });
  }

  /** @param {string} name @param {Switch | undefined} node The only one to have that class. */
  #mark(name, node) {
    this.#graph.nodes(`.${name}`).removeClass(name);
    if (node) this.#graph.$id(`n${this.#spotOf.get(node)}`).addClass(name);
  }

  /** @param {import("cytoscape").NodeSingular} element */
  #membersOf(element) {
    return this.#arrangement.spots[Number(element.id().slice(1))].members;
  }

  /** @param {Switch} node */
  #spot(node) {
    return this.#arrangement.spots[Number(this.#spotOf.get(node))];
  }

  /** Moves the cursor, and says what is under it. @param {Switch | undefined} node */
  #point(node) {
    if (this.#graph.destroyed()) return;
    this.#cursor = node;
    this.#mark("cursor", node);
    this.#canvas.classList.toggle("pointing", Boolean(node));
    const others = node ? this.#spot(node).members.length - 1 : 0;
    const name = others ? `${node?.name} and ${others} like it` : node?.name;
    const parts = node ? [name, node.role, this.#scene?.describe(node)] : [this.#summary];
    fill(this.#status, parts.filter(Boolean).join(" · "));
  }

  /** @param {number} factor */
  #zoom(factor) {
    const renderedPosition = { x: this.#graph.width() / 2, y: this.#graph.height() / 2 };
    this.#graph.zoom({ level: this.#graph.zoom() * factor, renderedPosition });
  }

  /** Moves the cursor to the nearest spot that way. @param {[number, number]} direction */
  #step([right, down]) {
    const { spots } = this.#arrangement;
    let best = this.#cursor ? this.#spot(this.#cursor) : spots[0];
    const from = best;
    let least = Infinity;
    for (const spot of this.#cursor ? spots : []) {
      const [x, y] = [spot.x - from.x, spot.y - from.y];
      const ahead = x * right + y * down;
      const distance = ahead + 2 * Math.abs(x * down + y * right);
      if (ahead > 0.5 && distance < least) [best, least] = [spot, distance];
    }
    this.#point(best.members[0]);
    if (this.#graph.zoom() > 1) this.#graph.center(this.#graph.nodes(".cursor"));
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const { key } = event;
    const direction = DIRECTIONS[key];
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (direction) this.#step(direction);
    else if (key === "+" || key === "=") this.#zoom(ZOOM_STEP);
    else if (key === "-") this.#zoom(1 / ZOOM_STEP);
    else if ((key === "Enter" || key === " ") && this.#cursor)
      this.#onPick(this.#spot(this.#cursor).members);
    else return;
    event.preventDefault();
  }
}

/** @param {{ingress: Set<Switch>, egress: Set<Switch>}} ends @param {Switch} node */
export const endsOf = ({ ingress, egress }, node) =>
  [ingress.has(node) && "ingress", egress.has(node) && "egress"].filter(Boolean);

/** The key to a drawing's colours. @param {Record<string, string>} [more] Meanings by class. */
export const legend = (more) =>
  html(
    "ul",
    { class: "legend" },
    Object.entries({ ingress: "ingress", egress: "egress", both: "both", ...more }).map(
      ([kind, label]) => html("li", {}, html("i", { class: kind }), label),
    ),
  );

/** A drawing with cards beside it.
 * @param {string} title @param {NetworkView} view @param {Record<string, string>} key As for legend.
 * @param {...import("../dom.js").Child} cards */
export const beside = (title, view, key, ...cards) =>
  html(
    "div",
    { class: "split" },
    html("section", { class: "stage", "aria-label": title }, legend(key), view.element),
    html("div", { class: "stack" }, cards),
  );

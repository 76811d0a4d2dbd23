// Turns an arrangement into Cytoscape.js's elements and styles.
import { clipped, number } from "../widgets.js";

/** @import { ElementDefinition, StylesheetJson } from "cytoscape" */
/** @import { Arrangement, Spot } from "./arrange.js" */
/** @import { Switch } from "./model.js" */
/**
 * How a switch is drawn.
 * @typedef {object} Look
 * @property {string} [caption] A second line under its name.
 * @property {string} [classes] Any of "ingress", "egress", "at-fault".
 * @property {{colour: string, share: number}[]} [slices] Parts of a ring, with shares up to 1.
 */

const MOST_SLICES = 16;
const MOST_LINKS = 6000;
const LEAST_ROOM_FOR_TEXT = 42;

/** @param {Spot} spot @param {Look} look @param {number} index @returns {ElementDefinition} */
function spotElement(spot, { caption, classes = "", slices = [] }, index) {
  const { members, room, x, y } = spot;
  const isGroup = members.length > 1;
  const size = Math.max(3, Math.min(isGroup ? 52 : 42, spot.size));
  const name = isGroup ? `× ${number(members.length)}` : clipped(members[0].name, 18);
  const label = caption ? `${name}\n${clipped(caption, 22)}` : name;
  const ring = slices.slice(0, MOST_SLICES).flatMap(({ colour, share }, at) => [
    [`colour${at}`, colour],
    [`share${at}`, 100 * share],
  ]);
  const isCramped = room < (isGroup ? 0.7 : 1) * LEAST_ROOM_FOR_TEXT;
  return {
    data: { id: `n${index}`, label, size, rim: size / 13, ...Object.fromEntries(ring) },
    classes: `spot ${members[0].isPassive ? "passive" : ""} ${classes} ${isGroup ? "group" : ""} ${isCramped ? "cramped" : ""}`,
    position: { x, y },
  };
}

/** @param {number} a @param {number} b The indices of two spots. */
export const linkId = (a, b) => (a < b ? `l${a}-${b}` : `l${b}-${a}`);

/** @param {Arrangement} arrangement @param {number} a @param {number} b */
export function linkElement({ spots, captions }, a, b) {
  // A straight link within a tier would run through the switches between its ends.
  const isLevel = captions.length > 0 && spots[a].y === spots[b].y;
  const bend =
    -Math.sign(spots[b].x - spots[a].x) * Math.min(70, Math.abs(spots[b].x - spots[a].x) / 5);
  const data = { id: linkId(a, b), source: `n${a}`, target: `n${b}`, bend };
  return { data, classes: isLevel ? "level" : "" };
}

/**
 * @param {Arrangement} arrangement
 * @param {Map<Switch, number>} spotOf
 * @param {(node: Switch) => Look} lookOf
 */
export function elementsOf(arrangement, spotOf, lookOf) {
  const { spots, captions } = arrangement;
  const pairs = spots.flatMap(({ members }, a) => {
    const peers = members.flatMap((node) => [...node.neighbours.keys()]);
    const ends = new Set(peers.map((peer) => Number(spotOf.get(peer))));
    return [...ends].filter((b) => b > a).map((b) => [a, b]);
  });
  const stride = Math.ceil(pairs.length / MOST_LINKS);
  const links = pairs.filter((_, index) => index % stride === 0);
  const elements = [
    ...captions.map(({ label, x, y }, index) => ({
      data: { id: `c${index}`, label: clipped(label, 9) },
      position: { x, y },
      classes: "caption",
    })),
    ...spots.map((spot, index) => spotElement(spot, lookOf(spot.members[0]), index)),
    ...links.map(([a, b]) => linkElement(arrangement, a, b)),
  ];
  return { elements, linkCount: links.length, isThinned: stride > 1 };
}

/** @param {number} linkCount The more there are, the fainter they are drawn. */
export function stylesheet(linkCount) {
  const page = getComputedStyle(document.documentElement);
  /** @param {string} name */
  const colour = (name) => page.getPropertyValue(`--${name}`).trim();
  /** @param {string} name */
  const halo = (name) => ({
    "underlay-color": colour(name),
    "underlay-opacity": 0.3,
    "underlay-padding": 6,
    "underlay-shape": "ellipse",
    "min-zoomed-font-size": 0,
    "font-size": 12,
    "z-index": 2,
  });
  /** @param {string} name */
  const stroke = (name) => ({ "line-color": colour(name), width: 3.5, opacity: 1, "z-index": 1 });
  const slices = Array.from({ length: MOST_SLICES }, (_, at) => [
    `node[share${at}]`,
    {
      [`pie-${at + 1}-background-color`]: `data(colour${at})`,
      [`pie-${at + 1}-background-size`]: `data(share${at})`,
    },
  ]);
  const rules = [
    [
      "node",
      {
        label: "data(label)",
        color: colour("ink"),
        "font-size": 12,
        "font-family": page.fontFamily,
      },
    ],
    [
      ".caption",
      {
        color: colour("muted"),
        width: 1,
        height: 1,
        "background-opacity": 0,
        events: "no",
        "text-halign": "right",
        "text-valign": "center",
      },
    ],
    [
      ".spot",
      {
        width: "data(size)",
        height: "data(size)",
        "background-color": colour("switch"),
        "border-width": "data(rim)",
        "border-color": colour("link"),
        "pie-size": "86%",
        "pie-hole": "40%",
        "text-valign": "bottom",
        "text-margin-y": 5,
        "text-wrap": "wrap",
        "line-height": 1.2,
        "text-background-color": colour("surface"),
        "text-background-opacity": 0.85,
        "text-background-padding": 1,
      },
    ],
    ...slices,
    // Names that have no room appear on zooming in.
    [
      ".cramped",
      {
        "font-size": 3,
        "min-zoomed-font-size": 9,
        "text-margin-y": 2,
        "text-background-padding": 0,
      },
    ],
    [
      ".group",
      {
        "outline-width": "data(rim)",
        "outline-offset": 2,
        "text-margin-y": 9,
        "outline-color": colour("link"),
        "font-weight": "bold",
      },
    ],
    [".passive", { shape: "diamond", "background-opacity": 0.3 }],
    [".ingress", { "border-color": colour("ingress") }],
    [".egress", { "border-color": colour("egress") }],
    [".ingress.egress", { "border-color": colour("both") }],
    [".filled.ingress", { "background-color": colour("ingress") }],
    [".filled.egress", { "background-color": colour("egress") }],
    [".filled.ingress.egress", { "background-color": colour("both") }],
    [
      "edge",
      {
        width: linkCount > 150 ? 1 : 1.5,
        "line-color": colour("link"),
        "curve-style": "straight",
        opacity: Math.max(0.15, Math.min(0.8, 9 / Math.sqrt(linkCount + 1))),
        events: "no",
      },
    ],
    [".level", { "curve-style": "unbundled-bezier", "control-point-distances": "data(bend)" }],
    ["edge.route", stroke("accent")],
    ["edge.down", { ...stroke("caution"), "line-style": "dashed" }],
    ["edge.at-fault", stroke("bad")],
    ["node.route", { ...halo("accent"), "underlay-opacity": 0.15 }],
    ["node.at-fault", { ...halo("bad"), "border-color": colour("bad") }],
    [
      "node.current",
      { ...halo("accent"), "underlay-opacity": 0.4, "underlay-padding": 10, "font-weight": "bold" },
    ],
    ["node.cursor", { ...halo("ink"), "z-index": 3 }],
  ];
  return /** @type {StylesheetJson} */ (rules.map(([selector, style]) => ({ selector, style })));
}

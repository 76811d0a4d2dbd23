// Fits a shape into a frame of pixels, as spots that each stand for one switch or for like ones.
import { groupBy } from "./model.js";
import { centre } from "./shape.js";

/** @import { Point, Switch } from "./model.js" */
/** @import { Shape, Tier } from "./shape.js" */
/** @typedef {Point & {members: Switch[], room: number, size: number}} Spot `room` is with its label. */
/** @typedef {{spots: Spot[], captions: (Point & {label: string})[]}} Arrangement */
/**
 * @typedef {object} Frame
 * @property {number} width
 * @property {number} height
 * @property {((node: Switch) => string) | undefined} likeness Only switches that agree in this
 *   may share a spot. Without it, none do.
 */

const MARGIN = 56;
const CAPTION_WIDTH = 64;
const LEAST_ROOM = 11;
const MOST_ROOM = 170;
const MOST_ON_MAP = 1000;
const MAP_CELL = 48;
const MOST_STRETCH = 1.6;
const MOST_GAP = 64;
const MOST_PUSHES = 1e7;
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));

/** @param {Switch} node */
const wiring = (node) =>
  [...node.neighbours.keys()]
    .map(({ index }) => index)
    .sort()
    .join();

/** The finest grouping of a tier that fits. @param {Switch[]} switches @param {number} most
 * @param {Frame["likeness"]} likeness */
function groupTier(switches, most, likeness) {
  if (!likeness || switches.length <= most) return switches.map((node) => [node]);
  const twins = groupBy(switches, (node) => `${wiring(node)} ${likeness(node)}`);
  return [...(twins.size <= most / 2 ? twins : groupBy(switches, likeness)).values()];
}

/** @param {Tier[]} tiers @param {Frame} frame @returns {Arrangement} */
function arrangeTiers(tiers, { width, height, likeness }) {
  const left = tiers.some(({ label }) => label) ? CAPTION_WIDTH : 8;
  const span = width - left - 16;
  const mostAcross = Math.max(8, Math.floor(span / LEAST_ROOM));
  const step = Math.min(200, (height - 2 * MARGIN) / Math.max(1, tiers.length - 1));
  const bottom = (height + step * (tiers.length - 1)) / 2 - 8;
  const captions = tiers.map(({ label }, level) => ({ label, x: 12, y: bottom - level * step }));
  const spots = tiers.flatMap(({ switches }, level) => {
    const groups = groupTier(switches, mostAcross, likeness);
    // A tier that is still too long wraps into lines.
    const lines = Math.ceil(groups.length / mostAcross);
    const columns = Math.ceil(groups.length / lines);
    const room = Math.min(MOST_ROOM, span / columns);
    const leading = Math.min(LEAST_ROOM, (0.6 * Math.min(step, 3 * MARGIN)) / lines);
    const roomInLine = lines > 1 ? Math.min(room, leading) : room;
    return groups.map((members, index) => ({
      members,
      room: roomInLine,
      size: 0.72 * roomInLine,
      x: left + span / 2 + (Math.floor(index / lines) - (columns - 1) / 2) * room,
      y: captions[level].y + ((index % lines) - (lines - 1) / 2) * leading,
    }));
  });
  return { spots, captions };
}

/** @param {number[]} values */
function extent(values) {
  const least = values.reduce((a, b) => Math.min(a, b));
  const most = values.reduce((a, b) => Math.max(a, b));
  return { middle: (least + most) / 2, size: most - least || Number.EPSILON };
}

/** @param {Point} point @param {number} size */
const cellOf = ({ x, y }, size) => `${Math.round(x / size)},${Math.round(y / size)}`;

/** Pushes apart the spots that would hide each other, such as the switches of one city.
 * @param {Spot[]} spots @param {number} room @param {number} width @param {number} height */
function spread(spots, room, width, height) {
  const gap = Math.min(room, MOST_GAP);
  const rounds = Math.min(40, Math.floor(MOST_PUSHES / spots.length ** 2));
  for (let round = 0; round < rounds; round++) {
    spots.forEach((a, index) => {
      for (const b of spots.slice(0, index)) {
        const [x, y] = [a.x - b.x, a.y - b.y];
        if (x * x + y * y >= gap * gap) continue;
        const angle = x || y ? Math.atan2(y, x) : index * GOLDEN_ANGLE;
        const push = (gap - Math.hypot(x, y)) / 2;
        a.x += push * Math.cos(angle);
        a.y += push * Math.sin(angle);
        b.x -= push * Math.cos(angle);
        b.y -= push * Math.sin(angle);
      }
      a.x = Math.max(gap / 2, Math.min(width - gap / 2, a.x));
      a.y = Math.max(gap / 2, Math.min(height - gap, a.y));
    });
  }
}

/** @param {Map<Switch, Point>} points @param {Frame} frame @returns {Arrangement} */
function arrangeMap(points, { width, height, likeness }) {
  const across = extent([...points.values()].map(({ x }) => x));
  const down = extent([...points.values()].map(({ y }) => y));
  const [wide, tall] = [(width - 2 * MARGIN) / across.size, (height - 1.5 * MARGIN) / down.size];
  const placed = [...points].map(([node, { x, y }]) => ({
    node,
    x: width / 2 + (x - across.middle) * Math.min(wide, MOST_STRETCH * tall),
    y: height / 2 + (y - down.middle) * Math.min(tall, MOST_STRETCH * wide),
  }));
  const groups =
    likeness && placed.length > MOST_ON_MAP
      ? [...groupBy(placed, (at) => `${cellOf(at, MAP_CELL)} ${likeness(at.node)}`).values()]
      : placed.map((at) => [at]);
  const room = Math.min(MOST_ROOM, 0.48 * Math.sqrt((width * height) / groups.length));
  const spots = groups.map((group) => ({
    ...centre(group),
    members: group.map(({ node }) => node),
    room,
    size: 0.48 * room,
  }));
  spread(spots, room, width, height);
  return { spots, captions: [] };
}

/** @param {Shape} shape @param {Frame} frame */
export const arrange = (shape, frame) =>
  "tiers" in shape ? arrangeTiers(shape.tiers, frame) : arrangeMap(shape.points, frame);

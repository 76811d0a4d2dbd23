// The segments as a graph, each to the right of those that it comes after.
import { html, svg } from "../dom.js";
import { groupBy } from "../network/model.js";
import { amountList, card, clipped, counted, hint } from "../widgets.js";

/** @import { Point } from "../network/model.js" */
/** @import { Placement } from "./placement.js" */

const BOX = { width: 160, height: 62 };
const PITCH = { x: 196, y: 78 };
// Room for the arrows that pass over a box.
const HEADROOM = 26;

/** @param {Segment[]} segments @returns {Map<number, Point>} */
function corners(segments) {
  const afterOf = new Map(segments.map(({ id, after }) => [id, after]));
  /** @type {Map<number, number>} */
  const depths = new Map();
  /** @param {number} id @returns {number} */
  function depth(id) {
    const found = depths.get(id) ?? 1 + Math.max(-1, ...(afterOf.get(id) ?? []).map(depth));
    depths.set(id, found);
    return found;
  }
  const columns = [...groupBy(afterOf.keys(), depth)];
  const tallest = Math.max(...columns.map(([, ids]) => ids.length));
  return new Map(
    columns.flatMap(([column, ids]) =>
      ids.map((id, line) => [
        id,
        { x: 2 + column * PITCH.x, y: HEADROOM + (line + (tallest - ids.length) / 2) * PITCH.y },
      ]),
    ),
  );
}

/** @param {Point} from @param {Point} to */
function arrow(from, to) {
  const [start, end] = [from.y + BOX.height / 2, to.y + BOX.height / 2];
  const [left, right] = [from.x + BOX.width, to.x - 7];
  const over = Math.min(from.y, to.y) - 10;
  const way =
    to.x - from.x > PITCH.x
      ? `C${left + 24} ${start} ${left + 6} ${over} ${left + 36} ${over}H${right - 30}
         C${right - 6} ${over} ${right - 22} ${end} ${right} ${end}`
      : `C${left + 18} ${start} ${right - 18} ${end} ${right} ${end}`;
  return [
    svg("path", { class: "arrow", d: `M${left} ${start}${way}` }),
    svg("path", { class: "tip", d: `M${right} ${end - 4}l7 4l-7 4z` }),
  ];
}

/** @param {Placement} placement @param {Segment} segment @param {Point} corner */
function box(placement, { id, after, needs, scope, first_switch_only }, { x, y }) {
  const copies = [...placement.switches.values()].filter(({ segments }) => segments.includes(id));
  const facts = [
    copies.length > 0 && counted(copies.length, "copy", "copies"),
    first_switch_only && "first hop",
    scope,
  ];
  const lines = [`S${id}`, amountList(needs), facts.filter(Boolean).join(", ")];
  const order = after.length ? `after ${after.map((other) => `S${other}`).join(", ")}` : "";
  return svg(
    "g",
    { "--colour": placement.colour(id), role: "listitem" },
    svg("title", {}, [...lines, order].filter(Boolean).join("; ")),
    svg("rect", { x, y, ...BOX, rx: 8 }),
    lines.map((line, at) => svg("text", { x: x + 10, y: y + 19 + 16 * at }, clipped(line, 22))),
  );
}

/** @type {import("./view.js").Panel} */
export function segmentsCard({ placement }) {
  const { segments } = placement.plan;
  const places = corners(segments);
  /** @param {number} id */
  const at = (id) => /** @type {Point} */ (places.get(id));
  const width = Math.max(...[...places.values()].map(({ x }) => x)) + BOX.width + 2;
  const height = Math.max(...[...places.values()].map(({ y }) => y)) + BOX.height + 2;
  const graph = svg(
    "svg",
    { class: "segment-graph", width, height, role: "list" },
    segments.map(({ id, after }) => after.map((other) => arrow(at(other), at(id)))),
    segments.map((segment) => box(placement, segment, at(segment.id))),
  );
  return card(
    "Segments",
    hint("An arrow leads to a segment that must run later."),
    html("div", { class: "scroller", tabindex: 0 }, graph),
  );
}

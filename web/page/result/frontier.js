// The plans that trade resources against hops. Picking one makes a job of it.
import { submitJob } from "../api.js";
import { html, svg } from "../dom.js";
import { formatJob } from "../json.js";
import { action, card, counted, hint, number, redraw, table } from "../widgets.js";

const PLOT = { width: 640, height: 380, left: 64, right: 616, top: 16, bottom: 324 };
const MOST_TICKS = 6;

/** Ticks fall on 1, 2 or 5 times a power of ten.
 * @param {number[]} values @param {number} from @param {number} to In the picture. */
function axisFor(values, from, to) {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const rough = (most - least || 1) / MOST_TICKS;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  const first = Math.floor(least / step) * step;
  const count = Math.max(1, Math.ceil((most - first) / step));
  return {
    ticks: Array.from({ length: count + 1 }, (_, index) => first + index * step),
    place: (/** @type {number} */ value) => from + ((to - from) * (value - first)) / (step * count),
  };
}

/** @param {FrontierPoint} point */
const phraseOf = (point) =>
  `${number(point.resource_units)} units, ${number(point.mean_hops)} hops`;

/** @param {FrontierPoint[]} points @param {number} picked @param {(index: number) => void} pick */
function plot(points, picked, pick) {
  const { width, height, left, right, top, bottom } = PLOT;
  const across = axisFor(
    points.map((point) => point.resource_units),
    left,
    right,
  );
  const up = axisFor(
    points.map((point) => point.mean_hops),
    bottom,
    top,
  );
  const spots = points.map((point) => [
    across.place(point.resource_units),
    up.place(point.mean_hops),
  ]);
  const dots = spots.map(([cx, cy], index) =>
    svg(
      "circle",
      {
        cx,
        cy,
        r: index === picked ? 9 : 6,
        role: "button",
        tabindex: 0,
        "aria-pressed": String(index === picked),
        "data-key": `point ${index}`,
        onclick: () => pick(index),
        onkeydown: ({ key }) => (key === "Enter" || key === " ") && pick(index),
      },
      svg("title", {}, phraseOf(points[index])),
    ),
  );
  return svg(
    "svg",
    { class: "frontier", viewBox: `0 0 ${width} ${height}`, role: "group" },
    across.ticks.map((value) => [
      svg("path", { class: "grid", d: `M${across.place(value)} ${top}V${bottom}` }),
      svg("text", { x: across.place(value), y: bottom + 20 }, number(value)),
    ]),
    up.ticks.map((value) => [
      svg("path", { class: "grid", d: `M${left} ${up.place(value)}H${right}` }),
      svg("text", { class: "up", x: left - 10, y: up.place(value) + 4 }, number(value)),
    ]),
    svg("text", { x: (left + right) / 2, y: height - 12 }, "resource units"),
    svg("text", { transform: `translate(14 ${(top + bottom) / 2}) rotate(-90)` }, "mean hops"),
    svg("path", { d: spots.map(([x, y], at) => (at ? `H${x}V${y}` : `M${x} ${y}`)).join("") }),
    dots,
  );
}

/** @param {Job} job @param {FrontierPoint} point */
async function planPoint(job, { settings }) {
  const members = Object.entries({ ...job, ...settings }).filter(([, value]) => value !== null);
  location.hash = `#/jobs/${(await submitJob(formatJob(Object.fromEntries(members)))).id}`;
}

/** @param {Job} job @param {Frontier} frontier */
export function frontierView(job, { status, reason, points }) {
  if (!points.length) return card("Why there is no plan", html("p", { class: "reason" }, reason));
  const element = html("div", { class: "halves" });
  /** @param {number} picked */
  function pick(picked) {
    const rows = points.map((point, index) => [
      html(
        "label",
        {},
        html("input", {
          type: "radio",
          name: "point",
          checked: index === picked,
          "data-key": `row ${index}`,
          onchange: () => pick(index),
        }),
        ` ${number(point.resource_units)}`,
      ),
      ...[point.mean_hops, point.copies, point.switches_used].map(number),
    ]);
    redraw(
      element,
      card(
        "Resources against hops",
        plot(points, picked, pick),
        action(`Plan for ${phraseOf(points[picked])}`, () => planPoint(job, points[picked]), {
          class: "primary",
        }),
      ),
      card(
        counted(points.length, "plan"),
        hint(
          status === "optimal"
            ? "This is the whole frontier: no plan beats one of these in both."
            : "The search was cut short, so there may be more plans, or better ones.",
        ),
        table(["Resource units", "Mean hops", "Copies", "Switches"], rows),
      ),
    );
  }
  pick(0);
  return element;
}

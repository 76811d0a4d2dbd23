// What a replanned job changes, and the order in which to roll it out.
import { html } from "../dom.js";
import { card, counted, hint, number, row, shortList, table } from "../widgets.js";

/** @import { Panel } from "./view.js" */

const MOST_ROWS = 50;
const CHANGES = {
  entries: "new entries",
  reload: "pipeline reload",
  added: "new switch",
  removed: "removed",
};

/** @param {{segments: number[]} | null} side */
const held = (side) => side?.segments.map((id) => `S${id}`).join(" ") || "–";

/** @param {import("../network/model.js").Network} network @param {Diff} diff */
function diffCard(network, { summary, header, switches }) {
  const changes = Object.entries(switches);
  const rows = changes
    .slice(0, MOST_ROWS)
    .map(([id, change]) => [
      network.spell([id]),
      CHANGES[change.change],
      held(change.old),
      held(change.new),
      change.lost_registers.join(", "),
    ]);
  return card(
    "Changes",
    html("p", { class: "reason" }, summary),
    header.old_version !== header.new_version &&
      hint(`The header goes from version ${header.old_version} to ${header.new_version}.`),
    rows.length > 0 && table(["Switch", "Takes", "Held", "Holds", "Loses registers"], rows),
    changes.length > rows.length && hint(`and ${number(changes.length - rows.length)} more`),
  );
}

/** @param {import("../network/model.js").Network} network @param {Rollout} rollout */
function rolloutCard(network, { summary, reason, waves, disruptive_wave, disrupted = [] }) {
  const steps = waves.map((ids, index) =>
    html(
      "li",
      {},
      shortList(
        ids.map((id) => network.spell([id])),
        MOST_ROWS,
      ),
      index === disruptive_wave && html("b", {}, " (disruptive)"),
    ),
  );
  return card(
    "Rollout",
    html("p", { class: "reason" }, summary),
    reason && html("p", {}, reason),
    waves.length > 1 && hint("Finish each wave before starting the next."),
    html("ol", { class: "waves" }, steps),
    disrupted.length > 0 &&
      hint(
        `Disrupted: ${shortList(
          disrupted.map(({ from, to }) => network.spell([from, to])),
          MOST_ROWS,
        )}.`,
      ),
  );
}

/** @type {Panel} */
export const changesView = ({ placement: { network, plan }, diff }) =>
  diff &&
  html(
    "div",
    { class: "halves" },
    diffCard(network, diff),
    plan.rollout && rolloutCard(network, plan.rollout),
  );

/** @type {Panel} */
export function programsCard({ placement }) {
  const { programs, replan } = placement.plan;
  const rows = programs.map(({ name, id, segments, ingress }) => [
    [name, replan?.kept_programs.includes(id) && " (not moved)"],
    String(id),
    row(segments.map((segment) => placement.tag(segment))),
    counted(ingress.length, "switch", "switches"),
  ]);
  return rows.length > 1 && card("Programs", table(["Name", "Id", "Segments", "Enters at"], rows));
}

/** @type {Panel} */
export function uncoveredCard({ placement: { plan, network } }) {
  const { coverage, uncovered = [], programs } = plan;
  if (!coverage) return false;
  const percent = (/** @type {number} */ share) => `${number(100 * share)}%`;
  const pairs = uncovered.map(({ from, to, program }) => {
    const owner = programs.length > 1 && programs.find(({ id }) => id === program);
    return network.spell([from, to]) + (owner ? ` (${owner.name})` : "");
  });
  return card(
    "Coverage",
    html("p", { class: "reason" }, `The plan covers ${percent(coverage.share)} of the demand.`),
    coverage.upper_bound > coverage.share &&
      hint(`No plan covers more than ${percent(coverage.upper_bound)}.`),
    pairs.length > 0 &&
      html(
        "p",
        {},
        `${counted(pairs.length, "pair is", "pairs are")} not covered: ${shortList(pairs, MOST_ROWS)}.`,
      ),
  );
}

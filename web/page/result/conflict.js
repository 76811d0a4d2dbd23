// A job without a placement: the paths and switches at fault, and the changes that would help.
import { openDraft } from "../compose/draft.js";
import { html } from "../dom.js";
import { orderedKey } from "../json.js";
import { groupBy } from "../network/model.js";
import { beside, endsOf, NetworkView } from "../network/view.js";
import { amountList, button, card, hint, row, shortList, table } from "../widgets.js";

/** @import { Switch } from "../network/model.js" */
/** @import { Placement } from "./placement.js" */

const MOST_PATHS = 20;
const MOST_ROWS = 8;

/** @param {string} label @param {Job} job */
const tryButton = (label, job) => button(label, () => openDraft(job), { class: "primary" });

/** The job with more capacity where the conflict asks for it.
 * @param {Placement} placement @param {[string, Amounts][]} extras @returns {Job} */
function enlarged(placement, extras) {
  const { job, network } = placement;
  const settings = new Map(Object.entries(job.switches ?? {}));
  for (const [id, extra] of extras) {
    const usage = network.named([id]).flatMap((node) => placement.usage(node));
    const raised = usage
      .filter(({ name }) => Object.hasOwn(extra, name))
      .map(({ name, capacity }) => [name, network.gross(name, capacity + extra[name])]);
    const key = orderedKey(id);
    const own = settings.get(key);
    // It goes last, where no other selector overrides it.
    settings.delete(key);
    settings.set(key, { ...own, capacity: { ...own?.capacity, ...Object.fromEntries(raised) } });
  }
  return { ...job, switches: Object.fromEntries(settings) };
}

/** @param {Placement} placement */
function remedies(placement) {
  const { plan, job, network } = placement;
  const extras = Object.entries(plan.conflict?.extra_capacity ?? {});
  const alike = [...groupBy(extras, ([, extra]) => amountList(extra))];
  const rows = alike.slice(0, MOST_ROWS).map(([amounts, some]) => [
    shortList(
      some.map(([id]) => network.spell([id])),
      MOST_ROWS,
    ),
    amounts,
  ]);
  const { extra_suffices, min_switches, scope, scope_of = [] } = plan.conflict ?? {};
  const seconds = 6 * Number(job.time_limit ?? 10);
  return [
    extras.length > 0 && [
      table(["Switches", "Need this much more"], rows),
      alike.length > rows.length && hint("and others, as plan.json lists"),
      !extra_suffices && hint("That mends the paths at fault. Others may need more."),
      tryButton("Edit a copy with this capacity", enlarged(placement, extras)),
    ],
    min_switches !== undefined &&
      tryButton(`Leave out paths under ${min_switches} switches`, { ...job, min_switches }),
    scope !== undefined &&
      row(
        "Give the scope",
        html("code", {}, scope),
        "to",
        scope_of.map((id) => placement.tag(id)),
      ),
    plan.status === "infeasible" &&
      job.coverage !== "max" &&
      tryButton("Cover as much as fits", { ...job, coverage: "max" }),
    plan.status === "unknown" &&
      tryButton(`Edit a copy with ${seconds} seconds`, { ...job, time_limit: seconds }),
  ].filter(Boolean);
}

/** @type {import("./view.js").Panel} */
export function conflictView({ placement, signal }) {
  const { plan, network, ends } = placement;
  const paths = (plan.conflict?.paths ?? []).slice(0, MOST_PATHS);
  const pathList = paths.map((ids) => html("li", {}, network.spell(ids)));
  const atFault = new Set(plan.conflict?.switches);
  const extras = new Map(Object.entries(plan.conflict?.extra_capacity ?? {}));
  /** @param {Switch} node */
  const shortfall = (node) =>
    extras.has(node.id) ? `+ ${amountList(extras.get(node.id) ?? {})}` : "";
  const view = new NetworkView(network, ([node]) => view.setCurrent(node), signal);
  view.show({
    paths: paths.map((ids) => network.named(ids)),
    pathClass: "at-fault",
    lookOf: (node) => ({
      caption: shortfall(node),
      classes: [...endsOf(ends, node), atFault.has(node.id) ? "at-fault" : ""].join(" "),
    }),
    describe: (node) => amountList(node.capacity),
  });
  const fixes = remedies(placement);
  return beside(
    "Network",
    view,
    { "at-fault": "at fault" },
    card(
      plan.status === "infeasible" ? "Why there is no plan" : "No plan was found in time",
      html("p", { class: "reason" }, plan.reason),
      html("ul", { class: "paths", "aria-label": "Paths at fault" }, pathList),
    ),
    fixes.length > 0 && card("What would help", fixes),
  );
}

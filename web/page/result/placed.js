// The network with its segments, and the panels that follow what is picked in it.
import { html } from "../dom.js";
import { groupBy } from "../network/model.js";
import { beside, endsOf, NetworkView } from "../network/view.js";
import { button, card, counted, number, redraw, row } from "../widgets.js";
import { switchCard } from "./switch.js";
import { Trace } from "./trace.js";

/** @import { Switch } from "../network/model.js" */
/** @import { Placement } from "./placement.js" */

const MOST_KINDS = 40;

/** @param {Placement} placement @param {Switch[]} path @returns {import("../network/view.js").Scene} */
const sceneOf = (placement, path) => ({
  paths: [path],
  lookOf: (node) => ({
    caption: placement.caption(node),
    classes: endsOf(placement.ends, node).join(" "),
    slices: placement.slices(node),
  }),
  describe: (node) =>
    [
      placement.caption(node) || "no segment",
      ...placement
        .usage(node)
        .map(({ name, used, capacity }) => `${name} ${number(used)} of ${number(capacity)}`),
    ].join(" · "),
});

/** The switches that hold something, by role and by what they hold.
 * @param {Placement} placement @param {(members: Switch[]) => void} show */
function holdersCard(placement, show) {
  const holders = placement.network.switches.filter((node) => placement.held(node).length);
  const kinds = [...groupBy(holders, (node) => `${placement.caption(node)} ${node.role}`).values()];
  const items = kinds.slice(0, MOST_KINDS).map((members) => {
    const [first] = members;
    const noun = `${first.role} switches`.trim();
    const label = members.length > 1 ? `${number(members.length)} ${noun}` : first.name;
    return html(
      "li",
      {},
      button(label, () => show(members), { class: "link" }),
      row(placement.held(first).map(({ id }) => placement.tag(id))),
    );
  });
  const rest = kinds.length - items.length;
  return card(
    "Placement",
    html("ul", { class: "holders" }, items, rest > 0 && html("li", {}, counted(rest, "more kind"))),
  );
}

/** @type {import("./view.js").Panel} */
export function placedView(result) {
  const { placement, signal } = result;
  const details = html("div", { class: "stack" });
  const view = new NetworkView(placement.network, pick, signal);
  const trace = new Trace(placement, {
    onPath: (path) => view.show(sceneOf(placement, path)),
    onHop: (node) => select(node),
  });

  /** @param {Switch} node @param {Switch[]} [group] */
  function select(node, group = [node]) {
    view.setCurrent(node);
    redraw(
      details,
      switchCard(result, node, group, (other) => select(other, group)),
    );
  }

  /** @param {Switch[]} members */
  function pick(members) {
    if (!trace.offer(members[0])) select(members[0], members);
  }

  trace.start();
  const holders = holdersCard(placement, (members) => select(members[0], members));
  return [beside("Network", view, { ring: "capacity used" }, details, holders), trace.element];
}

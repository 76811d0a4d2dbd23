// One switch: its segments, its use of capacity, and its code.
import { encodePath, jobPath, requestText } from "../api.js";
import { listing } from "../code.js";
import { html } from "../dom.js";
import { endsOf } from "../network/view.js";
import {
  action,
  bar,
  button,
  card,
  choice,
  counted,
  hint,
  number,
  openDialog,
  row,
  save,
} from "../widgets.js";

/** @import { Switch } from "../network/model.js" */
/** @import { Result } from "./view.js" */

const MOST_MEMBERS = 2000;
const FILES = /** @type {const} */ ([
  ["program", "View its P4"],
  ["entries", "View its entries"],
  ["p4runtime", "As P4Runtime JSON"],
  ["bfrt", "As BF Runtime JSON"],
]);

/** @param {string} id @param {string} name A file of the bundle. */
async function showFile(id, name) {
  const text = await requestText(jobPath(id, `/files/${encodePath(name)}`));
  const download = () => save(name.slice(name.lastIndexOf("/") + 1), new Blob([text]));
  openDialog(name, listing(text), row(button("Download", download)));
}

/** @param {{name: string, used: number, capacity: number, shares: import("../widgets.js").Share[]}} usage */
const meter = ({ name, used, capacity, shares }) =>
  html(
    "div",
    { class: "meter" },
    html("span", {}, name),
    html("span", {}, `${number(used)} of ${number(capacity)}`),
    bar(shares),
  );

/** @param {Switch[]} group @param {Switch} node @param {(node: Switch) => void} select */
const memberChoice = (group, node, select) =>
  choice(
    Object.fromEntries(group.slice(0, MOST_MEMBERS).map(({ name }, index) => [index, name])),
    String(group.indexOf(node)),
    (index) => select(group[Number(index)]),
    { "aria-label": `One of ${group.length} like switches`, "data-key": "member" },
  );

/**
 * @param {Result} result
 * @param {Switch} node
 * @param {Switch[]} group The like switches that it was picked with.
 * @param {(node: Switch) => void} select
 */
export function switchCard({ id, placement }, node, group, select) {
  const held = placement.held(node);
  const planned = placement.switches.get(node.id);
  const facts = [
    node.name !== node.id && `id ${node.id}`,
    node.role,
    ...endsOf(placement.ends, node),
    counted(node.neighbours.size, "neighbour"),
  ];
  return card(
    `Switch ${node.name}`,
    hint(facts.filter(Boolean).join(" · ")),
    group.length > 1 && memberChoice(group, node, select),
    held.length ? row(held.map((each) => placement.tag(each.id))) : hint("It holds no segment."),
    placement.usage(node).map(meter),
    row(
      FILES.map(([key, label]) => {
        const name = planned?.[key];
        return name && action(label, () => showFile(id, name), { "data-key": key });
      }),
    ),
  );
}

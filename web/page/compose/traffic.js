// Where packets enter and leave: by role, by name, or by picking switches in the drawing.
import { html } from "../dom.js";
import { selectorList } from "../network/select.js";
import { button, card, chip, clipped, counted, hint, row, suggestions } from "../widgets.js";
import { draft, setKey, subject } from "./draft.js";

/** @import { Network, Switch } from "../network/model.js" */
/** @import { Form } from "./view.js" */
/** @typedef {"from" | "to"} Side */

const TITLES = { from: "Enters at", to: "Leaves at" };
const MOST_ROLES = 10;
const MOST_NAMES = 12;

/** The side of a flow that a pick in the drawing changes. @type {{flow: number, side: Side}} */
const picking = { flow: 0, side: "from" };

/** The job's flows, of which the form always shows one. @returns {Flow[]} */
function flows() {
  const listed = [subject().traffic ?? structuredClone(draft.job.traffic) ?? []]
    .flat()
    .filter((flow) => flow instanceof Object);
  return listed.length ? listed : [{ from: [], to: [] }];
}

/** @param {number} index @param {Side} side @param {string[]} selectors */
function setSide(index, side, selectors) {
  const all = flows();
  all[index][side] = selectors.length === 1 ? selectors[0] : selectors;
  setKey("traffic", all);
}

/** Adds the switches to the side being picked or, if it has them all, takes them out.
 * @param {Network} network @param {Switch[]} picked */
export function togglePicked(network, picked) {
  const index = Math.min(picking.flow, flows().length - 1);
  const selectors = selectorList(flows()[index][picking.side]);
  const chosen = new Set(network.select(selectors));
  const missing = picked.filter((node) => !chosen.has(node));
  const removed = new Set(missing.length ? [] : picked);
  // A role that loses a switch is spelled out.
  const kept = selectors.flatMap((selector) => {
    const members = network.select(selector);
    const rest = members.filter((node) => !removed.has(node));
    return rest.length === members.length ? selector : rest.map((node) => network.selectorOf(node));
  });
  const added = missing.map((node) => network.selectorOf(node));
  setSide(index, picking.side, [...new Set([...kept, ...added])]);
}

/** @param {Form} form @param {number} index @param {Side} side @param {string} namesId */
function sideView(form, index, side, namesId) {
  const { network } = form;
  const selectors = selectorList(flows()[index][side]);
  const key = `${index} ${side}`;
  /** @param {string[]} changed */
  const set = (changed) => form.change(() => setSide(index, side, changed));
  /** @param {string} selector */
  function selectorChip(selector) {
    const isOn = selectors.includes(selector);
    // The drawing lacks the roles that the job itself gives.
    const isComplete = !draft.job.inventory && !draft.job.switches;
    const isUnknown = network && isComplete && !network.select(selector).length;
    const label = selector === "*" ? "all" : clipped(selector.replace(/^role:/, ""), 28);
    const toggled = isOn ? selectors.filter((each) => each !== selector) : [...selectors, selector];
    return chip(isUnknown ? `${label}: not in this network` : label, isOn, () => set(toggled), {
      class: isUnknown ? "chip error" : "chip",
      "data-key": `${key} ${selector}`,
    });
  }
  const roles = network?.roleSelectors().slice(-MOST_ROLES) ?? [];
  const names = selectors.filter((selector) => !roles.includes(selector));
  const radio = html("input", {
    type: "radio",
    name: "picking",
    checked: Math.min(picking.flow, flows().length - 1) === index && picking.side === side,
    "data-key": `${key} picking`,
    onchange: () => Object.assign(picking, { flow: index, side }),
  });
  const adder = html("input", {
    list: namesId,
    placeholder: "add a switch",
    "aria-label": `${TITLES[side]}: add a switch`,
    "data-key": `${key} adder`,
    onchange: () => adder.value.trim() && set([...new Set([...selectors, adder.value.trim()])]),
  });
  const count = network && new Set(network.select(selectors)).size;
  return html(
    "div",
    { class: `side ${side}`, role: "group", "aria-label": TITLES[side] },
    row(html("label", {}, radio, ` ${TITLES[side]}`, count ? ` (${count})` : ""), adder),
    row(
      [...roles, ...names.slice(0, MOST_NAMES)].map(selectorChip),
      names.length > MOST_NAMES &&
        button(`Clear ${counted(names.length, "name")}`, () => set([]), { class: "link" }),
    ),
  );
}

/** @param {Form} form */
export function trafficCard(form) {
  const { network } = form;
  const names = suggestions(network?.switches.map((node) => network.selectorOf(node)) ?? []);
  const all = flows();
  /** @param {Flow[]} traffic */
  const set = (traffic) => form.change(() => setKey("traffic", traffic));
  const views = all.map((flow, index) =>
    html(
      "div",
      { class: "flow" },
      sideView(form, index, "from", names.id),
      sideView(form, index, "to", names.id),
      all.length > 1 &&
        button("Remove this flow", () => set(all.filter((each) => each !== flow)), {
          class: "link",
        }),
    ),
  );
  return card(
    "Traffic",
    hint("Choose roles, or click switches in the drawing to change the marked side."),
    views,
    names,
    button("Add a flow", () => set([...all, { from: [], to: [] }]), {
      class: "link",
      "data-key": "add flow",
    }),
  );
}

// Small pieces that several views use.
import { fill, html } from "./dom.js";

/** @import { Attributes, Child } from "./dom.js" */

const NUMBER = new Intl.NumberFormat("en", { maximumFractionDigits: 3 });
const MOST_OPTIONS = 2000;
let nextId = 0;

/** @param {number} value */
export const number = (value) => (value >= 1e15 ? value.toPrecision(3) : NUMBER.format(value));

/** @param {number} count @param {string} one @param {string} [many] */
export const counted = (count, one, many = `${one}s`) =>
  `${number(count)} ${count === 1 ? one : many}`;

/** @param {string} text @param {number} most */
export const clipped = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);

/** "a, b and 5 more". @param {string[]} names @param {number} most @param {number} [count] Of all. */
export function shortList(names, most, count = names.length) {
  const shown = names.slice(0, most);
  return (
    shown.join(", ") + (count > shown.length ? ` and ${number(count - shown.length)} more` : "")
  );
}

/** @param {Amounts} amounts */
export const amountList = (amounts) =>
  Object.entries(amounts)
    .map(([name, amount]) => `${name} ${number(amount)}`)
    .join(", ");

/**
 * @param {Child} label
 * @param {(event: MouseEvent) => unknown} onclick
 * @param {Attributes} [attributes]
 */
export const button = (label, onclick, attributes = {}) =>
  html("button", { type: "button", onclick, ...attributes }, label);

/** A button whose work may fail, which a dialog then says.
 * @param {string} label @param {() => Promise<unknown>} work @param {Attributes} [attributes] */
export const action = (label, work, attributes) =>
  button(label, () => work().catch((error) => openDialog(label, hint(error.message))), attributes);

/** A button that is on or off.
 * @param {string} label @param {boolean} isOn @param {() => unknown} toggle @param {Attributes} [attributes] */
export const chip = (label, isOn, toggle, attributes) =>
  button(label, toggle, {
    class: "chip",
    "aria-pressed": String(isOn),
    "data-key": label,
    ...attributes,
  });

/**
 * @param {Record<string, string>} labels By value. A current value that it lacks is added.
 * @param {string} current
 * @param {(value: string) => unknown} choose
 * @param {Attributes} [attributes]
 */
export function choice(labels, current, choose, attributes) {
  const options = Object.entries({ ...labels, [current]: labels[current] ?? current }).map(
    ([value, label]) => html("option", { value, selected: value === current }, label),
  );
  return html(
    "select",
    { onchange: (event) => choose(event.target.value), ...attributes },
    options,
  );
}

/** @typedef {{share: number, colour?: string}} Share */
/** @param {Share[]} shares */
export const bar = (shares) =>
  html(
    "span",
    { class: "bar" },
    shares.map(({ share, colour }) => html("i", { "--share": share, "--colour": colour })),
  );

/** @param {string} label @param {...Child} control */
export const field = (label, ...control) =>
  html("label", { class: "field" }, html("span", {}, label), control);

/** @param {string} title @param {...Child} content */
export const card = (title, ...content) =>
  html("section", { class: "card", "aria-label": title }, html("h2", {}, title), content);

/** @param {...Child} content */
export const row = (...content) => html("div", { class: "row" }, content);

/** @param {...Child} content */
export const hint = (...content) => html("p", { class: "hint" }, content);

/** @param {string[]} headings @param {Child[][]} rows */
export function table(headings, rows) {
  const head = headings.map((heading) => html("th", { scope: "col" }, heading));
  const body = rows.map((cells) =>
    html(
      "tr",
      {},
      cells.map((cell) => html("td", {}, cell)),
    ),
  );
  const content = html(
    "table",
    {},
    html("thead", {}, html("tr", {}, head)),
    html("tbody", {}, body),
  );
  return html("div", { class: "scroller" }, content);
}

/** Suggestions for the inputs whose `list` is the result's id. @param {string[]} values */
export const suggestions = (values) =>
  html(
    "datalist",
    { id: `suggestions-${nextId++}` },
    values.slice(0, MOST_OPTIONS).map((value) => html("option", { value })),
  );

/** @param {JobState} job */
export function statusBadge(job) {
  const word = job.status ?? job.state;
  return html("span", { class: `badge ${word}` }, word === "unknown" ? "no plan in time" : word);
}

/** Opens a modal dialog, which removes itself on closing. Its Close button does what Escape does.
 * @param {string} title @param {...Child} content */
export function openDialog(title, ...content) {
  const dialog = html("dialog", { "aria-label": title, onclose: () => dialog.remove() });
  const heading = html(
    "header",
    {},
    html("h2", {}, title),
    button(
      "Close",
      () => dialog.dispatchEvent(new Event("cancel", { cancelable: true })) && dialog.close(),
    ),
  );
  document.body.append(fill(dialog, heading, content));
  dialog.showModal();
  return dialog;
}

/** Redraws an element, and hands the focus and being open on to those with the same data-key.
 * @param {HTMLElement} element @param {...Child} children */
export function redraw(element, ...children) {
  const focused = document.activeElement;
  const hasFocus = focused && element.contains(focused);
  const opened = element.querySelectorAll("details[open]");
  fill(element, children);
  /** @param {Element} old @returns {HTMLElement | null} */
  const successor = (old) =>
    element.querySelector(`[data-key="${CSS.escape(old.getAttribute("data-key") ?? "")}"]`);
  for (const details of opened) successor(details)?.setAttribute("open", "");
  if (hasFocus) successor(focused)?.focus({ preventScroll: true });
}

/** Has the browser save bytes as a file. @param {string} name @param {Blob} blob */
export function save(name, blob) {
  const href = URL.createObjectURL(blob);
  html("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
}

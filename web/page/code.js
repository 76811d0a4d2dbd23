// Source text with line numbers and a little colour.
import { fill, html } from "./dom.js";
import { number } from "./widgets.js";

// A marker, a comment, or a word that starts a declaration or a statement.
const TOKEN =
  /(@!.*?!@)|(\/\/(?:(?!@!).)*)|\b(action|apply|const|control|else|header|if|parser|state|struct|table|transition|typedef)\b/g;
const TOKEN_CLASSES = ["marker", "comment", "keyword"];
const MOST_LINES = 20000;
const BLOCK_LINES = 200;
const MOST_COLUMNS = 400;

/** @param {string} text */
const linesOf = (text) => text.split(/\r\n|\r|\n/);

/** @param {string} line */
function coloured(line) {
  // Splitting gives the plain text, then a place for each of the pattern's groups, and so on.
  return line.split(TOKEN).map((part, index) => {
    const kind = TOKEN_CLASSES[(index % (TOKEN_CLASSES.length + 1)) - 1];
    return kind && part ? html("span", { class: kind }, part) : part;
  });
}

/** @param {string} line @param {number} column From 1, in characters. */
function pointedAt(line, column) {
  const characters = [...line];
  const start = Math.max(0, column - MOST_COLUMNS);
  const rest = characters.slice(column - 1, column + MOST_COLUMNS).join("");
  const word = /^("[^"]*"|\w+|.)/u.exec(rest)?.[0] ?? " ";
  const before = characters.slice(start, column - 1).join("");
  return [start > 0 && "…", before, html("mark", {}, word), rest.slice(word.length)];
}

/** @param {number} line @param {import("./dom.js").Child} content @param {boolean} [isAtFault] */
const lineView = (line, content, isAtFault) =>
  html("span", { class: isAtFault ? "line at-fault" : "line", "data-line": line }, content, "\n");

/** @param {string} text */
export function listing(text) {
  const lines = linesOf(text.trimEnd());
  /** @type {Map<Element, () => unknown>} */
  const painters = new Map();
  const watcher = new IntersectionObserver((changes) => {
    for (const { target } of changes.filter((change) => change.isIntersecting)) {
      watcher.unobserve(target);
      painters.get(target)?.();
    }
  });
  const count = Math.min(lines.length, MOST_LINES);
  // A block's lines are coloured when it first comes into view.
  const shown = Array.from({ length: Math.ceil(count / BLOCK_LINES) }, (_, index) => {
    const first = index * BLOCK_LINES;
    const own = lines.slice(first, first + BLOCK_LINES);
    const block = html("span", { class: "block", "--lines": own.length }, `${own.join("\n")}\n`);
    const colour = () =>
      fill(
        block,
        own.map((line, at) => lineView(first + at + 1, coloured(line))),
      );
    if (index === 0) colour();
    else watcher.observe(block);
    painters.set(block, colour);
    return block;
  });
  const rest =
    lines.length > MOST_LINES && `The download has the lines after ${number(MOST_LINES)}.`;
  return html("pre", { class: "code", tabindex: 0 }, shown, rest);
}

/** The lines around a place. @param {string} text @param {number} line @param {number} column */
export function excerpt(text, line, column) {
  const first = Math.max(1, line - 3);
  const lines = linesOf(text)
    .slice(first - 1, line + 2)
    .map((content, index) =>
      first + index === line
        ? lineView(line, pointedAt(content, column), true)
        : lineView(first + index, coloured(content.slice(0, MOST_COLUMNS))),
    );
  return html("pre", { class: "code", tabindex: 0 }, lines);
}

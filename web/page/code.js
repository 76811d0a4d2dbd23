// Source text with line numbers and a little colour.
import { html } from "./dom.js";

// A marker, a comment, or a word that starts a declaration or a statement.
const TOKEN =
  /(@!.*?!@)|(\/\/(?:(?!@!).)*)|\b(action|apply|const|control|else|header|if|parser|state|struct|table|transition|typedef)\b/g;
const TOKEN_CLASSES = ["marker", "comment", "keyword"];
const MOST_LINES = 20000;
const MOST_COLUMNS = 400;

/** @param {string} text */
export const linesOf = (text) => text.split(/\r\n|\r|\n/);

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

/** @param {number} number @param {import("./dom.js").Child} content @param {boolean} [isAtFault] */
const lineView = (number, content, isAtFault) =>
  html("span", { class: isAtFault ? "line at-fault" : "line", "data-line": number }, content, "\n");

/** @param {string} text */
export function listing(text) {
  const lines = linesOf(text.trimEnd());
  const shown = lines
    .slice(0, MOST_LINES)
    .map((line, index) => lineView(index + 1, coloured(line)));
  const rest = lines.length > MOST_LINES && "The rest is in the download.";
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

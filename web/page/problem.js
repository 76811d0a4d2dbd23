// An error or a warning, with the lines that it points at.
import { excerpt } from "./code.js";
import { html } from "./dom.js";

/** @typedef {(name: string) => string | undefined} TextOf Finds a file's text by its name. */

/** @param {Problem} problem @param {TextOf} [textOf] */
function message({ detail, file, line, column }, textOf) {
  const text = file === undefined ? undefined : textOf?.(file);
  const place = [file, line, column].filter(Boolean).join(":");
  return [
    html("p", {}, place && [html("b", { class: "mono" }, place), " "], detail),
    text !== undefined && line !== undefined && excerpt(text, line, column ?? 1),
  ];
}

/**
 * @param {Problem} problem
 * @param {TextOf} [textOf]
 * @param {"error" | "warning"} [severity]
 */
export function problemView(problem, textOf, severity = "error") {
  return html(
    "div",
    { class: `notice ${severity}`, role: severity === "error" ? "alert" : undefined },
    message(problem, textOf),
    problem.notes?.map((note) => html("div", { class: "note" }, message(note, textOf))),
  );
}

/** @param {Job["files"]} files @param {string} jobText @returns {TextOf} */
export function jobTexts(files, jobText) {
  const contents = new Map([["job.json", jobText], ...Object.entries(files ?? {})]);
  return (name) => {
    const content = contents.get(name);
    return typeof content === "string" ? content : undefined;
  };
}

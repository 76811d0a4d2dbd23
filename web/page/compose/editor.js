// Dialogs that edit a file's text, or the whole job as JSON.
import { problemOf } from "../api.js";
import { fill, html } from "../dom.js";
import { formatJob, parseJob } from "../json.js";
import { problemView } from "../problem.js";
import { button, hint, openDialog, row, save } from "../widgets.js";
import { draft, jobText, startFrom } from "./draft.js";

/** @import { Form } from "./view.js" */

/**
 * @param {Form} form
 * @param {string} title
 * @param {string} text
 * @param {(text: string) => void} apply Throws to refuse the text.
 * @param {import("../dom.js").Child} [extras]
 */
function openEditor(form, title, text, apply, extras) {
  const editor = html(
    "textarea",
    { class: "editor", spellcheck: "false", wrap: "off", "aria-label": title },
    text,
  );
  const trouble = html("div", { class: "stack" });
  function finish() {
    try {
      apply(editor.value);
      dialog.close();
      form.change();
    } catch (error) {
      fill(trouble, problemView(problemOf(error)));
    }
  }
  const actions = row(button("Apply", finish, { class: "primary" }), extras);
  const dialog = openDialog(title, editor, trouble, actions);
  const original = editor.value;
  /** @param {Event} event */
  const keepEdits = (event) =>
    editor.value === original || confirm("Discard your changes?") || event.preventDefault();
  dialog.addEventListener("cancel", keepEdits);
  editor.focus();
}

/** @param {Form} form @param {string} name */
export function editFile(form, name) {
  const { files = {} } = draft.job;
  openEditor(form, name, String(files[name]), (text) => (files[name] = text));
}

/** @param {Form} form */
export function editJob(form) {
  const { files, ...settings } = draft.job;
  /** @param {string} text */
  function apply(text) {
    const job = parseJob(text);
    startFrom({ ...job, files: { ...files, ...job.files } }, draft.example);
  }
  openEditor(form, "The job as JSON", formatJob(settings), apply, [
    button("Download job.json", () => save("job.json", new Blob([jobText()]))),
    hint("Every key of a job file works here. The files that you added are kept."),
  ]);
}

// The job's files: the examples, a place to drop one's own, and what each is for.
import { html } from "../dom.js";
import { button, card, chip, choice, counted, field, hint, row, suggestions } from "../widgets.js";
import { draft, loadExample, removeFile, roleOf, ROLES, setKey, setRole } from "./draft.js";
import { editFile } from "./editor.js";
import { chosenUploads, takeUploads } from "./intake.js";

/** @import { Form } from "./view.js" */

const GENERATORS = ["fat-tree:4", "leaf-spine:4,12", "clos:3,6,24", "tree:3,3", "isp:1"];
const MOST_LISTED = 200;

/** @param {Form} form @param {string} label @param {boolean} isFolder */
function chooser(form, label, isFolder) {
  const input = html("input", {
    type: "file",
    class: "unseen",
    multiple: true,
    webkitdirectory: isFolder,
    "data-key": label,
    onchange: () => form.change(() => takeUploads(chosenUploads(input.files ?? []))),
  });
  return html("label", { class: "link" }, label, input);
}

/** @param {Form} form @param {string} name */
function fileRow(form, name) {
  const roles = Object.fromEntries([...ROLES.map((role) => [role, role]), ["", "other"]]);
  const isText = typeof draft.job.files?.[name] === "string";
  return html(
    "li",
    {},
    button(name, () => editFile(form, name), {
      class: "link mono",
      disabled: !isText,
      "data-key": `edit ${name}`,
    }),
    choice(roles, roleOf(name) ?? "", (role) => form.change(() => setRole(name, role)), {
      "aria-label": `Use of ${name}`,
      "data-key": `role ${name}`,
    }),
    button("✕", () => form.change(() => removeFile(name)), {
      class: "quiet",
      "aria-label": `Remove ${name}`,
    }),
  );
}

/** @param {Form} form */
function fileList(form) {
  const names = Object.keys(draft.job.files ?? {});
  const others = names.filter((name) => !roleOf(name));
  /** @param {string[]} some */
  const list = (some) =>
    html(
      "ul",
      { class: "files" },
      some.slice(0, MOST_LISTED).map((name) => fileRow(form, name)),
    );
  return [
    list(names.filter(roleOf)),
    others.length > 0 &&
      html(
        "details",
        { open: others.length < 3, "data-key": "other files" },
        html("summary", { class: "hint" }, counted(others.length, "other file")),
        list(others),
      ),
  ];
}

/** @param {Form} form */
function networkField(form) {
  const { topology } = draft.job;
  const generators = suggestions(GENERATORS);
  const input = html("input", {
    list: generators.id,
    value: typeof topology === "string" && topology,
    placeholder: topology ? "written in the job" : "a generator, such as fat-tree:4",
    spellcheck: "false",
    "data-key": "topology",
    onchange: () =>
      form.change(() => {
        if (draft.example) setKey("forwarding", undefined);
        setKey("topology", input.value.trim());
      }),
  });
  return field("Network", input, generators);
}

/** @param {Form} form */
export function filesCard(form) {
  const examples = Object.entries(form.examples).map(([example, names]) =>
    chip(example, draft.example === example, () => form.change(() => loadExample(example, names))),
  );
  return card(
    "Program and network",
    row(hint("Examples"), examples),
    html(
      "p",
      { class: "drop" },
      html("b", {}, "Drop a program, model, topology or job"),
      "or ",
      chooser(form, "choose files", false),
      " or ",
      chooser(form, "a folder", true),
    ),
    fileList(form),
    networkField(form),
  );
}

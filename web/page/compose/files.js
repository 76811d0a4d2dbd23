// The job's files: the examples, a place to drop one's own, and what each is for.
import { html } from "../dom.js";
import {
  button,
  card,
  chip,
  choice,
  counted,
  field,
  hint,
  number,
  row,
  suggestions,
} from "../widgets.js";
import { draft, loadExample, setKey } from "./draft.js";
import { editFile } from "./editor.js";
import { chosenUploads } from "./intake.js";
import { removeFile, ROLES, setUse, switchNamedBy, usesOfFiles } from "./uses.js";

/** @import { Use } from "./uses.js" */
/** @import { Form } from "./view.js" */

const GENERATORS = ["fat-tree:4", "leaf-spine:4,12", "clos:3,6,24", "tree:3,3", "isp:1"];
const MOST_LISTED = 200;
const MOST_UNFOLDED = 4;

/** @param {Form} form @param {string} label @param {boolean} isFolder */
function chooser(form, label, isFolder) {
  const input = html("input", {
    type: "file",
    class: "unseen",
    multiple: true,
    webkitdirectory: isFolder,
    "data-key": label,
    onchange: () => form.take(chosenUploads(input.files ?? [])),
  });
  return html("label", { class: "link" }, label, input);
}

/** @param {Form} form @param {string} name @param {Use} use */
const selectorInput = (form, name, { role, selector }) =>
  html("input", {
    value: selector,
    required: true,
    spellcheck: "false",
    title: "The switches that get these entries, such as s1 or role:edge",
    "aria-label": `Switches of ${name}`,
    "data-key": `switches ${name}`,
    onchange: ({ target }) =>
      form.change(() => setUse(name, { role, selector: target.value.trim() })),
  });

/** @param {Form} form @param {string} name @param {Use} [use] */
function fileRow(form, name, use) {
  /** @param {string} role */
  const choose = (role) => form.change(() => setUse(name, { role, selector: switchNamedBy(name) }));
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
    use?.selector !== undefined && selectorInput(form, name, use),
    choice(roles, use?.role ?? "", choose, {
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
  const uses = usesOfFiles();
  const names = Object.keys(draft.job.files ?? {});
  const routes = names.filter((name) => uses.get(name)?.role === "forwarding");
  const others = names.filter((name) => !uses.has(name));
  /** @param {string[]} some */
  const list = (some) =>
    html(
      "ul",
      { class: "files" },
      some.slice(0, MOST_LISTED).map((name) => fileRow(form, name, uses.get(name))),
      some.length > MOST_LISTED && hint(`and ${number(some.length - MOST_LISTED)} more`),
    );
  /** @param {string[]} some @param {string} noun @param {string} remark */
  const folded = (some, noun, remark) =>
    some.length > 0 &&
    html(
      "details",
      { open: some.length <= MOST_UNFOLDED, "data-key": noun },
      html("summary", { class: "hint" }, counted(some.length, noun), remark),
      list(some),
    );
  return [
    list(names.filter((name) => uses.has(name) && uses.get(name)?.role !== "forwarding")),
    folded(routes, "file", " of entries for single switches"),
    folded(others, "other file", ", sent only if included or named"),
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

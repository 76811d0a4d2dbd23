// Capacities, weights and options. A control that is left empty leaves its key out of the job.
import { html } from "../dom.js";
import { button, card, choice, field, hint } from "../widgets.js";
import { draft, neededFiles, programs, setKey, stringsIn, subject } from "./draft.js";

/** @import { Attributes } from "../dom.js" */
/** @import { Form } from "./view.js" */

const WEIGHTS = { copies: "Per copy", resources: "Per resource unit", hops: "Per mean hop" };
const BASES = { "": "none", "builtin:l2": "Ethernet switch", "builtin:ipv4": "IPv4 router" };
const UNFINISHED = { "": "default", drop: "drop", forward: "forward" };
const SURVIVE = { "": "no failure", link: "any link failure", switch: "any switch failure" };
const ENTRIES_FORMATS = { "": "CLI", p4runtime: "P4Runtime" };
const TARGETS = { "": "v1model", tna: "Tofino" };
const COVERAGE = { "": "every pair", max: "as much as fits" };
// A marker such as "@!stage, 3!@". Those that start with these words state no need.
const NEED = /@!\s*(?!(?:slice|s|end|e|previous|pre)\s*,)([a-z]\w*)\s*,\s*[\d.]+\s*!@/gi;

/** Typing changes the job without redrawing the form, which would take the focus away.
 * @param {string} label @param {unknown} value @param {(value: number | undefined) => void} set
 * @param {Attributes} [attributes] */
export function numberField(label, value, set, attributes) {
  const input = html("input", {
    type: "number",
    min: 0,
    step: "any",
    value: typeof value === "number" && value,
    "data-key": `number ${label}`,
    oninput: () => set(input.value === "" ? undefined : input.valueAsNumber),
    ...attributes,
  });
  return field(label, input);
}

/** @param {"capacity" | "weights"} key @param {string} name @param {string} label @param {string} placeholder */
const amountField = (key, name, label, placeholder) =>
  numberField(
    label,
    draft.job[key]?.[name],
    (amount) => {
      const amounts = Object.entries({ ...draft.job[key], [name]: amount });
      const stated = amounts.filter(([, each]) => each !== undefined);
      setKey(key, stated.length > 0 && Object.fromEntries(stated));
    },
    { placeholder },
  );

/** Those that the job states, and those that its segments need. */
export function resourceNames() {
  const { capacity } = draft.job;
  const segments = [draft.job, ...programs()].flatMap((each) => each.segments ?? []);
  const marked = stringsIn(neededFiles()).flatMap((text) => [...text.matchAll(NEED)]);
  const needed = [
    ...marked.map((match) => match[1].toLowerCase()),
    ...segments.flatMap((segment) => Object.keys(segment?.needs ?? {})),
  ];
  const stated = Object.keys(capacity ?? {});
  const folded = stated.map((name) => name.toLowerCase());
  const names = new Set([...stated, ...needed.filter((name) => !folded.includes(name))]);
  return names.size ? [...names] : ["stage", "memory"];
}

/** @param {Form} form */
export function capacityCard(form) {
  const adder = html("input", {
    placeholder: "name",
    "data-key": "new resource",
    onchange() {
      const name = adder.value.trim();
      if (name) form.change(() => setKey("capacity", { ...draft.job.capacity, [name]: 0 }));
    },
  });
  const own = form.network?.switches.some((node) => Object.keys(node.capacity).length);
  return card(
    "Free on each switch",
    html(
      "div",
      { class: "fields" },
      resourceNames().map((name) => amountField("capacity", name, name, "0")),
      field("Add a resource", adder),
    ),
    own && hint("Where the topology gives a switch its own capacity, that holds."),
  );
}

/** @param {Form} form */
export const previousCard = (form) =>
  typeof draft.job.previous === "string" &&
  card(
    "Replanning",
    hint(
      "As few switches as possible will differ from ",
      html("code", {}, draft.job.previous),
      ".",
    ),
    button("Plan afresh instead", () => form.change(() => setKey("previous", undefined)), {
      class: "link",
    }),
  );

/** @param {string} key @param {unknown} value */
function setModelOption(key, value) {
  const { model } = subject();
  setKey("model", { ...(typeof model === "string" ? { file: model } : model), [key]: value });
}

export function modelCard() {
  if (!subject().model) return false;
  const { bits, target = "" } = Object(subject().model);
  return card(
    "Model",
    html(
      "div",
      { class: "fields" },
      numberField("Bits per feature", bits, (value) => setModelOption("bits", value), {
        placeholder: "32",
        min: 1,
        max: 32,
        step: 1,
      }),
      field(
        "Target",
        choice(
          TARGETS,
          target === "v1model" ? "" : target,
          (value) => setModelOption("target", value || undefined),
          { "data-key": "target" },
        ),
      ),
    ),
    hint("Its other options are under “model” in the JSON."),
  );
}

export const weightsCard = () =>
  card(
    "Cost",
    html(
      "div",
      { class: "fields" },
      Object.entries(WEIGHTS).map(([name, label]) => amountField("weights", name, label, "1")),
    ),
  );

/** @param {string} key @param {string} label @param {Attributes} attributes */
const numberOption = (key, label, attributes) =>
  numberField(label, draft.job[key], (value) => setKey(key, value), attributes);

/** A value that no list can show is left to the JSON editor.
 * @param {string} key @param {string} label @param {Record<string, string>} labels */
const choiceOption = (key, label, labels) =>
  typeof draft.job[key] !== "object" &&
  field(
    label,
    choice(labels, String(draft.job[key] ?? ""), (value) => setKey(key, value), {
      "data-key": key,
    }),
  );

export function optionsCard() {
  const { job } = draft;
  const { auto_slice } = subject();
  const control = html("input", {
    value: typeof auto_slice === "string" && auto_slice,
    placeholder: "by markers",
    spellcheck: "false",
    "data-key": "auto_slice",
    oninput: () => setKey("auto_slice", control.value.trim()),
  });
  const verify = html("input", {
    type: "checkbox",
    checked: Boolean(job.verify),
    "data-key": "verify",
    onchange: () => setKey("verify", verify.checked),
  });
  return card(
    "Options",
    html(
      "div",
      { class: "fields" },
      numberOption("time_limit", "Time limit, s", { placeholder: "10" }),
      numberOption("min_switches", "Fewest switches", { placeholder: "1", min: 1, step: 1 }),
      choiceOption("unfinished", "If unfinished", UNFINISHED),
      choiceOption("survive", "Survive", SURVIVE),
      choiceOption("coverage", "Cover", COVERAGE),
      choiceOption("base", "Base program", BASES),
      choiceOption("entries_format", "Write entries as", ENTRIES_FORMATS),
      field("Control to slice", control),
    ),
    html("label", {}, verify, " Verify the generated code"),
  );
}

// Several programs in one job. The rest of the form edits the one that is chosen here.
import { html } from "../dom.js";
import { button, card, chip, field, hint, row } from "../widgets.js";
import { draft, OWN_KEYS, programs, subject } from "./draft.js";
import { numberField, resourceNames } from "./settings.js";

/** @import { Form } from "./view.js" */

const IDS = [1, 2, 3, 4, 5, 6, 7, 8];

/** Each gets an id of its own, which then stays as others come and go. */
const numbered = () => programs().map((program, index) => ({ id: index + 1, ...program }));

function addProgram() {
  const { job } = draft;
  if (!programs().length) {
    const own = OWN_KEYS.filter((key) => key in job);
    job.programs = [{ name: "program", ...Object.fromEntries(own.map((key) => [key, job[key]])) }];
    for (const key of own) delete job[key];
  }
  const others = numbered();
  const id = IDS.find((free) => others.every((other) => other.id !== free));
  job.programs = [...others, { id, name: `program${id}` }];
  draft.chosen = others.length;
}

function removeChosen() {
  draft.job.programs = numbered().filter((_, index) => index !== draft.chosen);
  draft.chosen = 0;
}

/** @param {string} name A resource. */
const shareField = (name) =>
  numberField(
    `Share of ${name}`,
    subject().share?.[name],
    (share) => {
      const shares = (subject().share ??= {});
      if (share === undefined) delete shares[name];
      else shares[name] = share;
    },
    { placeholder: "1", max: 1 },
  );

/** @param {Form} form */
export function programsCard(form) {
  const all = programs();
  const add = button("Add another program", () => form.change(addProgram), {
    class: "link",
    disabled: all.length >= IDS.length,
  });
  if (!all.length) return row(add);
  const name = html("input", {
    value: String(subject().name ?? ""),
    required: true,
    "data-key": "program name",
    onchange: () => form.change(() => (subject().name = name.value.trim())),
  });
  return card(
    "Programs",
    row(
      all.map((program, index) =>
        chip(String(program.name), program === subject(), () =>
          form.change(() => (draft.chosen = index)),
        ),
      ),
    ),
    hint("The uses of files above, and the traffic below, are those of the marked program."),
    html("div", { class: "fields" }, field("Name", name), resourceNames().map(shareField)),
    row(
      add,
      all.length > 1 &&
        button("Remove this program", () => form.change(removeChosen), { class: "link" }),
    ),
  );
}

// A job's own page: its progress while it runs, and then its plan or its error.
import { jobPath, request, requestJson, requestText } from "../api.js";
import { openDraft } from "../compose/draft.js";
import { fill, html } from "../dom.js";
import { cancelJob, isActive } from "../jobs.js";
import { parseJob } from "../json.js";
import { Network } from "../network/model.js";
import { jobTexts, problemView } from "../problem.js";
import { action, card, counted, hint, number, row, save, statusBadge } from "../widgets.js";
import { changesView, programsCard, uncoveredCard } from "./changes.js";
import { checkCard } from "./check.js";
import { conflictView } from "./conflict.js";
import { figures, hopsCard, remarks } from "./figures.js";
import { frontierView } from "./frontier.js";
import { placedView } from "./placed.js";
import { Placement } from "./placement.js";
import { segmentsCard } from "./segments.js";

/**
 * @typedef {object} Result
 * @property {string} id
 * @property {Placement} placement
 * @property {NodeLink} topology
 * @property {Diff} [diff] From the previous plan.
 * @property {AbortSignal} signal Ends the view.
 */
/** @typedef {(result: Result) => import("../dom.js").Child} Panel */

const POLL = "?wait=0.5";

/** @type {Panel} */
const charts = (result) => html("div", { class: "halves" }, segmentsCard(result), hopsCard(result));

/** From the top of the page down. @type {Record<"placed" | "unplaced", Panel[]>} */
const PANELS = {
  placed: [
    figures,
    uncoveredCard,
    changesView,
    programsCard,
    placedView,
    checkCard,
    charts,
    remarks,
  ],
  unplaced: [conflictView, segmentsCard, remarks],
};

/** @param {JobState} state */
function heading(state) {
  const { id } = state;
  /** @param {Job} [changes] */
  const edit = async (changes) =>
    openDraft({ ...parseJob(await requestText(jobPath(id, "/job"))), ...changes });
  /** @param {string} name @param {string} rest */
  const download = async (name, rest) =>
    save(name, await (await request(jobPath(id, rest))).blob());
  return html(
    "header",
    { class: "job" },
    row(
      html("h1", {}, "Job"),
      html("a", { href: `#/jobs/${id}`, class: "mono", title: "The link to this job" }, id),
      statusBadge(state),
    ),
    row(
      isActive(state) && action("Cancel", () => cancelJob(id)),
      action("Edit a copy", () => edit()),
      state.cost !== undefined && action("Replan", () => edit({ previous: id })),
      state.plan && action("plan.json", () => download("plan.json", "/plan")),
      state.cost !== undefined &&
        action("Download bundle", () => download(`p4span-${id}.tar.gz`, "/bundle.tar.gz"), {
          class: "primary",
        }),
    ),
  );
}

/** @param {JobState} state */
function progressPhrase({ state, kind, progress }) {
  if (!progress) return state === "queued" ? "Waiting for a worker." : "Starting.";
  const { phase, cost, lower_bound } = progress;
  if (kind === "pareto") return "Exploring the trade-offs, until the job's time limit at most.";
  return typeof cost === "number"
    ? `${phase}: the best plan so far costs ${number(cost)}, and none is below ${number(lower_bound ?? 0)}.`
    : `${phase}: no plan yet.`;
}

/** @param {HTMLElement} main @param {string} id @param {AbortSignal} signal */
async function followToEnd(main, id, signal) {
  const phrase = html("p", { role: "status" });
  /** @type {JobState} */
  let state = await requestJson(jobPath(id, "?wait=0.2"), { signal });
  for (let shown; isActive(state); state = await requestJson(jobPath(id, POLL), { signal })) {
    if (shown !== state.state) {
      fill(
        main,
        heading(state),
        card("Planning", html("progress", { "aria-label": "Planning" }), phrase),
      );
    }
    shown = state.state;
    fill(phrase, progressPhrase(state));
  }
  return state;
}

/** @param {Problem[]} warnings @param {import("../problem.js").TextOf} textOf */
const warningList = (warnings, textOf) =>
  warnings.length > 0 &&
  html(
    "details",
    { class: "notice warning" },
    html("summary", {}, counted(warnings.length, "warning")),
    warnings.map((warning) => problemView(warning, textOf, "warning")),
  );

/** @param {HTMLElement} main @param {string} id @param {AbortSignal} signal */
export async function showJob(main, id, signal) {
  document.title = `Job ${id} · p4span`;
  const state = await followToEnd(main, id, signal);
  const [text, plan, frontier, diff, topology] = await Promise.all([
    requestText(jobPath(id, "/job"), { signal }),
    state.plan && requestJson(jobPath(id, "/plan"), { signal }),
    state.frontier && requestJson(jobPath(id, "/frontier"), { signal }),
    state.diff && requestJson(jobPath(id, "/diff"), { signal }),
    state.plan && requestJson(jobPath(id, "/topology"), { signal }),
  ]);
  const job = parseJob(text);
  const textOf = jobTexts(job.files, text);
  if (frontier) {
    fill(
      main,
      heading(state),
      warningList(state.warnings ?? [], textOf),
      frontierView(job, frontier),
    );
    return;
  }
  if (!plan) {
    const why = state.error ? problemView(state.error, textOf) : hint("This job was cancelled.");
    fill(main, heading(state), why);
    return;
  }
  const result = {
    id,
    placement: new Placement(job, plan, new Network(topology)),
    topology,
    diff,
    signal,
  };
  fill(
    main,
    heading(state),
    warningList(state.warnings ?? [], textOf),
    PANELS[plan.cost === undefined ? "unplaced" : "placed"].map((panel) => panel(result)),
  );
}

// The list of jobs, newest first.
import { jobPath, problemOf, request, requestJson } from "./api.js";
import { fill, html } from "./dom.js";
import { problemView } from "./problem.js";
import { button, card, clipped, hint, number, redraw, row, statusBadge, table } from "./widgets.js";

const REFRESH_MILLISECONDS = 2000;
const HEADINGS = ["Job", "Submitted", "Outcome", "Cost", "Remark", "Action"];

/** @param {JobState} job */
export const isActive = (job) => job.state === "queued" || job.state === "running";

/** @param {string} id */
const deleteJob = (id) => request(jobPath(id), { method: "DELETE" });

/** DELETE would remove a job that has ended by now. @param {string} id */
export async function cancelJob(id) {
  if (isActive(await requestJson(jobPath(id)))) await deleteJob(id);
}

/** @param {JobState} job @param {() => void} remove */
function jobCells(job, remove) {
  return [
    html("a", { href: `#/jobs/${job.id}`, class: "mono", "data-key": job.id }, job.id),
    job.created && new Date(job.created).toLocaleString(),
    statusBadge(job),
    job.cost !== undefined && number(job.cost),
    clipped(
      job.error?.detail ?? job.reason ?? job.progress?.phase ?? (job.frontier ? "trade-offs" : ""),
      90,
    ),
    button(isActive(job) ? "Cancel" : "Delete", remove, {
      class: "quiet",
      "data-key": `x${job.id}`,
    }),
  ];
}

/** @param {HTMLElement} main @param {AbortSignal} signal */
export async function showJobs(main, signal) {
  document.title = "Jobs · p4span";
  const trouble = html("div");
  const list = html("div", { class: "stack" });
  // The pages that led to the one on show, which is the last.
  const pages = ["v1/jobs"];
  let timer = 0;

  /** @param {() => unknown} [step] What to do before the list is read again. */
  async function update(step) {
    clearTimeout(timer);
    try {
      await step?.();
      draw(await requestJson(pages[pages.length - 1], { signal }));
      fill(trouble);
    } catch (error) {
      fill(trouble, problemView(problemOf(error)));
    }
  }

  /** @param {JobState} job */
  async function remove(job) {
    if (isActive(job)) await cancelJob(job.id);
    else if (confirm(`Delete job ${job.id} and its bundle?`)) await deleteJob(job.id);
  }

  /** @param {{jobs: JobState[], next: string | null}} page */
  function draw({ jobs, next }) {
    const rows = jobs.map((job) => jobCells(job, () => update(() => remove(job))));
    redraw(
      list,
      rows.length ? table(HEADINGS, rows) : hint("There are no jobs here."),
      row(
        pages.length > 1 &&
          button("Newer", () => update(() => pages.pop()), { "data-key": "newer" }),
        next &&
          button("Older", () => update(() => pages.push(`.${next}`)), { "data-key": "older" }),
      ),
    );
    if (jobs.some(isActive)) timer = window.setTimeout(update, REFRESH_MILLISECONDS);
  }

  fill(main, trouble, card("Jobs", list));
  await update();
}

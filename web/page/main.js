// Shows the view that the address's fragment names: "#/", "#/jobs" or "#/jobs/ID".
import { problemOf } from "./api.js";
import { showComposer } from "./compose/view.js";
import { fill } from "./dom.js";
import { showJobs } from "./jobs.js";
import { problemView } from "./problem.js";
import { showJob } from "./result/view.js";

const main = /** @type {HTMLElement} */ (document.querySelector("main"));
let leaving = new AbortController();

async function route() {
  leaving.abort();
  leaving = new AbortController();
  const { signal } = leaving;
  const [, section, id] = location.hash.split("/");
  const current = section === "jobs" ? "#/jobs" : "#/";
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.getAttribute("href") === current ? "page" : null;
  }
  fill(main);
  try {
    if (section !== "jobs") await showComposer(main, signal);
    else if (id) await showJob(main, id, signal);
    else await showJobs(main, signal);
  } catch (error) {
    if (!signal.aborted) fill(main, problemView(problemOf(error)));
  }
}

addEventListener("hashchange", () => {
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  main.focus({ preventScroll: true });
  scrollTo(0, 0);
  route();
});
route();

// For the benchmarks: prints the seconds that the page takes for an action on a folder's job.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

import { openSite, press } from "../tests/page/site.js";

/** @import { Page } from "playwright-core" */

const [action, folder] = process.argv.slice(2);

/**
 * Playwright's own waits look only every half second.
 * @param {Page} page @param {string} selector @param {string} [text]
 */
const shown = (page, selector, text = "") =>
  page.evaluate(
    async ([selector, text]) => {
      const matches = (/** @type {Element} */ element) => element.textContent?.includes(text);
      while (![...document.querySelectorAll(selector)].some(matches))
        await new Promise(requestAnimationFrame);
    },
    [selector, text],
  );

/** @param {Page} page */
async function topology(page) {
  const files = readdirSync(folder).map((name) => join(folder, name));
  await page.getByLabel("choose files").setInputFiles(files);
  await shown(page, ".network.drawn");
}

/** @param {Page} page */
const planShown = (page) => shown(page, "main:has(.figures) .network.drawn");

/** @param {string} button @param {string} answer @returns {typeof topology} */
const asking = (button, answer) => async (page) => {
  await press(page, button);
  await shown(page, "main", answer);
};

/** @param {Page} page */
async function plan(page) {
  await press(page, "Plan");
  await planShown(page);
}

/** The last step is the one that is timed. @type {Record<string, (typeof plan)[]>} */
const STEPS = {
  topology: [topology],
  plan: [topology, plan],
  check: [topology, plan, asking("Check", "The plan is valid")],
  failures: [topology, plan, asking("Try every failure", " links and ")],
  pareto: [topology, asking("Trade-offs", " units, ")],
};

/** @param {Page} page */
async function timeSteps(page) {
  let start = 0;
  await shown(page, ".drop");
  for (const step of STEPS[action]) {
    start = performance.now();
    await step(page);
  }
  console.log((performance.now() - start) / 1000);
}

/** @param {Page} page */
async function timeOpening(page) {
  await planShown(page);
  console.log((await page.evaluate(() => performance.now())) / 1000);
}

const site = await openSite();
if (action === "open") {
  const job = JSON.parse(readFileSync(join(folder, "job.json"), "utf8"));
  await site.visit(await site.submit(job), timeOpening);
} else await site.visit("#/", timeSteps);
await site.close();

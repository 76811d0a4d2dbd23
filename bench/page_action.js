// For bench_interfaces.py: prints the seconds that the page takes for an action on a folder's job.
import { readdirSync } from "node:fs";
import { join } from "node:path";

import { drawn, openSite, press, region } from "../tests/page/site.js";

/** @import { Page } from "playwright-core" */

const [action, folder] = process.argv.slice(2);

/** @param {Page} page */
async function topology(page) {
  const files = readdirSync(folder).map((name) => join(folder, name));
  await page.getByLabel("choose files").setInputFiles(files);
  await drawn(page);
}

/** @param {Page} page */
async function plan(page) {
  await press(page, "Plan");
  await region(page, "Failures").waitFor();
  await drawn(page);
}

/**
 * @param {string} button
 * @param {RegExp} answer
 * @returns {(page: Page) => Promise<void>}
 */
const asking = (button, answer) => async (page) => {
  await press(page, button);
  await page.getByText(answer).first().waitFor();
};

/** The last step is the one that is timed. @type {Record<string, (typeof plan)[]>} */
const STEPS = {
  topology: [topology],
  plan: [topology, plan],
  check: [topology, plan, asking("Check", /The plan is valid/)],
  failures: [topology, plan, asking("Try every failure", /links and .* switches/)],
  pareto: [topology, asking("Trade-offs", /units, .* hops/)],
};

const site = await openSite();
await site.visit("#/", async (page) => {
  let start = 0;
  await page.getByLabel("choose files").waitFor({ state: "attached" });
  for (const step of STEPS[action]) {
    start = performance.now();
    await step(page);
  }
  console.log((performance.now() - start) / 1000);
});
await site.close();

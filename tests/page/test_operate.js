import assert from "node:assert/strict";
import { after, test } from "node:test";

import { drawn, openSite, press, region } from "./site.js";

const site = await openSite();
after(site.close);

/** @param {string[]} links Each as two one-letter ids. */
const network = (links) => ({
  nodes: [...new Set(links.join(""))].map((id) => ({ id })),
  links: links.map(([source, target]) => ({ source, target })),
});

/** Only b has room on the cheapest path, and only x on the way round. @type {Job} */
const DETOUR = {
  segments: [{ id: 0, needs: { stage: 1 } }],
  topology: network(["ab", "bc", "ax", "xy", "yc", "cd"]),
  switches: { b: { capacity: { stage: 1 } }, x: { capacity: { stage: 1 } } },
  traffic: [{ from: "a", to: "d" }],
};

test("a failure check shows the path that is exposed", async () =>
  site.visit(await site.submit(DETOUR), async (page) => {
    await press(page, "Try every failure");
    await page.getByText("Of 6 links and 6 switches, 3 failures would expose pairs.").waitFor();
    await press(page, "a – b");
    await page.getByText("The plan is not valid.").waitFor();
    await region(page, "Exposure").locator(".network.drawn").waitFor();
    assert.match(await region(page, "Failures").innerText(), /a → x → y → c → d/);
    await page.getByLabel("Down now").fill("c:d");
    await page.keyboard.press("Enter");
    await page.getByText("1 pair left without a route").waitFor();
    await page.getByLabel("Down now").fill("q");
    await press(page, "Check");
    await page.getByText("'q' cannot be down").waitFor();
  }));

test("a point of the frontier becomes a plan", async () => {
  const star = await site.submit({
    segments: [{ id: 0, needs: { stage: 2 } }],
    topology: network(["ah", "bh", "ch"]),
    capacity: { stage: 2 },
    traffic: [{ from: ["a", "b", "c"], to: "h" }],
  });
  await site.visit(star, async (page) => {
    await press(page, "Edit a copy");
    await press(page, "Trade-offs");
    await press(page, "4 units, 1.667 hops");
    await press(page, "Plan for 4 units, 1.667 hops");
    await drawn(page);
    assert.match(await page.locator(".figures").innerText(), /2 of 4[^]*1\.667\s*hops/);
  });
});

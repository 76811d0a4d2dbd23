import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";

import { drawn, openSite, press, region, ROOT } from "./site.js";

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

test("a failure leads to a replan, with its changes and their order", async () =>
  site.visit(await site.submit(DETOUR), async (page) => {
    await page.getByLabel("Down now").fill("a:b");
    await press(page, "Check");
    await press(page, "Replan for this");
    await region(page, "Replanning").waitFor();
    await press(page, "Plan");
    assert.match(await region(page, "Changes").innerText(), /x\s+pipeline reload\s+–\s+S0/);
    assert.deepEqual(await page.locator(".waves li").allTextContents(), ["x"]);
  }));

test("a replan after a failure heeds a new capacity", async () => {
  const job = { ...DETOUR, capacity: { stage: 1 }, switches: { x: { capacity: { stage: 2 } } } };
  await site.visit(await site.submit({ ...job, pin: { 0: ["b", "x"] } }), async (page) => {
    await page.getByLabel("Down now").fill("a:b");
    await press(page, "Check");
    await press(page, "Replan for this");
    await drawn(page);
    await page.getByLabel("stage", { exact: true }).fill("7");
    await press(page, "Plan");
    await page.locator(".badge.optimal").waitFor();
    const { nodes } = await (await fetch(`${page.url().replace("#", "v1")}/topology`)).json();
    assert.deepEqual(
      nodes.map((/** @type {Job} */ node) => node.capacity?.stage),
      [7, 7, 7, 2, 7, 7],
    );
  });
});

test("an infeasible job offers best effort, which lists what it leaves out", async () =>
  site.visit(
    await site.submit({ ...DETOUR, traffic: [{ from: ["a", "c"], to: "d" }] }),
    async (page) => {
      await press(page, "Cover as much as fits");
      await press(page, "Plan");
      assert.match(await region(page, "Coverage").innerText(), /50%[^]*not covered: c → d\./);
    },
  ));

test("a second program gets its own file and traffic", () =>
  site.visit("#/", async (page) => {
    await press(page, "classifier");
    await drawn(page);
    await press(page, "Add another program");
    await region(page, "Programs").waitFor();
    const buffer = readFileSync(join(ROOT, "examples/firewall/firewall.p4"));
    await page
      .getByLabel("choose files")
      .setInputFiles({ name: "wall.p4", mimeType: "text/plain", buffer });
    await page.getByLabel("Use of wall.p4").waitFor();
    await page
      .getByRole("group", { name: "Enters at" })
      .getByRole("button", { name: "edge" })
      .click();
    await page
      .getByRole("group", { name: "Leaves at" })
      .getByRole("button", { name: "all" })
      .click();
    await page.getByLabel("Share of stage").fill("0.5");
    const [request] = await Promise.all([page.waitForRequest("**/v1/jobs?*"), press(page, "Plan")]);
    const [first, second] = request.postDataJSON().programs;
    assert.equal(first.program, "classifier.p4");
    assert.deepEqual(second, {
      id: 2,
      name: "program2",
      program: "wall.p4",
      traffic: [{ from: "role:edge", to: "*" }],
      share: { stage: 0.5 },
    });
  }));

test("a trace runs only the programs that its switch admits", async () => {
  const { segments, traffic, ...rest } = DETOUR;
  const programs = [
    { name: "far", segments, traffic },
    { name: "near", segments, traffic: [{ from: "x", to: "y" }] },
  ];
  await site.visit(await site.submit({ ...rest, programs }), async (page) => {
    assert.match(await region(page, "Programs").innerText(), /far\s+1\s+S0[^]*near\s+2\s+S1000/);
    await page.getByText("The program finishes on b, at hop 2.").waitFor();
  });
});

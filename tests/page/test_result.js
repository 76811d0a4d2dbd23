import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";

import { drawn, ISP_JOB, openSite, press, region, ROOT } from "./site.js";

/** @import { Page } from "playwright-core" */

const site = await openSite();
after(site.close);

/** The classifier example's three segments, one to a switch. @param {string[]} ids @returns {Job} */
const lineJob = (ids) => ({
  program: "classifier.p4",
  files: { "classifier.p4": readFileSync(join(ROOT, "examples/classifier/classifier.p4"), "utf8") },
  topology: {
    nodes: ids.map((id) => ({ id })),
    links: ids.slice(1).map((target, index) => ({ source: ids[index], target })),
  },
  capacity: { stage: 4, memory: 4 },
  traffic: [{ from: ids[0], to: ids[ids.length - 1] }],
  unfinished: "drop",
});
const placed = await site.submit(lineJob(["a", "b", "c"]));

/** @param {Page} page */
const bitmaps = (page) => page.locator(".hops .bitmap").allTextContents();

test("a trace shows the bitmap and the carried values at each hop", () =>
  site.visit(placed, async (page) => {
    await drawn(page);
    assert.deepEqual(await bitmaps(page), ["001", "011", "111"]);
    const values = await page.locator(".hops .live").allTextContents();
    assert(values[0] && values[1] && values[0] !== values[1] && !values[2], values.join("|"));
    const [read, written] = await Promise.all(
      [".hops .read", ".hops .written"].map((kind) => page.locator(kind).allTextContents()),
    );
    assert.deepEqual(read.map(Boolean), [false, true, true]);
    assert.deepEqual(written.map(Boolean), [true, true, false]);
    await page.getByText("The program finishes on c, at hop 3.").waitFor();

    await press(page, "Pick in the drawing");
    await page.getByLabel("To", { exact: true }).fill("b");
    await page.keyboard.press("Enter");
    await page.getByText("The last switch will drop the packet.").waitFor();
    await page.getByLabel("From", { exact: true }).fill("c");
    await page.keyboard.press("Enter");
    await page.getByText("No traffic of the job enters at c").waitFor();
  }));

test("the keyboard picks a pair in the drawing", async () => {
  const job = lineJob(["a", "b", "c"]);
  const nodes = ["a", "b", "c"].map((id, x) => ({ id, x, y: 0 }));
  const address = await site.submit({ ...job, topology: { ...Object(job.topology), nodes } });
  await site.visit(address, async (page) => {
    await drawn(page);
    await page.getByRole("button", { name: "Pick in the drawing" }).press("Enter");
    for (const key of ["ArrowRight", "Enter", "ArrowRight", "Enter"])
      await page.keyboard.press(key);
    assert.deepEqual(await bitmaps(page), ["001", "011"]);
  });
});

test("a switch's P4 and the bundle are the server's", () =>
  site.visit(placed, async (page) => {
    await page.locator(".hops button").nth(1).click();
    assert.match(await region(page, "Switch b").innerText(), /S1\s+stage\s+\d of 4/);
    await press(page, "View its P4");
    const name = await page.getByRole("dialog").getByRole("heading").innerText();
    const shown = await page.locator("dialog .code").textContent();
    await press(page, "Close");
    const [download] = await Promise.all([
      page.waitForEvent("download"),
      press(page, "Download bundle"),
    ]);
    assert.match(name, /^programs\/transit-1/);
    assert.equal(shown, execFileSync("tar", ["-xzOf", await download.path(), name]).toString());
    assert.equal(await region(page, "Segments").getByRole("listitem").count(), 3);
    assert.match(await region(page, "Hops to finish").innerText(), /hop 3\s+1\s+100%/);
  }));

test("an infeasible job shows the path at fault, and its fix works", async () =>
  site.visit(
    await site.submit({ ...lineJob(["1", "2"]), switches: { "*": { capacity: { stage: 3 } } } }),
    async (page) => {
      await drawn(page);
      assert.equal(await page.getByRole("list", { name: "Paths at fault" }).innerText(), "1 → 2");
      await press(page, "Edit a copy with this capacity");
      await press(page, "Plan");
      await page.locator(".badge.optimal").waitFor();
    },
  ));

test("the fix also works where the header takes some of the capacity", async () => {
  const forest = readFileSync(join(ROOT, "examples/forest/forest.json"), "utf8");
  const job = {
    ...lineJob(["1", "2"]),
    program: undefined,
    model: "m.json",
    capacity: { stage: 3 },
  };
  await site.visit(await site.submit({ ...job, files: { "m.json": forest } }), async (page) => {
    await press(page, "Edit a copy with this capacity");
    await press(page, "Plan");
    await page.locator(".badge:not(.queued, .running)").waitFor();
    assert.equal(await page.locator(".badge").innerText(), "optimal");
  });
});

test("a trace takes the path that the job lists, and selectors can be globs", async () => {
  const job = lineJob(["a", "b", "c"]);
  Object(job.topology).links.push({ source: "a", target: "c" });
  const traffic = [{ from: "id:[a]", to: "c*" }];
  await site.visit(
    await site.submit({ ...job, traffic, paths: [["a", "b", "c"]] }),
    async (page) => {
      await drawn(page);
      assert.deepEqual(await page.locator(".hops button > b").allTextContents(), ["a", "b", "c"]);
    },
  );
});

test("a running job shows its progress, and can be cancelled", async () => {
  const slow = {
    ...ISP_JOB,
    traffic: [{ from: "*", to: "*" }],
    min_switches: 4,
    gap: 0,
    time_limit: 500,
  };
  await site.visit(await site.submit(slow, 0), async (page) => {
    await page.getByText(/no plan yet|the best plan so far/).waitFor();
    await press(page, "Cancel");
    await page.getByText("This job was cancelled.").waitFor();
  });
});

test("users' text stays text", async () => {
  const ids = ["<img src=x onerror=alert(1)>", "__proto__", '"]</script>'];
  await site.visit(await site.submit(lineJob(ids)), async (page) => {
    await drawn(page);
    assert.deepEqual(await page.locator(".hops button > b").allTextContents(), ids);
    assert.deepEqual(await bitmaps(page), ["001", "011", "111"]);
    assert.equal(await page.locator("main img").count(), 0);
  });
  const policy = (await fetch(site.url)).headers.get("Content-Security-Policy") ?? "";
  assert.match(policy, /default-src '(none|self)'/);
  assert.doesNotMatch(policy, /unsafe/);
});

test("a thousand switches are drawn in groups", async () =>
  site.visit(await site.submit(ISP_JOB), async (page) => {
    await drawn(page);
    await page.getByText("1,008 switches").waitFor();
    // The bottom tier starts with the traced switch, which stands alone.
    for (const key of ["ArrowRight", "ArrowRight", "Enter"])
      await page.locator(".canvas").press(key);
    const members = page.getByLabel(/One of \d+ like switches/);
    await members.selectOption({ index: 5 });
    await region(page, `Switch ${await members.locator(":checked").textContent()}`).waitFor();
  }));

test("nothing is wider than a narrow screen", async () => {
  for (const address of ["#/", placed, "#/jobs"]) {
    /** @param {Page} page */
    async function measure(page) {
      if (address === "#/") await press(page, "classifier");
      await (address === "#/jobs" ? page.getByRole("table").waitFor() : drawn(page));
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360, address);
    }
    await site.visit(address, measure, { viewport: { width: 360, height: 740 } });
  }
});

test("the list links to each job, and deletes one", async () => {
  const address = await site.submit(lineJob(["x", "y", "z"]));
  await site.visit("#/jobs", async (page) => {
    const link = page.locator(`a[href="${address}"]`);
    page.once("dialog", (question) => question.accept());
    await page.getByRole("row").filter({ has: link }).getByText("Delete").click();
    await link.waitFor({ state: "detached" });
    await page.locator(`a[href="${placed}"]`).click();
    await drawn(page);
    await page.goto(site.url + address);
    await page.getByRole("alert").waitFor();
  });
});

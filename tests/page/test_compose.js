import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";

import { drawn, openSite, press, region, ROOT, startServer } from "./site.js";

/** @import { Page } from "playwright-core" */

const site = await openSite();
after(site.close);

const PROGRAM = readFileSync(join(ROOT, "examples/classifier/classifier.p4"), "utf8");
const LINE = JSON.stringify({
  nodes: ["a", "b", "c"].map((id, x) => ({ id, x, y: 0 })),
  links: [
    { source: "a", target: "b" },
    { source: "b", target: "c" },
  ],
});

/** @param {Page} page @param {Record<string, string | Buffer>} files */
const upload = (page, files) =>
  page.getByLabel("choose files").setInputFiles(
    Object.entries(files).map(([name, content]) => ({
      name,
      mimeType: "application/octet-stream",
      buffer: Buffer.from(content),
    })),
  );

/** @param {Page} page @returns {Promise<Job>} */
async function jobInEditor(page) {
  await press(page, "Edit as JSON");
  const text = await page.getByRole("textbox", { name: "The job as JSON" }).inputValue();
  await press(page, "Close");
  return JSON.parse(text);
}

test("every example can be chosen and planned", () =>
  site.visit("#/", async (page) => {
    const examples = await (await fetch(`${site.url}/examples/index.json`)).json();
    assert(Object.keys(examples).length >= 3);
    for (const example of Object.keys(examples)) {
      await page.getByRole("link", { name: "New job" }).click();
      await press(page, example);
      await page.getByRole("button", { name: example, pressed: true }).waitFor();
      await press(page, "Plan");
      await page.locator(".badge:not(.queued, .running)").waitFor();
      assert.match(await page.locator(".badge").innerText(), /^(optimal|feasible)$/, example);
    }
  }));

test("a user's files, clicks and settings make the job", () =>
  site.visit("#/", async (page) => {
    await upload(page, {
      "mine.p4": `\uFEFF${PROGRAM.replaceAll("\n", "\r\n")}`,
      "net.json": LINE,
    });
    await drawn(page);
    const canvas = page.locator(".canvas");
    const box = await canvas.boundingBox();
    assert(box);
    await canvas.click({ position: { x: 56, y: box.height / 2 } });
    await page.getByRole("button", { name: "a", exact: true, pressed: true }).waitFor();
    await page.getByRole("radio", { name: "Leaves at" }).check();
    for (const key of ["ArrowRight", "ArrowRight", "ArrowRight", "Enter"]) await canvas.press(key);
    await page.getByRole("button", { name: "c", exact: true, pressed: true }).waitFor();
    await page.getByLabel("stage", { exact: true }).fill("4");
    await page.getByLabel("memory", { exact: true }).fill("5");
    await page.getByLabel("Per mean hop").fill("2.5");
    await page.getByLabel("If unfinished").selectOption("forward");
    assert.deepEqual(await jobInEditor(page), {
      program: "mine.p4",
      topology: "net.json",
      traffic: [{ from: "a", to: "c" }],
      capacity: { stage: 4, memory: 5 },
      weights: { hops: 2.5 },
      unfinished: "forward",
    });
    await press(page, "Plan");
    await page.locator(".badge.optimal").waitFor();
  }));

test("a dropped file is taken", () =>
  site.visit("#/", async (page) => {
    await page.locator(".drop").evaluate((zone, text) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([text], "net.json"));
      zone.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    }, LINE);
    await page.getByText("3 switches, 2 links").waitFor();
    const { topologies } = await (await fetch(`${site.url}/v1/topologies`)).json();
    assert.deepEqual(topologies, []);
  }));

test("a generator is drawn, and its roles can be picked", () =>
  site.visit("#/", async (page) => {
    await page.getByRole("combobox", { name: "Network" }).fill("fat-tree:4");
    await page.keyboard.press("Enter");
    await page.getByText("20 switches, 32 links").waitFor();
    await page.getByRole("group", { name: "Enters at" }).getByText("edge").click();
    await page.getByRole("group", { name: "Leaves at" }).getByText("core").click();
    assert.deepEqual((await jobInEditor(page)).traffic, [{ from: "role:edge", to: "role:core" }]);
  }));

test("a folder with a job in it is taken whole", () =>
  site.visit("#/", async (page) => {
    await page.getByLabel("a folder").setInputFiles(join(ROOT, "examples/firewall"));
    await drawn(page);
    await press(page, "Plan");
    await page.locator(".badge.optimal").waitFor();
  }));

test("entries are known by their content, and one switch's by their name", () =>
  site.visit("#/", async (page) => {
    const runtime = '{"target": "bmv2", "table_entries": []}';
    await upload(page, {
      "rules.json": runtime,
      "s1-runtime.json": runtime,
      "7-commands.txt": "table_add t a",
    });
    await page.getByLabel("Switches of s1-runtime.json").fill("role:edge");
    await page.keyboard.press("Enter");
    assert.deepEqual(await jobInEditor(page), {
      entries: "rules.json",
      forwarding: { 7: "7-commands.txt", "role:edge": "s1-runtime.json" },
    });
  }));

test("a list of links is told from an inventory", () =>
  site.visit("#/", async (page) => {
    await upload(page, {
      "links.csv": 'Cabling\r\n"Device A";Port A;"Device B"\r\nx;1;y\r\n',
      "sites.csv": "switch,source of data,target date\nx,1,2\n",
    });
    await page.getByText("2 switches, 1 link").waitFor();
    assert.deepEqual(await jobInEditor(page), { topology: "links.csv", inventory: "sites.csv" });
  }));

test("the page does not choose among files that fit alike", () =>
  site.visit("#/", async (page) => {
    const unmarked = PROGRAM.replaceAll("@!", "");
    await upload(page, { "a.json": LINE, "b.json": LINE, "mine.p4": PROGRAM, "old.p4": unmarked });
    await page.getByText("Choose the topology in the list of files: a.json, b.json.").waitFor();
    assert.deepEqual(await jobInEditor(page), { program: "mine.p4" });
  }));

test("a user's program inherits no choice from an example, and only its own files are sent", () =>
  site.visit("#/", async (page) => {
    await press(page, "classifier");
    await drawn(page);
    await upload(page, {
      "mine.p4": `#include "lib/a.p4"\n${PROGRAM}`,
      "a.p4": '#define MORE "b.h"\n#include MORE',
      "b.h": "",
      "key.pem": "private",
    });
    await page.getByLabel("Use of mine.p4").waitFor();
    const [request] = await Promise.all([page.waitForRequest("**/v1/jobs?*"), press(page, "Plan")]);
    const { unfinished, files } = request.postDataJSON();
    assert.deepEqual([unfinished, Object.keys(files)], [undefined, ["a.p4", "b.h", "mine.p4"]]);
  }));

test("too many files are refused", () =>
  site.visit("#/", async (page) => {
    await page.locator(".drop").evaluate((zone) => {
      const dataTransfer = new DataTransfer();
      for (let count = 0; count <= 5000; count++) dataTransfer.items.add(new File([], `${count}`));
      zone.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    });
    await page.getByRole("alert").getByText("at most 5,000 files").waitFor();
  }));

test("closing an editor asks before it discards changes", () =>
  site.visit("#/", async (page) => {
    await press(page, "Edit as JSON");
    await page.getByRole("textbox", { name: "The job as JSON" }).fill('{"gap": 0}');
    await page.keyboard.press("Escape");
    await press(page, "Close");
    await press(page, "Apply");
    assert.equal((await jobInEditor(page)).gap, 0);
  }));

test("a binary model takes the program's place, and arrives unchanged", () =>
  site.visit("#/", async (page) => {
    const bytes = Buffer.from([8, 0, 255, 13, 10, 200]);
    await press(page, "classifier");
    await drawn(page);
    await upload(page, { "tree.onnx": bytes });
    await page.getByLabel("Use of tree.onnx").waitFor();
    await page.getByLabel("Base program").selectOption("builtin:l2");
    await page.getByLabel("Verify").check();
    await page.getByLabel("Bits per feature").fill("8");
    const [request] = await Promise.all([page.waitForRequest("**/v1/jobs?*"), press(page, "Plan")]);
    const { program, model, entries, base, verify, files } = request.postDataJSON();
    assert.deepEqual(
      [program, model, entries, base, verify, files],
      [
        undefined,
        { file: "tree.onnx", bits: 8 },
        undefined,
        "builtin:l2",
        true,
        { "tree.onnx": { base64: bytes.toString("base64") } },
      ],
    );
  }));

test("the JSON editor reaches every key, and its mistakes are named", () =>
  site.visit("#/", async (page) => {
    await press(page, "classifier");
    await drawn(page);
    const job = await jobInEditor(page);
    await press(page, "Edit as JSON");
    const editor = page.getByRole("textbox", { name: "The job as JSON" });
    await editor.fill("{");
    await press(page, "Apply");
    await page.getByRole("dialog").getByText("The job is not JSON").waitFor();
    await editor.fill(JSON.stringify({ ...job, gapp: 0.5 }));
    await press(page, "Apply");
    await press(page, "Plan");
    await page.getByRole("alert").getByText('did you mean "gap"').waitFor();
    assert.equal(await page.locator(".at-fault mark").innerText(), '"gapp"');
  }));

test("an error in a program points at its line, and a copy can be mended", () =>
  site.visit("#/", async (page) => {
    await press(page, "classifier");
    await press(page, "classifier.p4");
    const editor = page.getByRole("textbox", { name: "classifier.p4" });
    await editor.fill(PROGRAM.replace("route.apply()", "rout.apply()"));
    await press(page, "Apply");
    await press(page, "Plan");
    const line = PROGRAM.slice(0, PROGRAM.indexOf("route.apply()")).split("\n").length;
    const marked = page.locator(`.at-fault[data-line="${line}"] mark`);
    assert.equal(await marked.innerText(), "rout");
    await press(page, "Edit a copy");
    await press(page, "classifier.p4");
    await editor.fill((await editor.inputValue()).replace("rout.apply()", "route.apply()"));
    await press(page, "Apply");
    await press(page, "Plan");
    await page.locator(".badge.optimal").waitFor();
  }));

test("a topology that cannot be read says why", () =>
  site.visit("#/", async (page) => {
    await upload(page, { "net.json": LINE.replace('"target":"c"', '"target":"d"') });
    assert.match(await page.getByRole("alert").innerText(), /net\.json:1:\d+/);
    await region(page, "Network").getByText("cannot be drawn").waitFor();
  }));

test("a server's token is asked for once", async () => {
  const token = "a-token-that-is-long-enough";
  const server = await startServer(token);
  await site
    .visit(`${server.url}/#/jobs`, async (page) => {
      await page.getByLabel("Token").fill(token);
      await press(page, "Sign in");
      await page.getByText("There are no jobs here.").waitFor();
      await page.getByRole("link", { name: "New job" }).click();
      await press(page, "firewall");
      await drawn(page);
    })
    .finally(server.stop);
});

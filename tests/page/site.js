// A server with an empty store, and a Chromium to visit it with.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

/** @import { BrowserContextOptions, Page } from "playwright-core" */

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const P4SPAN = process.env.P4SPAN ?? join(ROOT, "build/p4span");
const SKIPPED = 77;
const PATIENCE_MILLISECONDS = 60000;
const FLAGS = ["--disable-gpu", "--disable-quic"];

async function launchChromium() {
  const candidates = (process.env.PATH ?? "").split(":").map((folder) => join(folder, "chromium"));
  const executablePath = process.env.CHROMIUM ?? candidates.find((path) => existsSync(path));
  if (!executablePath || !existsSync(join(ROOT, "node_modules/playwright-core"))) {
    console.log("This needs Chromium and 'npm ci', which './dev test' sees to.");
    process.exit(SKIPPED);
  }
  const { chromium } = await import("playwright-core");
  return chromium.launch({ executablePath, args: FLAGS });
}

/** @param {string} [token] */
export async function startServer(token) {
  const data = mkdtempSync(join(tmpdir(), "p4span-page-"));
  const server = spawn(P4SPAN, ["serve", "--listen", "127.0.0.1:0", "--data", data], {
    stdio: ["ignore", "pipe", "ignore"],
    env: { ...process.env, P4SPAN_TOKEN: token },
  });
  const exited = once(server, "exit");
  process.on("exit", () => server.kill("SIGKILL"));
  const [line] = await Promise.race([once(createInterface(server.stdout), "line"), exited]);
  const url = /http:\/\/[\d.:]+/.exec(line)?.[0];
  assert(url, `the server did not start: ${line}`);
  async function stop() {
    server.kill("SIGKILL");
    await exited;
    rmSync(data, { recursive: true });
  }
  return { url, stop };
}

export async function openSite() {
  const browser = await launchChromium();
  const { url, stop } = await startServer();

  /**
   * Fails if the page throws, breaks its security policy or asks another site for anything.
   * @param {string} address A fragment of this site's, or a whole address.
   * @param {(page: Page) => Promise<unknown>} act
   * @param {BrowserContextOptions} [options]
   */
  async function visit(address, act, options) {
    const target = new URL(address, url);
    const page = await browser.newPage({ viewport: { width: 1400, height: 900 }, ...options });
    page.setDefaultTimeout(PATIENCE_MILLISECONDS);
    /** @type {string[]} */
    const faults = [];
    page.on("pageerror", (error) => faults.push(String(error.stack)));
    page.on("console", (message) => {
      if (message.text().includes("Content Security Policy")) faults.push(message.text());
    });
    page.on("request", (request) => {
      if (new URL(request.url()).origin !== target.origin) faults.push(request.url());
    });
    try {
      await page.goto(target.href);
      await act(page);
    } finally {
      await page.close();
      assert.deepEqual(faults, []);
    }
  }

  /** Returns the fragment of the job's page. @param {Job} job @param {number} [seconds] To wait. */
  async function submit(job, seconds = 60) {
    const reply = await fetch(`${url}/v1/jobs?wait=${seconds}`, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(job),
    });
    const state = await reply.json();
    assert(reply.ok, state.detail);
    return `#/jobs/${state.id}`;
  }

  return { url, visit, submit, close: () => Promise.all([browser.close(), stop()]) };
}

/** @param {Page} page */
export const drawn = (page) => page.locator(".network.drawn").waitFor();

/** @param {Page} page @param {string} name */
export const press = (page, name) => page.getByRole("button", { name, exact: true }).click();

/** @param {Page} page @param {string} name */
export const region = (page, name) => page.getByRole("region", { name, exact: true });

/** The paper's random forest, on its ISP network of 1,008 switches. @type {Job} */
export const ISP_JOB = {
  segments: [
    { id: 0, needs: { stage: 3, memory: 3 } },
    { id: 1, after: [0], needs: { stage: 2, memory: 2 } },
    { id: 2, after: [0, 1], needs: { stage: 1, memory: 1 } },
  ],
  topology: "isp:1",
  capacity: { stage: 5, memory: 5 },
  traffic: [{ from: "role:edge", to: "role:core" }],
};

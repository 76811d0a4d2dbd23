// The service's REST API. Paths are relative, so the page also works behind a proxy's prefix.
import { html } from "./dom.js";
import { field, hint, openDialog } from "./widgets.js";

const TOKEN_KEY = "p4span-token";

/** An error that has the form of the service's: a message, and perhaps a place and notes. */
class ProblemError extends Error {
  /** @param {Problem} problem */
  constructor(problem) {
    super(problem.detail);
    this.problem = problem;
  }
}

/** @param {unknown} error @returns {Problem} */
export function problemOf(error) {
  if (error instanceof ProblemError) return error.problem;
  return { detail: error instanceof Error ? error.message : String(error) };
}

/** The open question for a token, which all refused requests wait for.
 * @type {Promise<boolean> | undefined} */
let question;

/** @returns {Promise<boolean>} Whether the user gave one. */
function askForToken() {
  const input = html("input", { type: "password", required: true, pattern: "[ -~]+" });
  const form = html(
    "form",
    { method: "dialog", class: "stack" },
    hint(
      sessionStorage.getItem(TOKEN_KEY)
        ? "The server refused that token."
        : "This server needs its access token. The page keeps it until you close this tab.",
    ),
    field("Token", input),
    html("button", { class: "primary", value: "given" }, "Sign in"),
  );
  const dialog = openDialog("Sign in", form);
  input.focus();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      const isGiven = dialog.returnValue === "given";
      if (isGiven) sessionStorage.setItem(TOKEN_KEY, input.value.trim());
      question = undefined;
      resolve(isGiven);
    });
  });
}

/** @param {string} path @param {RequestInit} [options] @returns {Promise<Response>} */
export async function request(path, options = {}) {
  const token = sessionStorage.getItem(TOKEN_KEY);
  const headers = { ...options.headers, ...(token && { Authorization: `Bearer ${token}` }) };
  const reply = await fetch(path, { ...options, headers }).catch((error) => {
    throw options.signal?.aborted ? error : new Error("The server cannot be reached.");
  });
  if (reply.ok) return reply;
  if (reply.status === 401 && (await (question ??= askForToken()))) return request(path, options);
  const fallback = { detail: `The server answered with status ${reply.status}.` };
  throw new ProblemError(await reply.json().catch(() => fallback));
}

/** @param {string} path @param {RequestInit} [options] */
export const requestJson = async (path, options) => (await request(path, options)).json();

/** @param {string} path @param {RequestInit} [options] */
export const requestText = async (path, options) => (await request(path, options)).text();

/** @param {string} name A relative file name. */
export const encodePath = (name) => name.split("/").map(encodeURIComponent).join("/");

/** @param {string} id @param {string} [rest] */
export const jobPath = (id, rest = "") => `v1/jobs/${encodeURIComponent(id)}${rest}`;

/** @param {string} path @param {string} body @param {AbortSignal} [signal] */
export const postJson = (path, body, signal) =>
  requestJson(path, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body,
    signal,
  });

/** @param {string} text @param {JobState["kind"]} [kind] @returns {Promise<JobState>} */
export const submitJob = (text, kind = "plan") => postJson(`v1/jobs?kind=${kind}`, text);

/** @param {string} id @returns {Promise<NodeLink>} */
export const storedTopology = (id) => requestJson(`v1/topologies/${encodeURIComponent(id)}`);

/**
 * Has the server read a topology, so that the page needs no reader of its own.
 * @param {BodyInit} body A file, or a generator.
 * @param {string | undefined} name The file's name.
 * @param {AbortSignal} signal
 * @returns {Promise<NodeLink>}
 */
export function readTopology(body, name, signal) {
  const query = new URLSearchParams({ preview: "true", ...(name !== undefined && { name }) });
  return requestJson(`v1/topologies?${query}`, { method: "POST", body, signal });
}

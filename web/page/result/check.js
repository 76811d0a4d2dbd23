// Asks whether the plan holds with links or switches down, and draws what is exposed.
import { jobPath, postJson, problemOf } from "../api.js";
import { openDraft } from "../compose/draft.js";
import { fill, html } from "../dom.js";
import { beside, endsOf, NetworkView } from "../network/view.js";
import { problemView } from "../problem.js";
import { button, card, counted, field, hint, number, row, table } from "../widgets.js";

/** @import { Network } from "../network/model.js" */
/** @import { Result } from "./view.js" */

const MOST_ROWS = 50;
const MOST_PAIRS = 8;
/** @type {[PairFault, string][]} */
const FAULTS = [
  ["exposed", "exposed, with segments unfinished"],
  ["late", "finished too late"],
  ["split_state", "split between copies of per-pair state"],
  ["unrouted", "left without a route"],
];

/** @param {Findings} findings */
const exposedCount = (findings) =>
  findings.exposed_count + findings.late_count + findings.split_state_count;

/** @param {Network} network @param {Findings} findings */
const pairLists = (network, findings) =>
  FAULTS.filter(([key]) => findings[key].length).map(([key, phrase]) => [
    html("p", {}, `${counted(findings[`${key}_count`], "pair")} ${phrase}:`),
    html(
      "ul",
      { class: "paths", "aria-label": phrase },
      findings[key]
        .slice(0, MOST_PAIRS)
        .map(({ from, to, path, program }) =>
          html("li", {}, network.spell(path ?? [from, to]), program && ` (${program})`),
        ),
    ),
  ]);

/** The job, replanned from this one on a network without what is down.
 * @param {Result} result @param {Check["down"]} down @returns {Job} */
function replanned({ id, placement, topology }, { links, switches }) {
  /** @type {Job} */
  const job = { ...placement.job, previous: id };
  if (!links.length && !switches.length) return job;
  const keyOf = (/** @type {NodeLink["links"][number]} */ { source, target, source_port }) =>
    JSON.stringify([source, target, source_port]);
  const failed = new Set(links.map(keyOf));
  // The topology has these settings in it by now. What the job's capacity gave must stay the job's,
  // or changing that in the form would do nothing.
  delete job.switches;
  delete job.inventory;
  const own = (/** @type {Amounts} */ capacity) =>
    Object.entries(capacity)
      .map(([name, amount]) => [name, amount && placement.network.gross(name, amount)])
      .filter(([name, amount]) => job.capacity?.[name] !== amount);
  return {
    ...job,
    topology: {
      ...topology,
      nodes: topology.nodes.map(({ capacity = {}, ...node }) => ({
        ...node,
        ...(own(capacity).length > 0 && { capacity: Object.fromEntries(own(capacity)) }),
        ...(switches.includes(String(node.id)) && { down: true }),
      })),
      links: topology.links.map((link) =>
        failed.has(keyOf(link)) ? { ...link, down: true } : link,
      ),
    },
  };
}

/** @param {Result} result @param {Check} check @returns {import("../network/view.js").Scene} */
function sceneOf({ placement }, check) {
  const { network, ends } = placement;
  const atFault = new Set(check.flaws.map((flaw) => flaw.switch));
  const pairs = [...check.late, ...check.split_state].slice(0, MOST_PAIRS);
  for (const { from, to } of pairs) atFault.add(from).add(to);
  return {
    paths: check.exposed.slice(0, MOST_PAIRS).map(({ path = [] }) => network.named(path)),
    pathClass: "at-fault",
    downLinks: [
      ...check.down.links.map(({ source, target }) => network.named([source, target])),
      ...network
        .named(check.down.switches)
        .flatMap((node) => [...node.neighbours.keys()].map((peer) => [node, peer])),
    ].slice(0, MOST_ROWS),
    lookOf: (node) => ({
      caption: check.down.switches.includes(node.id) ? "down" : placement.caption(node),
      classes: [...endsOf(ends, node), atFault.has(node.id) ? "at-fault" : ""].join(" "),
    }),
    describe: (node) => placement.caption(node) || "no segment",
  };
}

/** @param {Network} network @param {NonNullable<Check["failures"]>} failures
 * @param {(name: string) => void} show */
function failureTable(network, { links, switches, exposing, effect_count, effects }, show) {
  const worstFirst = [...effects].sort(
    (a, b) =>
      Number(b.meets_router ?? 0) - Number(a.meets_router ?? 0) ||
      exposedCount(b) - exposedCount(a) ||
      b.unrouted_count - a.unrouted_count,
  );
  const rows = worstFirst.slice(0, MOST_ROWS).map(({ link, switch: id = "", ...findings }) => [
    button(
      network
        .named(link ? [link.source, link.target] : [id])
        .map(({ name }) => name)
        .join(" – "),
      () => show(link ? `${link.source}:${link.target}#${link.source_port}` : id),
      { class: "link" },
    ),
    findings.meets_router ? "those sent to a router" : number(exposedCount(findings)),
    number(findings.unrouted_count),
  ]);
  const tried = `${counted(links, "link")} and ${counted(switches, "switch", "switches")}`;
  return [
    html(
      "p",
      { role: "status" },
      `Of ${tried}, ${counted(exposing, "failure")} would expose pairs.`,
    ),
    rows.length > 0 &&
      html(
        "div",
        { class: "survey" },
        table(["If this fails", "Pairs exposed", "Pairs without a route"], rows),
      ),
    effect_count > rows.length && hint(`and ${number(effect_count - rows.length)} more`),
  ];
}

/** @param {Result} result @param {Check} check */
const verdictView = (result, check) => [
  html("p", { class: "reason", role: "status" }, `The plan is ${check.valid ? "" : "not "}valid.`),
  check.flaws.slice(0, MOST_PAIRS).map(({ detail }) => html("p", {}, detail)),
  pairLists(result.placement.network, check),
  !check.valid &&
    button("Replan for this", () => openDraft(replanned(result, check.down)), { class: "primary" }),
];

/** @type {import("./view.js").Panel} */
export function checkCard(result) {
  const { network } = result.placement;
  const input = html("input", { placeholder: "a:b, c", spellcheck: "false", class: "long" });
  const [trouble, survey, verdict, stage] = [0, 1, 2, 3].map(() => html("div", { class: "stack" }));
  /** @type {NetworkView | undefined} */
  let view;
  let asking = new AbortController();
  result.signal.addEventListener("abort", () => asking.abort());

  /** @param {Check} check */
  function draw(check) {
    if (!view) {
      view = new NetworkView(network, ([node]) => view?.setCurrent(node), result.signal);
      fill(stage, beside("Exposure", view, { "at-fault": "exposed", down: "down" }, verdict));
    }
    view.show(sceneOf(result, check));
    fill(verdict, card("Verdict", verdictView(result, check)));
  }

  /** @param {string[]} down @param {boolean} failures */
  async function ask(down, failures) {
    asking.abort();
    const { signal } = (asking = new AbortController());
    const stop = button("Stop", () => (asking.abort(), fill(trouble)), { class: "link" });
    fill(trouble, row(html("progress", { "aria-label": "Checking" }), stop));
    try {
      /** @type {Check} */
      const check = await postJson(
        jobPath(result.id, "/check"),
        JSON.stringify({ down, failures }),
        signal,
      );
      fill(trouble);
      if (down.join() === named().join()) fill(survey);
      if (check.failures) {
        fill(
          survey,
          failureTable(network, check.failures, (name) => ask([...down, name], false)),
        );
      }
      if (!check.failures || !check.valid || view) draw(check);
      if (!check.failures) stage.scrollIntoView({ block: "nearest" });
    } catch (error) {
      if (!signal.aborted) fill(trouble, problemView(problemOf(error)));
    }
  }

  const named = () => input.value.split(",").flatMap((name) => name.trim() || []);
  const form = html(
    "form",
    { onsubmit: (event) => event.preventDefault() },
    row(
      field("Down now: links as A:B, and switches", input),
      html("button", { onclick: () => ask(named(), false) }, "Check"),
      button("Try every failure", () => ask(named(), true)),
    ),
  );
  return card("Failures", form, trouble, survey, stage);
}

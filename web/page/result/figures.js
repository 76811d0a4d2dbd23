// A plan's numbers, and what else it has to say.
import { html } from "../dom.js";
import { sum } from "../network/model.js";
import { bar, card, counted, hint, number, shortList, table } from "../widgets.js";

/** @import { Panel } from "./view.js" */

const MOST_PAIRS = 8;

/** @type {Panel} */
export function figures({ placement: { plan, network } }) {
  const { metrics, cost = 0, lower_bound = 0, fabric_mtu } = plan;
  const items = [
    [
      number(cost),
      (lower_bound < cost
        ? `cost; none is below ${number(lower_bound)}`
        : "cost, the least possible") + (plan.replan ? " with so few changes" : ""),
    ],
    [
      `${number(metrics.switches_used)} of ${number(network.switches.length)}`,
      "switches hold segments",
    ],
    [number(metrics.copies), `copies of ${counted(plan.segments.length, "segment")}`],
    [number(metrics.mean_hops), "hops to finish, on average"],
    [number(metrics.paths), metrics.paths === 1 ? "path covered" : "paths covered"],
    fabric_mtu ? [`${metrics.header_bytes} bytes`, `of header; fabric MTU ${fabric_mtu}`] : [],
  ];
  return html(
    "ul",
    { class: "figures" },
    items.map(([value, label]) => value && html("li", {}, html("b", {}, value), label)),
  );
}

/** @type {Panel} */
export function hopsCard({ placement: { plan } }) {
  const counts = plan.hop_distribution ?? [];
  const rows = counts.map((count, index) => [
    `hop ${index + 1}`,
    bar([{ share: count / Math.max(...counts) }]),
    number(count),
    `${number(Math.round((1000 * count) / sum(counts)) / 10)}%`,
  ]);
  return card(
    "Hops to finish",
    hint("Where on their way the paths finish the program."),
    html("div", { class: "histogram" }, table(["Switch", "", "Paths", "Share"], rows)),
  );
}

/** @param {import("../network/model.js").Network} network
 * @param {Pair[]} pairs @param {number} count @param {string} what */
function pairsRemark(network, pairs, count, what) {
  const names = pairs.map(({ from, to }) => network.spell([from, to]));
  return count > 0 && `${counted(count, "pair")} ${what}: ${shortList(names, MOST_PAIRS, count)}.`;
}

/** @type {Panel} */
export function remarks({ placement: { plan, network } }) {
  const fate = plan.unfinished ? `, and the switches ${plan.unfinished} their packets` : "";
  const sentences = [
    ...(plan.notes ?? []),
    pairsRemark(network, plan.unrouted, plan.unrouted_count, "of the traffic had no route"),
    pairsRemark(
      network,
      plan.exposed ?? [],
      plan.exposed_count ?? 0,
      `outside the traffic would leave the program unfinished${fate}`,
    ),
  ].filter(Boolean);
  return [
    plan.verification &&
      card("Verification", html("p", { class: "reason" }, plan.verification.summary)),
    sentences.length > 0 &&
      card(
        "Notes",
        sentences.map((sentence) => html("p", {}, sentence)),
      ),
  ];
}

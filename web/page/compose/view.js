// The form for a new job, beside a drawing of its network.
import { problemOf, submitJob } from "../api.js";
import { fill, html } from "../dom.js";
import { Network } from "../network/model.js";
import { endsOf, legend, NetworkView } from "../network/view.js";
import { jobTexts, problemView } from "../problem.js";
import { amountList, button, hint, redraw, row } from "../widgets.js";
import { draft, fetchTopology, jobText, listExamples, topologySource } from "./draft.js";
import { editJob } from "./editor.js";
import { filesCard } from "./files.js";
import { droppedUploads, takeUploads } from "./intake.js";
import { programsCard } from "./programs.js";
import { capacityCard, modelCard, optionsCard, previousCard, weightsCard } from "./settings.js";
import { togglePicked, trafficCard } from "./traffic.js";

/** @import { Upload } from "./intake.js" */

const MOST_DOUBTS = 8;

/** @type {((form: Form) => HTMLElement | false)[]} */
const CARDS = [
  previousCard,
  filesCard,
  programsCard,
  modelCard,
  trafficCard,
  capacityCard,
  weightsCard,
  optionsCard,
];

export class Form {
  /** @type {Network | undefined} */
  network;
  /** @type {NetworkView | undefined} */
  #view;
  /** @type {ReturnType<typeof topologySource>} */
  #source;
  #leavingNetwork = new AbortController();
  #isSubmitting = false;
  #trouble = html("div", { class: "stack" });
  #stage = html("section", { class: "stage", "aria-label": "Network" });
  #cards = html("div", { class: "form" });

  /** @param {Record<string, string[]>} examples @param {AbortSignal} signal */
  constructor(examples, signal) {
    this.examples = examples;
    const preview = html("div", { class: "preview" }, this.#trouble, this.#stage);
    this.element = html("div", { class: "composer" }, this.#cards, preview);
    this.#showEmpty();
    signal.addEventListener("abort", () => this.#leavingNetwork.abort());
    addEventListener("dragover", (event) => event.preventDefault(), { signal });
    addEventListener("drop", (event) => this.#drop(event), { signal });
  }

  /** Takes a step that changes the draft, and brings the page up to date. @param {() => unknown} [step] */
  async change(step) {
    fill(this.#trouble);
    try {
      await step?.();
      // A control that was left by a click or by Tab must still be there when that arrives.
      await pointerRest();
      this.#draw();
      await this.#loadNetwork();
    } catch (error) {
      this.#complain(error);
    }
  }

  /** @param {Upload[] | Promise<Upload[]>} uploads */
  take(uploads) {
    return this.change(async () => {
      const doubts = await takeUploads(await uploads);
      const [detail, ...rest] = doubts.slice(0, MOST_DOUBTS);
      const notes = rest.map((each) => ({ detail: each }));
      if (detail) fill(this.#trouble, problemView({ detail, notes }, undefined, "warning"));
    });
  }

  /** @param {unknown} error */
  #complain(error) {
    fill(this.#trouble, problemView(problemOf(error), jobTexts(draft.job.files, jobText())));
    this.#trouble.scrollIntoView({ block: "nearest" });
  }

  /** @param {DragEvent} event */
  #drop(event) {
    const transfer = event.dataTransfer;
    if (!transfer?.types.includes("Files")) return;
    event.preventDefault();
    this.take(droppedUploads(transfer));
  }

  #showEmpty(text = "Choose an example, drop a topology or name a generator.") {
    fill(this.#stage, html("div", { class: "empty" }, hint(text)));
  }

  #draw() {
    const actions = row(
      button("Plan", () => this.#submit("plan"), { class: "primary wide", "data-key": "plan" }),
      button("Trade-offs", () => this.#submit("pareto"), {
        "data-key": "pareto",
        title: "Plans that trade resources against hops",
      }),
      button("Edit as JSON", () => editJob(this), { "data-key": "json" }),
    );
    redraw(
      this.#cards,
      CARDS.map((draw) => draw(this)),
      actions,
    );
    if (!this.network) return;
    const ends = this.network.ends(draft.job);
    this.#view?.show({
      lookOf: (node) => ({ classes: ["filled", ...endsOf(ends, node)].join(" ") }),
      describe: (node) =>
        [...endsOf(ends, node), amountList(node.capacity)].filter(Boolean).join(" · "),
    });
  }

  async #loadNetwork() {
    const source = topologySource();
    if (source?.body === this.#source?.body && source?.name === this.#source?.name) return;
    this.#source = source;
    this.#leavingNetwork.abort();
    const { signal } = (this.#leavingNetwork = new AbortController());
    this.network = this.#view = undefined;
    const isController = source && !source.name && /^\S+:\/\/\S+$/.test(String(source.body));
    this.#showEmpty(
      isController
        ? "The controller is asked when the job runs."
        : source && "Reading the network…",
    );
    try {
      const topology = source && !isController && (await fetchTopology(source, signal));
      if (topology && !signal.aborted) this.#showNetwork(new Network(topology), signal);
    } catch (error) {
      if (signal.aborted) return;
      this.#showEmpty("This network cannot be drawn.");
      this.#complain(error);
    }
    await pointerRest();
    this.#draw();
  }

  /** @param {Network} network @param {AbortSignal} signal */
  #showNetwork(network, signal) {
    this.network = network;
    this.#view = new NetworkView(
      network,
      (picked) => this.change(() => togglePicked(network, picked)),
      signal,
    );
    fill(this.#stage, legend(), this.#view.element);
  }

  /** @param {JobState["kind"]} kind */
  async #submit(kind) {
    // What a number field cannot read would otherwise be left out of the job without a word.
    const inputs = [...this.#cards.querySelectorAll("input")];
    if (this.#isSubmitting || !inputs.every((input) => input.reportValidity())) return;
    this.#isSubmitting = true;
    try {
      location.hash = `#/jobs/${(await submitJob(jobText(), kind)).id}`;
    } catch (error) {
      this.#complain(error);
    }
    this.#isSubmitting = false;
  }
}

/** Resolves once no button of the pointer is down, and the events of its release are over. */
async function pointerRest() {
  const tick = () => new Promise((resolve) => setTimeout(resolve, 10));
  do await tick();
  while (document.querySelector(".form :active"));
}

/** @param {HTMLElement} main @param {AbortSignal} signal */
export async function showComposer(main, signal) {
  document.title = "New job · p4span";
  const examples = await listExamples();
  signal.throwIfAborted();
  const form = new Form(examples, signal);
  fill(main, html("h1", { class: "unseen" }, "New job"), form.element);
  await form.change();
}

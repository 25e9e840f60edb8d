// The form of a job on one dataset.

import { titleOf } from "../jobs/naming.js";
import { amend, go } from "../kit/address.js";
import { call, jobPath, openApi } from "../kit/api.js";
import { choice, number, text } from "../kit/controls.js";
import { actions, afterTyping, fill, grid, h, latestOnly } from "../kit/dom.js";
import { Form, drafts } from "../kit/form.js";
import { moment, words } from "../kit/format.js";
import { valueLabel } from "../kit/labels.js";
import { action, alertBox, report } from "../kit/messages.js";
import { Columns } from "./columns.js";
import { classChoice, eventChoice } from "./levels.js";
import { preview } from "./preview.js";
import { toJob, toValues } from "./request.js";
import { methodsIn, settings } from "./settings.js";

export const KINDS = [
  ["selection", "Find related variables"],
  ["panel", "Build a predictive panel"],
  ["stability", "Find and check stability"],
  ["tuning", "Tune the forest"],
  ["prediction", "Predict with a panel"],
];
const TASKS = [[undefined, "Decide from its values"], ...["classification", "regression", "survival"].map((task) => [task, valueLabel(task)])];

/** The newest panels, and the `wanted` one however old it is. */
async function panelChoice(wanted, signal) {
  const { items } = await call("v1/jobs", { query: { kind: "panel", status: "succeeded", limit: 50 }, signal });
  if (wanted && !items.some(({ id }) => id === wanted)) items.push(...(await call(jobPath(wanted), { signal }).then((job) => [job], () => [])));
  const label = (job) => [titleOf(job), job.dataset_name, job.reference, moment(job.created_at)].filter(Boolean).join(" · ");
  return choice([[undefined, items.length ? "Choose a panel…" : "No panel has been built yet"], ...items.map((job) => [job.id, label(job)])]);
}

async function earlierJob(id, signal) {
  const [request, { reference }] = await Promise.all([call(`${jobPath(id)}/request`, { signal }), call(jobPath(id), { signal })]);
  return { ...request, reference };
}

/** The start of the job is `from` an earlier one, or a prediction with `panel`, or else the likely outcome. */
export async function analysisForm(dataset, { from, panel }, signal) {
  const [{ components: { schemas } }, columns, earlier] = await Promise.all([openApi(), Columns.of(dataset, signal), from && earlierJob(from, signal)]);
  const schemaOf = (kind = "selection") => schemas[`${words(kind)}Job`];
  const [classes, event, methods] = [classChoice(), eventChoice(), methodsIn(schemas)];
  const question = [
    ["kind", choice(KINDS.filter(([kind]) => schemaOf(kind)))],
    ["panel_job_id", await panelChoice(panel ?? earlier?.panel_job_id, signal)],
    ["outcome", columns.picker({ empty: "Choose a column…" }), "What you want to explain. For survival, the follow-up time."],
    ["task", choice(TASKS)],
    ["outcome.event", columns.picker({ empty: "Choose a column…" })],
    ["outcome.event_value", event],
    ["size", number("10"), "The most variables that it may have, or `auto`."],
    ["model", choice([[undefined, "Automatic"], ["linear", "A linear score"], ["forest", "A forest"]])],
  ];
  const sections = settings(columns, schemas);
  const places = [...question, ...Object.values(sections).flat()].map(([place]) => place).concat("classes", "reference")
    .filter((place) => earlier?.kind !== "prediction" || !place.startsWith("outcome"));
  const usual = panel ? { kind: "prediction", panel_job_id: panel } : { outcome: columns.likely.length === 1 ? columns.likely[0] : undefined };
  const name = ["analysis", dataset.id, from, panel].filter(Boolean).join(" ");
  const form = new Form(name, { "method.name": [...methods.keys()][0], ...toValues(earlier ?? usual, places) });
  const [box, checked, nextSignal] = [alertBox(), h("div", { role: "status" }), latestOnly(signal)];
  const remedies = (remedy) => form.remedy(remedy);
  let levels = [];

  function applies(place) {
    const { kind, task, "method.name": method } = form.values;
    const { properties, required } = schemaOf(kind);
    const areAmounts = levels.length > 2 && levels.every((level) => Number.isFinite(Number(level.name)));
    if (place === "more") return true;
    if (!(place.split(".")[0] in properties)) return false;
    if (place === "hidden_factors") return kind !== "panel";
    if (place.startsWith("outcome")) return required.includes("outcome") && (place === "outcome" || task === "survival");
    if (place === "classes") return Boolean(form.values.classes ?? levels.length) && (task ? task === "classification" : form.values.classes || !areAmounts);
    return place !== "method.alpha" || "alpha" in methods.get(method).properties;
  }

  function read() {
    const lacking = ["outcome", "outcome.event", "panel_job_id"].find((place) => applies(place) && !form.values[place]);
    if (lacking) throw Object.assign(new Error(`Choose the ${{ outcome: "outcome", "outcome.event": "event column", panel_job_id: "panel" }[lacking]} first.`), { unfinished: true });
    return { dataset_id: dataset.id, ...toJob(form.entries) };
  }

  const check = afterTyping(async () => {
    try {
      const job = read();
      const answer = await call("v1/jobs/check", { method: "POST", body: job, signal: nextSignal() });
      classes.inferred(answer.spec.classes?.[0]);
      fill(checked, preview(job, answer));
    } catch (error) {
      if (error.name === "AbortError") return;
      fill(checked, error.unfinished && h("p", { class: "aside" }, error.message));
      if (!error.unfinished) report(box, error, remedies);
    }
    checked.ariaBusy = null;
  });

  async function start() {
    const { id } = await call("v1/jobs", { method: "POST", body: read() });
    if (from) drafts.delete(name); // The changes now belong to the new job, and so does Back.
    if (signal.aborted) return;
    if (from) amend({ from: id });
    go({ job: id });
  }

  function refresh() {
    form.showOnly(applies);
    nextSignal();
    fill(box);
    checked.ariaBusy = "true";
    check();
  }

  async function offerLevels() {
    const named = () => [form.values.outcome, form.values["outcome.event"]];
    const asked = named();
    const found = await Promise.all(asked.map((column) => (column ? columns.levels(column) : [])));
    if (asked.some((column, at) => column !== named()[at])) return;
    classes.offer((levels = found[0]));
    event.offer(found[1]);
    refresh();
  }

  form.onChange((place) => {
    const dependent = { outcome: "classes", "outcome.event": "outcome.event_value" }[place];
    if (dependent) (form.set(dependent, undefined), offerLevels());
    if (place !== "reference") refresh();
  });

  const fields = (entries) => grid(entries.map((entry) => form.add(...entry)));
  const isSet = ([place]) => place !== "method.name" && form.values[place] != null;
  const section = ([title, entries], at) =>
    h("details", { open: !at || entries.some(isSet), class: "settings" }, h("summary", {}, title), fields(entries));
  const element = h("form", { class: "card", onsubmit: action(box, start, remedies) },
    h("h2", {}, from ? "Run again with changes" : "What do you want to know?"),
    fields(question),
    form.add("classes", classes),
    Object.entries(sections).map(section),
    h("div", { class: "before" }, h("h3", {}, "Before you start"), checked, box),
    fields([["reference", text("Optional"), "A label to find the job by."]]),
    actions(h("button", { class: "primary" }, "Start")));
  refresh();
  offerLevels();
  return element;
}

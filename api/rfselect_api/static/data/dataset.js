// One dataset: what was understood, a new job, and its earlier ones.

import { analysisForm } from "../analysis/form.js";
import { jobList } from "../jobs/list.js";
import { go, redraw } from "../kit/address.js";
import { call, datasetPath } from "../kit/api.js";
import { card, h } from "../kit/dom.js";
import { moment } from "../kit/format.js";
import { alertBox, report } from "../kit/messages.js";
import { housekeeping, nameOf } from "./library.js";
import { untilRead } from "./transfer.js";
import { understood } from "./understood.js";

function unread(dataset, signal) {
  if (dataset.error) return report(alertBox(), new Error(`This file could not be read. ${dataset.error.detail}`));
  const text = h("span", {}, "Reading…");
  untilRead(dataset.id, signal, (trouble) => (text.textContent = trouble ?? "Reading…")).catch(() => {}).then(() => signal.aborted || redraw());
  return h("div", { class: "card status", role: "status" }, text, h("progress", { "aria-label": "Reading" }));
}

/** `from` is a job whose settings to start from, and `panel` one to predict with. */
export async function datasetView({ dataset: id, from, panel }, signal) {
  const dataset = await call(datasetPath(id), { signal });
  const jobs = jobList({ fixed: { dataset_id: id }, limit: 10, none: () => h("p", {}, "None yet."), signal });
  const [form] = dataset.status === "ready" ? await Promise.all([analysisForm(dataset, { from, panel }, signal), jobs.load()]) : [];
  const hasJobs = () => jobs.element.querySelector("table") && "all its jobs";
  if (form) jobs.keepFresh();
  return [
    h("h1", {}, nameOf(dataset)),
    h("p", { class: "byline" }, h("span", {}, `Uploaded by ${dataset.user}, ${moment(dataset.created_at)}`), " ",
      housekeeping(dataset, hasJobs, { renamed: redraw, removed: () => go({ datasets: "all" }) })),
    form ? [from ? [form, understood(dataset, panel, signal)] : [understood(dataset, panel, signal), form], card("Jobs on these data", jobs.element)] : unread(dataset, signal),
  ];
}

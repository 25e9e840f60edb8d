// One job: its progress, and then its result.

import { KINDS } from "../analysis/form.js";
import { go, link } from "../kit/address.js";
import { call, fetchFile, jobPath, send, watch } from "../kit/api.js";
import { actions, anchor, button, fill, h } from "../kit/dom.js";
import { duration, moment } from "../kit/format.js";
import { inPageWords } from "../kit/labels.js";
import { action, alertBox, ask, report, warnings } from "../kit/messages.js";
import { compareTab } from "./compare.js";
import { REPORT, download, downloadsTab, hasVariables, tablesOf } from "./downloads.js";
import { fileName, settingsOf, titleOf } from "./naming.js";
import { variablesTab } from "./variables.js";

// Each is given the job, the address, a box for errors and the view's signal.
const TABS = [
  { name: "report", label: "Report", draw: reportTab },
  { name: "variables", label: "Variables", draw: variablesTab, applies: hasVariables },
  { name: "compare", label: "Compare", draw: compareTab, applies: hasVariables },
  { name: "downloads", label: "Downloads", draw: downloadsTab },
];

function progressText({ status, progress, seconds_remaining: seconds }) {
  if (status === "queued") return "Waiting for its turn…";
  return `${Math.floor(100 * progress)}% done${seconds ? `, about ${duration(seconds)} left` : ""}`;
}

/** The report's own policy lets it run no script. Its frame grows to fit, so that the page has one scroll bar. */
async function reportTab(job, _, __, signal) {
  const frame = h("iframe", { title: "Report", src: URL.createObjectURL(await fetchFile(`${jobPath(job.id)}/report`, { signal })) });
  const observer = new ResizeObserver(([{ target }]) => requestAnimationFrame(() => (frame.style.height = `${target.offsetHeight + 1}px`)));
  frame.addEventListener("load", () => {
    observer.observe(frame.contentDocument.documentElement);
    for (const text of frame.contentDocument.querySelectorAll(".message")) text.textContent = inPageWords(text.textContent);
    for (const plot of frame.contentDocument.querySelectorAll("a[download]")) plot.download = fileName(job, plot.download);
  });
  signal.addEventListener("abort", () => (observer.disconnect(), URL.revokeObjectURL(frame.src)));
  return frame;
}

function nextSteps(job, box) {
  const runRecommended = action(box, async () => {
    const { recommended } = await call(`${jobPath(job.id)}/result`);
    go({ job: (await call("v1/jobs", { method: "POST", body: { ...recommended, dataset_id: job.dataset_id } })).id });
  });
  const main = { tuning: button("Run the recommended analysis", runRecommended, "primary"), panel: anchor("Predict new samples", { panel: job.id }, "button primary") }[job.kind];
  return [main, download("Download the table", job, tablesOf(job)[0], box, !main && "primary"), download("Download the report", job, REPORT, box)];
}

async function showResult(job, address, { steps, body, box }, signal) {
  const tabs = TABS.filter(({ applies }) => applies?.(job) ?? true);
  const current = tabs.find(({ name }) => name === address.tab) ?? tabs[0];
  const tab = (each) => h("a", { href: link({ job: job.id, tab: each.name }), "aria-current": each === current && "page" }, each.label);
  const content = h("div", {}, h("div", { class: "card status" }, "Loading…", h("progress", { "aria-label": current.label })));
  steps.prepend(...nextSteps(job, box).filter(Boolean));
  fill(body, h("nav", { class: "tabs", "aria-label": "Result" }, tabs.map(tab)), content);
  fill(content, await current.draw(job, address, box, signal).catch((error) => report(alertBox(), error)));
}

async function follow(id, address, parts, signal) {
  const { body, box } = parts;
  const [bar, text, notices] = [h("progress", { "aria-label": "Progress" }), h("span"), h("div")];
  const cancel = button("Cancel the job", action(box, () => send(`${jobPath(id)}/cancel`, { method: "POST" })));
  const running = h("div", { class: "card" }, h("div", { class: "status" }, text, bar), notices,
    h("p", {}, "You can close this page: the job goes on, and you will find it under Jobs."), cancel);
  try {
    for await (const job of watch(jobPath(id), signal, (trouble) => (text.textContent = trouble))) {
      if (job.finished_at) fill(box);
      if (job.status === "succeeded") return await showResult(job, address, parts, signal);
      if (job.status === "cancelled") return fill(body, h("p", { class: "card", role: "status" }, "This job was cancelled."));
      if (job.status === "failed") throw new Error(`This job failed. ${job.error.detail}`);
      if (!running.parentNode) fill(body, running);
      bar.value = job.progress;
      text.textContent = progressText(job);
      fill(notices, warnings(job.warnings));
    }
  } catch (error) {
    fill(body, report(alertBox(), error));
  }
}

export async function jobView(address, signal) {
  const job = await call(jobPath(address.job), { signal });
  const again = job.dataset_id && KINDS.some(([kind]) => kind === job.kind) && anchor("Run again with changes", { dataset: job.dataset_id, from: job.id }, "button");
  const parts = { steps: actions(again), body: h("div"), box: alertBox() };
  const remove = () => ask("Delete the job?", h("p", {}, "It will be deleted for good, with its result."), "Delete", async () => {
    await send(jobPath(job.id), { method: "DELETE" });
    go({ jobs: "all" });
  });
  follow(job.id, address, parts, signal);
  return [
    h("h1", {}, titleOf(job)),
    h("p", { class: "byline" }, job.dataset_id && [anchor(job.dataset_name ?? job.dataset_id, { dataset: job.dataset_id }), " · "],
      job.spec.panel_job_id && [anchor("Its panel", { job: job.spec.panel_job_id }), " · "],
      [settingsOf(job), job.reference, moment(job.created_at)].filter(Boolean).join(" · ")),
    parts.steps,
    parts.box,
    parts.body,
    h("p", {}, button("Delete this job", remove, "link")),
  ];
}

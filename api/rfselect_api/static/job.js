// One job: its progress, and then its report.

import { submit } from "./analysis.js";
import { call, fetchFile, save, send, watch } from "./api.js";
import { action, alertBox, button, fill, h, moment, warnings, words } from "./dom.js";

export const outcomeOf = ({ spec }) => spec.outcome?.time ?? spec.outcome ?? spec.design.name;
export const methodOf = ({ spec }) => (spec.methods ?? [spec.method]).map(({ name }) => words(name)).join(", ");

function progressText({ status, progress, seconds_remaining: seconds }) {
  if (status === "queued") return "Waiting for its turn…";
  const left = seconds < 90 ? `${Math.ceil(seconds)} s` : `${Math.round(seconds / 60)} min`;
  return `${Math.floor(100 * progress)}% done${seconds ? `, about ${left} left` : ""}`;
}

/** The report's own policy lets it run no script. Its frame grows to fit, so that the page has one scroll bar. */
function framed(report, signal) {
  const frame = h("iframe", { title: "Report", src: URL.createObjectURL(report) });
  const observer = new ResizeObserver(([{ target }]) =>
    requestAnimationFrame(() => (frame.style.height = `${target.offsetHeight + 1}px`)));
  frame.addEventListener("load", () => observer.observe(frame.contentDocument.documentElement));
  signal.addEventListener("abort", () => (observer.disconnect(), URL.revokeObjectURL(frame.src)));
  return frame;
}

async function finished(job, box, signal) {
  const path = `v1/jobs/${job.id}`;
  const report = await fetchFile(`${path}/report`, { signal });
  const { items: plots } = await call(`${path}/plots`, { signal });
  const download = (label, part, name, kind) =>
    button(label, action(box, async () => save(await fetchFile(`${path}/${part}`), `${job.id}-${name}`)), kind);
  const [part, name] = ["tuning", "study"].includes(job.kind) ? ["scores.csv", "scores.csv"] : ["variables.csv?sort=rank", "variables.csv"];
  const runRecommended = action(box, async () =>
    submit({ ...(await call(`${path}/result`)).recommended, dataset_id: job.dataset_id }));
  const images = plots.map((plot) => h("li", {}, plot.title,
    ["svg", "png"].map((format) => download(format.toUpperCase(), `plots/${plot.name}.${format}`, `${plot.name}.${format}`, "link"))));
  return [
    h("div", { class: "actions" },
      job.kind === "tuning" && button("Run the recommended analysis", runRecommended, "primary"),
      download("Download the table", part, name, job.kind !== "tuning" && "primary"),
      button("Download the report", () => save(report, `${job.id}-report.html`))),
    h("details", {}, h("summary", {}, "More downloads"),
      h("ul", { class: "downloads" }, images, h("li", {}, "The result", download("JSON", "result", "result.json", "link")))),
    framed(report, signal),
  ];
}

async function follow(path, body, box, signal) {
  const [bar, text, notices] = [h("progress", { "aria-label": "Progress" }), h("span"), h("div")];
  const cancel = button("Cancel the job", action(box, () => send(`${path}/cancel`, { method: "POST" })));
  const running = h("div", { class: "card" }, h("div", { class: "status" }, bar, text), notices,
    h("p", {}, "You can close this page: the job goes on, and you will find it under Jobs."), cancel);
  for await (const job of watch(path, signal, (trouble) => (text.textContent = trouble))) {
    if (job.status === "succeeded") {
      fill(body, h("div", { class: "card status", role: "status" }, h("progress", { "aria-label": "Report" }), "Finished. Drawing the report…"));
      return fill(body, await finished(job, box, signal));
    }
    if (job.status === "cancelled") return fill(body, h("p", { class: "card", role: "status" }, "This job was cancelled."));
    if (job.status === "failed") return fill(body, fill(alertBox(), `This job failed. ${job.error.detail}`));
    if (!running.parentNode) fill(body, running);
    bar.value = job.progress;
    text.textContent = progressText(job);
    fill(notices, warnings(job.warnings));
  }
}

export async function jobView(id, signal) {
  const path = `v1/jobs/${id}`;
  const job = await call(path, { signal });
  const dataset = job.dataset_id && (await call(`v1/datasets/${job.dataset_id}`, { signal }));
  const [body, box] = [h("div"), alertBox()];
  const remove = action(box, async () => {
    if (!confirm("Delete this job and its result for good?")) return;
    await send(path, { method: "DELETE" });
    location.hash = "jobs";
  });
  action(box, () => follow(path, body, box, signal))();
  return [
    h("h1", {}, `${words(job.kind)}: ${outcomeOf(job)}`),
    h("p", { class: "byline" }, `${methodOf(job)} · ${moment(job.created_at)}`,
      dataset && [" · ", h("a", { href: `#dataset=${dataset.id}`, title: "Analyse these data again" }, dataset.name ?? dataset.id)]),
    box,
    body,
    h("p", {}, button("Delete this job", remove, "link")),
  ];
}

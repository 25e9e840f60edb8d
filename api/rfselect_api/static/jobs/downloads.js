// A result's files.

import { call, fetchFile, jobPath } from "../kit/api.js";
import { button, card, h, table } from "../kit/dom.js";
import { action } from "../kit/messages.js";
import { fileName } from "./naming.js";

const VARIABLES = { title: "The table of variables", part: "variables.csv?sort=rank", ending: "variables.csv" };
const SCORES = { title: "The table of scores", part: "scores.csv" };
const PREDICTIONS = { title: "The prediction for each sample", part: "predictions.csv" };
const MODEL = { title: "The model, for the command line and Python", part: "model", ending: "model.rfselect" };
export const REPORT = { title: "The report", part: "report", ending: "report.html" };
const RESULT = { title: "The result, for programs", part: "result", ending: "result.json" };
const TABLES = { tuning: [SCORES], study: [SCORES], panel: [VARIABLES, PREDICTIONS, MODEL], prediction: [PREDICTIONS] };

/** The main one first. */
export const tablesOf = (job) => TABLES[job.kind] ?? [VARIABLES];
export const hasVariables = (job) => tablesOf(job).includes(VARIABLES);

export function save(blob, name) {
  const link = h("a", { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

export function download(label, job, { part, ending = part }, box, kind) {
  return button(label, action(box, async () => save(await fetchFile(`${jobPath(job.id)}/${part}`), fileName(job, ending))), kind);
}

export async function downloadsTab(job, _, box, signal) {
  const { items: plots } = await call(`${jobPath(job.id)}/plots`, { signal });
  const images = ({ name, title }) => ["svg", "png"].map((format) => ({ title, part: `plots/${name}.${format}`, ending: `${name}.${format}` }));
  const rows = [...[...tablesOf(job), REPORT, RESULT].map((file) => [file]), ...plots.map(images)];
  const format = ({ part, ending = part }) => ending.split(".").pop().toUpperCase();
  return card("", table([
    { heading: "What", cell: ([{ title }]) => title },
    { heading: "Save as", cell: (files) => h("span", { class: "links" }, files.map((file) => download(format(file), job, file, box, "link"))), style: "short" },
  ], rows));
}

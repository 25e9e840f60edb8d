// The first step: a file, perhaps a sample sheet, and how to read them. Also reading again, and replacing a sheet.

import { go, link } from "../kit/address.js";
import { call, datasetPath, fetchFile, openApi, send } from "../kit/api.js";
import { choice, lines, text } from "../kit/controls.js";
import { actions, anchor, button, card, fill, grid, h } from "../kit/dom.js";
import { Form, drafts } from "../kit/form.js";
import { valueLabel } from "../kit/labels.js";
import { action, alertBox, report } from "../kit/messages.js";
import { fileZones } from "./files.js";
import { datasetTable, fileNames } from "./library.js";
import { takeFailure, transfer } from "./transfer.js";

const NOT_READING_OPTIONS = ["file", "samples", "name", "reference", "metadata"];
const SHEET_OPTIONS = /^(samples_|missing$|text_columns$|decimal$)/;

const chosen = new Map(); // The files of each form, by the name of its draft.
const uploaded = new Set(); // The datasets that this page made, and so may replace.

const draftName = ({ again, sheet }) => `upload ${link({ again, sheet })}`;
const filesOf = (address) => chosen.get(draftName(address)) ?? chosen.set(draftName(address), {}).get(draftName(address));

/** The form's values as they were when `dataset` was read. */
function valuesOf(dataset) {
  const { file, samples } = fileNames(dataset);
  return { ...dataset.options, "name of file": file, "name of samples": samples };
}

/** From the API's own description, so that the page offers whatever the reader takes. */
async function readingOptions(form, sheetOnly) {
  const { schema } = (await openApi()).paths["/v1/datasets"].post.requestBody.content["multipart/form-data"];
  const offered = Object.entries(schema.properties).filter(([name]) => (sheetOnly ? SHEET_OPTIONS.test(name) : !NOT_READING_OPTIONS.includes(name)));
  const fields = offered.map(([name, { type, enum: values, description }]) => {
    const control = values ? choice([[undefined, "Automatic"], ...values.map((value) => [value, valueLabel(value)])]) : type === "array" ? lines() : text();
    return form.add(name, control, description);
  });
  return h("details", { open: form.entries.length > 0 }, h("summary", {}, "Reading options"), grid(fields));
}

/** A dataset that was only misread makes way for its mended form. One that has jobs stays. */
async function retire(id) {
  if (!uploaded.delete(id) || (await call("v1/jobs", { query: { dataset_id: id, limit: 1 } })).items.length) return;
  await send(datasetPath(id), { method: "DELETE" });
}

function start(origin, earlier, files, entries) {
  const form = new FormData();
  for (const [name, file] of Object.entries(files)) if (file) form.append(name, file);
  for (const [name, value] of entries) for (const each of [value].flat()) form.append(name, each);
  const names = { file: files.file?.name ?? fileNames(earlier).file, samples: files.samples?.name };
  const kept = earlier && names.file === fileNames(earlier).file ? earlier : {};
  form.append("metadata", JSON.stringify({ ...kept.metadata, files: names }));
  for (const label of ["name", "reference"]) if (kept[label]) form.append(label, kept[label]);

  async function onReady({ id, file_sha256: hash }, watched) {
    const [again, { panel }] = [{ again: id }, origin];
    uploaded.add(id);
    chosen.set(draftName(again), { ...(origin.sheet && filesOf({ again: origin.sheet })), ...files });
    if (files === filesOf(origin)) for (const each of [chosen, drafts]) each.delete(draftName(origin));
    if (watched) history.replaceState(null, "", link({ ...again, panel })); // for Back
    if (kept.id) drafts.set(`analysis ${id}`, drafts.get(`analysis ${kept.id}`) ?? null);
    if (hash === kept.file_sha256) await retire(kept.id).catch(() => {}); // Else both stay.
    return { dataset: id, panel };
  }

  const path = origin.sheet ? `${datasetPath(origin.sheet)}/samples` : "v1/datasets";
  return transfer({ path, form, name: (files.file ?? files.samples).name, origin, onReady });
}

/** Read a dataset's files again with other options: at once, if the page still holds them. */
export function readAgain(dataset, changes, panel) {
  const origin = { again: dataset.id, panel };
  drafts.set(draftName(origin), { ...valuesOf(dataset), ...changes });
  go(origin);
  return filesOf(origin).file && start(origin, dataset, filesOf(origin), Object.entries({ ...dataset.options, ...changes }));
}

async function recentData(panel, signal) {
  const { items } = await call("v1/datasets", { query: { limit: 5 }, signal });
  return items.length && card("Or use recent data", datasetTable(items, { panel }), h("p", {}, anchor("All datasets", { datasets: "all", panel })));
}

export async function uploadView({ again, sheet, panel }, signal) {
  const [origin, id] = [{ again, sheet, panel }, again ?? sheet];
  const earlier = id && (await call(datasetPath(id), { signal }));
  const [files, form] = [filesOf(origin), new Form(draftName(origin), again ? valuesOf(earlier) : {})];
  const [box, zones] = [alertBox(), sheet ? ["samples"] : ["file", "samples"]];
  const [reading, recent] = await Promise.all([readingOptions(form, sheet), !id && recentData(panel, signal)]);

  const read = action(box, () => {
    const forgotten = zones.filter((name) => !files[name]).map((name) => form.values[`name of ${name}`]).filter(Boolean);
    if (forgotten.length) throw new Error(`Choose ${forgotten.join(" and ")} again: a browser lets no page reopen a file by itself.`);
    if (!files[zones[0]]) throw new Error(sheet ? "Choose a sample sheet first." : "Choose a data file first, or try the example data.");
    return start(origin, earlier, files, form.entries);
  });
  const tryExample = action(box, async () => start(origin, undefined, { file: new File([await fetchFile("v1/example.csv")], "example.csv") }, []));
  const failure = takeFailure(origin);
  if (failure) report(box, failure, (remedy) => form.remedy(remedy, read));
  form.onChange((place) => place.startsWith("name of") && fill(box));

  return [
    h("h1", {}, sheet ? "Another sample sheet" : again ? "Read the files again" : panel ? "New samples to predict" : "New analysis"),
    earlier && h("p", { class: "byline" }, "For ", anchor(earlier.name ?? id, { dataset: id, panel }), sheet && ". Its matrix is not sent again."),
    h("form", { class: "card", onsubmit: read },
      fileZones(zones, files, form, (error) => report(box, error)),
      box,
      reading,
      actions(h("button", { class: "primary" }, sheet ? "Read the sheet" : "Read the data"), !id && !panel && button("Try the example data", tryExample))),
    recent,
  ];
}

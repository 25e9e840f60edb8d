// The project's datasets: finding, naming and deleting them.

import { call, datasetPath, send } from "../kit/api.js";
import { text } from "../kit/controls.js";
import { anchor, card, field, h, table } from "../kit/dom.js";
import { count, moment, some, whole, words } from "../kit/format.js";
import { List } from "../kit/lists.js";
import { ask } from "../kit/messages.js";

export const nameOf = (dataset) => dataset.name ?? dataset.id;

/** The page notes the names of an upload's files in its metadata. Other programs need not. */
export function fileNames(dataset) {
  const { file, samples } = dataset.metadata?.files ?? {};
  const known = (name) => (typeof name === "string" ? name : undefined);
  return { file: known(file) ?? nameOf(dataset), samples: known(samples) ?? (dataset.samples_sha256 ? "the sample sheet" : undefined) };
}

function rename(dataset, then) {
  const input = h("input", { value: dataset.name, required: true, maxlength: 255 });
  ask("Rename the dataset", field("Name", input), "Save", async () =>
    then(await call(datasetPath(dataset.id), { method: "PATCH", body: { name: input.value.trim() } })));
  input.select();
}

/** Jobs go with it only if the question named them. */
function remove(dataset, jobs, then) {
  const question = h("p", {}, `“${nameOf(dataset)}” will be deleted for good`, jobs ? `, together with ${jobs} and any results.` : ".");
  ask("Delete the dataset?", question, "Delete", async () =>
    then(await send(datasetPath(dataset.id), { method: "DELETE", query: { cascade: Boolean(jobs) } })));
}

/** `jobs` is a function that says in words which jobs the dataset has, if any. */
export function housekeeping(dataset, jobs, { renamed, removed }) {
  const control = (verb, onclick) => h("button", { type: "button", class: "link", "aria-label": `${verb} ${nameOf(dataset)}`, onclick }, verb);
  return h("span", { class: "links" },
    dataset.status === "ready" && control("Rename", () => rename(dataset, renamed)),
    control("Delete", () => remove(dataset, jobs(), removed)));
}

function sheetOf(dataset) {
  if (!dataset.sample_sheet) return "";
  return [dataset.metadata?.files && fileNames(dataset).samples, h("small", {}, some(dataset.sample_sheet.columns, undefined, 3))];
}

function sizeOf({ status, n_samples: samples, n_variables: variables }) {
  return status === "ready" ? `${whole(samples)} × ${whole(variables)}` : h("span", { class: `badge ${status}` }, words(status));
}

/** With `panel`, a name leads to a prediction. With `onChange`, datasets can be renamed and deleted. */
export function datasetTable(datasets, { panel, onChange }) {
  const changes = { renamed: onChange, removed: onChange };
  const columns = [
    { heading: "Name", cell: (dataset) => [anchor(nameOf(dataset), { dataset: dataset.id, panel }), dataset.reference && h("small", {}, dataset.reference)] },
    { heading: "Samples × variables", cell: sizeOf, style: "short" },
    { heading: "Sample sheet", cell: sheetOf },
    { heading: "Jobs", cell: ({ id, n_jobs: jobs }) => jobs && anchor(count(jobs, "job"), { jobs: "all", of: id }), style: "short" },
    { heading: "Uploaded", cell: (dataset) => [moment(dataset.created_at), h("small", {}, dataset.user)], style: "short" },
    onChange && { heading: h("span", { class: "unseen" }, "Changes"), cell: (dataset) => housekeeping(dataset, () => dataset.n_jobs && `its ${count(dataset.n_jobs, "job")}`, changes), style: "short" },
  ];
  return table(columns.filter(Boolean), datasets, "records");
}

export async function libraryView({ panel }, signal) {
  const none = () => h("p", {}, search.get() ? "No dataset matches." : ["No datasets yet. ", anchor("Upload one.", { panel })]);
  const draw = (datasets) => (datasets.length ? datasetTable(datasets, { panel, onChange: () => list.load() }) : none());
  const [list, search] = [new List({ path: "v1/datasets", query: ({ search }) => ({ search }), draw, signal }), text("Part of a name or reference")];
  list.filter("search", "Search", search);
  await list.load();
  list.keepFresh();
  return [h("h1", {}, panel ? "Choose the samples to predict" : "Datasets"), card("", list.element)];
}

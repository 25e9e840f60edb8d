// The first step: a file, perhaps a sample sheet, and how to read them.

import { call, fetchFile, openApi, send, upload, watch } from "./api.js";
import { action, alertBox, button, count, field, fill, h, menu, moment, table, words } from "./dom.js";

const NOT_READING_OPTIONS = ["file", "samples", "name", "reference", "metadata"];
// What made the dataset `lastRead`, so that a misread file need not be chosen again.
const files = new Map();
const typed = new Map();
let lastRead;

function dropZone(name, label, hint) {
  const input = h("input", { type: "file", class: "unseen", "aria-label": label });
  const chosen = h("span");
  const remove = h("button", { type: "button", class: "link", "aria-label": `Remove the ${label.toLowerCase()}` }, "Remove");
  const zone = h("div", { class: "drop" }, h("label", {}, input, h("strong", {}, label), chosen, h("small", {}, hint)), remove);
  const take = (file) => {
    files.set(name, file);
    chosen.textContent = file ? file.name : "Drop it here, or choose it";
    zone.className = file ? "drop filled" : "drop";
    remove.hidden = !file;
    input.value = "";
  };
  input.addEventListener("change", () => take(input.files[0]));
  remove.addEventListener("click", () => (take(), input.focus()));
  zone.addEventListener("dragover", () => zone.classList.add("over"));
  zone.addEventListener("dragleave", () => zone.classList.remove("over"));
  zone.addEventListener("drop", (event) => take(event.dataTransfer.files[0]));
  take(files.get(name));
  return zone;
}

/** From the API's own description, so that the page offers whatever the reader takes. */
async function readingOptions() {
  const form = (await openApi()).paths["/v1/datasets"].post.requestBody.content["multipart/form-data"];
  const offered = Object.entries(form.schema.properties).filter(([name]) => !NOT_READING_OPTIONS.includes(name));
  const fields = offered.map(([name, schema]) => {
    const list = schema.type === "array";
    const control = schema.enum
      ? menu([["", "Automatic"], ...schema.enum.map((value) => [value, value])])
      : h(list ? "textarea" : "input", list ? { rows: 2, placeholder: "One on each line" } : {});
    control.value = typed.get(name) ?? "";
    control.addEventListener("input", () => typed.set(name, control.value));
    return field(words(name).replace(/\bid\b/i, "ID"), control, schema.description);
  });
  const open = [...typed.values()].some(Boolean);
  return h("details", { open }, h("summary", {}, "Reading options"), h("div", { class: "grid" }, fields));
}

function chosenForm() {
  if (!files.get("file")) throw new Error("Choose a data file first, or try the example data.");
  const form = new FormData();
  for (const [name, file] of files) if (file) form.append(name, file);
  for (const [name, text] of typed) for (const line of text.split("\n")) if (line.trim()) form.append(name, line);
  return form;
}

async function exampleForm() {
  const form = new FormData();
  form.append("file", await fetchFile("v1/example.csv"), "example.csv");
  return form;
}

async function ingest(form, status) {
  const [bar, text] = [h("progress", { value: 0, "aria-label": "Upload" }), h("span", {}, "Sending…")];
  fill(status, bar, text);
  try {
    const { id } = await upload(form, (share) => (bar.value = share));
    bar.removeAttribute("value");
    text.textContent = "Reading…";
    for await (const dataset of watch(`v1/datasets/${id}`, null, (trouble) => (text.textContent = trouble))) {
      if (dataset.status === "ready") return id;
      if (dataset.status === "failed") {
        await send(`v1/datasets/${id}`, { method: "DELETE" });
        throw new Error(dataset.error.detail);
      }
    }
  } finally {
    fill(status);
  }
}

function earlierData({ items }) {
  const rows = items.filter(({ status }) => status === "ready").map((dataset) => [
    h("a", { href: `#dataset=${dataset.id}` }, dataset.name ?? dataset.id),
    `${count(dataset.n_samples, "sample")}, ${count(dataset.n_variables, "variable")}`,
    moment(dataset.created_at),
  ]);
  return rows.length && h("section", { class: "card" }, h("h2", {}, "Or use recent data"), table(["Name", "Size", "Uploaded"], rows));
}

export async function uploadView(again, signal) {
  if (again !== lastRead) for (const kept of [files, typed]) kept.clear();
  const [reading, datasets] = await Promise.all([readingOptions(), call("v1/datasets?limit=10", { signal })]);
  const [box, status] = [alertBox(), h("div", { class: "status", role: "status" })];
  const read = (makeForm) => action(box, async () => {
    const id = await ingest(await makeForm(), status);
    lastRead = id;
    if (!signal.aborted) location.hash = `dataset=${id}`;
  });
  return [
    h("h1", {}, "New analysis"),
    h("form", { class: "card", onsubmit: read(chosenForm) },
      h("div", { class: "grid" },
        dropZone("file", "Data file", "CSV, Excel, GEO, MaxQuant, Olink, BIOM, VCF, h5ad, rds and more, either way round"),
        dropZone("samples", "Sample sheet", "Only if the outcome is in a separate file")),
      box,
      reading,
      h("div", { class: "actions" },
        h("button", { class: "primary" }, "Read the data"),
        button("Try the example data", read(exampleForm))),
      status),
    earlierData(datasets),
  ];
}

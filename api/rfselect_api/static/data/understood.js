// What the service made of a file, and the ways to mend that.

import { call, datasetPath } from "../kit/api.js";
import { actions, anchor, button, card, facts, fill, h, table } from "../kit/dom.js";
import { count, figure, some, whole, words } from "../kit/format.js";
import { action, alertBox, report, warnings } from "../kit/messages.js";
import { readAgain } from "./upload.js";

function sheetSummary(sheet) {
  const unmatched = ({ count: number, names }, where) => number && `${whole(number)} only in the ${where} (${some(names, number)})`;
  const parts = [`${count(sheet.matched, "sample")} matched`, unmatched(sheet.only_in_data, "data"), unmatched(sheet.only_in_sheet, "sheet")];
  return parts.filter(Boolean).join("; ");
}

function missingSummary({ missing_values: cells, variables_with_missing: variables, samples_with_missing: samples }) {
  return cells ? `${whole(cells)}, in ${count(variables, "variable")} and ${count(samples, "sample")}` : "None";
}

function cornerTable({ samples, columns }) {
  const shown = (cell) => (cell == null ? "–" : /^-?\d*\.\d{5,}(e-?\d+)?$/.test(cell) ? figure(Number(cell), 6) : cell);
  const others = columns.map(({ name, role, cells }) => ({ heading: name, cell: (row) => shown(cells[row]), style: role, head: { title: name } }));
  return table([{ heading: "Sample", cell: (row) => samples[row], style: "annotation" }, ...others], [...samples.keys()]);
}

export function understood(dataset, panel, signal) {
  const dialect = Object.entries(dataset.dialect).map(([name, value]) => `${name.replace("_", " ")}: ${value}`);
  const dropped = dataset.dropped.map((each) => [`${words(each.what)} left out: ${each.reason}`, some(each.names, each.count)]);
  const [corner, box] = [h("div", { class: "corner", role: "region", "aria-label": "A corner of the table", tabindex: 0 }), alertBox()];
  call(`${datasetPath(dataset.id)}/corner`, { signal }).then((cells) => fill(corner, cornerTable(cells)), (error) => report(box, error));
  const orientation = dataset.orientation === "samples_in_rows" ? "samples_in_columns" : "samples_in_rows";
  return card("What was understood",
    h("p", { class: "lead" }, `${count(dataset.n_samples, "sample")} and ${count(dataset.n_variables, "variable")}`),
    warnings(dataset.warnings),
    h("p", { class: "aside" }, "The first cells, with a sample in each row.", dataset.annotations.length && " Grey columns are annotations, and the others variables."),
    corner,
    facts({
      "Annotations": some(dataset.annotations, undefined, 12),
      "Text variables": dataset.n_text && whole(dataset.n_text),
      "Missing values": missingSummary(dataset),
      "Sample sheet": dataset.sample_sheet && sheetSummary(dataset.sample_sheet),
      "Scaled to": dataset.normalize === "cpm" && "Counts per million",
      ...Object.fromEntries(dropped),
      "Read as": [dataset.format, dataset.orientation.replaceAll("_", " "), ...dialect].join("; "),
    }),
    box,
    actions(
      dataset.format === "table" && button("Swap samples and variables", action(box, () => readAgain(dataset, { orientation }, panel))),
      anchor(dataset.sample_sheet ? "Replace the sample sheet" : "Add a sample sheet", { sheet: dataset.id, panel }, "button"),
      anchor("Change the reading options", { again: dataset.id, panel }, "button")));
}

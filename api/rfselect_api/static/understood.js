// What the service made of a file.

import { count, facts, h, warnings, words } from "./dom.js";

function some(names, total = names.length, most = 5) {
  const shown = names.slice(0, most);
  return shown.join(", ") + (total > shown.length && shown.length ? ` and ${(total - shown.length).toLocaleString("en")} more` : "");
}

function sheetSummary(sheet) {
  const unmatched = ({ count: number, names }, where) => number && `${number} only in the ${where} (${some(names, number)})`;
  const parts = [`${count(sheet.matched, "sample")} matched`, unmatched(sheet.only_in_data, "data"), unmatched(sheet.only_in_sheet, "sheet")];
  return parts.filter(Boolean).join("; ");
}

export function understood(dataset) {
  const dialect = Object.entries(dataset.dialect).map(([name, value]) => `${name.replace("_", " ")}: ${value}`);
  const dropped = dataset.dropped.map((each) => [`${words(each.what)} left out: ${each.reason}`, some(each.names, each.count)]);
  return h("section", { class: "card" },
    h("h2", {}, "What was understood"),
    h("p", { class: "lead" }, `${count(dataset.n_samples, "sample")} and ${count(dataset.n_variables, "variable")}`),
    warnings(dataset.warnings),
    facts({
      "Samples": some(dataset.first_samples, dataset.n_samples) || "No ids",
      "Variables": some(dataset.first_variables, dataset.n_variables),
      "Types": `${dataset.n_numeric.toLocaleString("en")} numeric, ${dataset.n_text.toLocaleString("en")} text`,
      "Annotations": some(dataset.annotations, undefined, 12),
      "Missing values": dataset.missing_values
        ? `${dataset.missing_values.toLocaleString("en")}, in ${count(dataset.variables_with_missing, "variable")} and ${count(dataset.samples_with_missing, "sample")}`
        : "None",
      "Sample sheet": dataset.sample_sheet && sheetSummary(dataset.sample_sheet),
      "Scaled to": dataset.normalize === "cpm" && "Counts per million",
      ...Object.fromEntries(dropped),
      "Read as": [dataset.format, dataset.orientation.replaceAll("_", " "), ...dialect].join("; "),
    }),
    h("small", {}, "Not right? ", h("a", { href: `#again=${dataset.id}` }, "Go back"), " to change the reading options or add a sample sheet."));
}

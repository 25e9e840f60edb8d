// What the page calls the API's fields and values, in its forms and in the service's messages alike.

import { words } from "./format.js";

const FIELDS = {
  orientation: "Samples are in",
  id_column: "ID column",
  annotations: "Annotation columns",
  missing: "Missing-value marks",
  text_columns: "Category columns",
  long: "Long-table columns",
  repeats: "Repeated values",
  normalize: "Normalise",
  samples_id_column: "Sheet's ID column",
  samples_worksheet: "Sheet's worksheet",
  samples_header_line: "Sheet's header line",
  decimal: "Decimal mark",
  kind: "What to do",
  task: "Outcome type",
  event: "Event column",
  event_value: "Value that marks an event",
  classes: "Classes to compare",
  strata: "Batches",
  groups: "Subjects",
  min_prevalence: "Least prevalence",
  where: "Only samples with",
  exclude: "Variables to leave out",
  exclude_samples: "Samples to leave out",
  include: "Annotations to use as variables",
  categorical: "Numbers that are categories",
  size: "Panel size",
  panel_job_id: "Panel",
  "method.name": "Method",
  "importance.name": "Importance",
  alpha: "Level (alpha)",
  "forest.kind": "Forest",
  trees: "Trees per forest",
  mtry_prop: "Share of variables per split",
  sample_fraction: "Share of samples per tree",
  replace: "Draw with replacement",
  min_node_size_prop: "Least node size, as a share",
  reference: "Your reference",
  more: "More fields",
};
const VALUES = {
  samples_in_rows: "Rows",
  samples_in_columns: "Columns",
  classification: "Classes",
  regression: "An amount",
  survival: "A time to an event",
  depth: "Counts (by depth)",
  ratios: "Intensities or proportions (by ratios)",
  cpm: "Counts per million",
};

export const NO_DESIGN = "There are none";

/** `place` is a field's path, such as `forest.trees`. */
export function labelOf(place) {
  const last = place.split(".").pop();
  return FIELDS[place] ?? FIELDS[last] ?? words(last);
}

export const valueLabel = (value) => VALUES[value] ?? words(value);

const COMPOUND = [...Object.keys(FIELDS), "header_line", "hidden_factors"].filter((name) => name.includes("_")).join("|");
// These are ordinary words too, so they count only after words that introduce a field.
const SIMPLE = `orientation annotations missing long repeats normalize decimal delimiter worksheet layer quantity task
  classes strata groups exclude include categorical scaling covariates where replace`.split(/\s+/).join("|");
const INTRODUCTIONS = "[Ss]et|[Uu]se|option|in|used as|(?:it|out) with|\\w+_column or|columns,";
const named = (label) => `“${label}”`;

// What a message may hold, and what to put in its place. The first rule that matches applies.
const RULES = [
  [/Give the outcome as \{.*?\} \(.*?\)/, () => `Set ${named(FIELDS.task)} to ${named(VALUES.survival)}`],
  [/(?<![\w)])(?:'[^']*'|"[^"]*")/, (usersOwn) => usersOwn],
  [`(?<=^|; )(?:(?:forest|method)(?:\\.\\w+)+|outcome|seed|size|${SIMPLE})(?=:|\\.\\S)`, labelOf],
  [`\\b(?:${COMPOUND})\\b`, (name) => named(labelOf(name))],
  [`(?<=\\b(?:${INTRODUCTIONS}) )(?:${SIMPLE})\\b(?! (?:values?|format|of)\\b)`, (name) => named(labelOf(name))],
  [/\bsamples_in_(?:rows|columns)\b|(?<=\b(?:task to|classification or) )(?:classification|regression)\b/, (value) => named(VALUES[value])],
  [/(?<=\b(?:strata|groups|one, or) to )false\b/, () => named(NO_DESIGN)],
];
const ANY_RULE = new RegExp(RULES.map(([pattern]) => `(${pattern.source ?? pattern})`).join("|"), "g");

/** A message of the service's, with the fields that it mentions called as on the page. */
export const inPageWords = (message) => message.replace(ANY_RULE, (text, ...groups) => RULES[groups.findIndex(Boolean)][1](text));

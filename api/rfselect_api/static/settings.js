// The settings of an analysis. Whatever is left empty is left to the service's defaults.

import { field, h, menu, words } from "./dom.js";

const KINDS = [
  ["selection", "Select variables"],
  ["stability", "Select, and check stability"],
  ["tuning", "Tune the forest's settings"],
];

const number = (limits) => h("input", { type: "number", step: "any", min: 0, placeholder: "Default", ...limits });
const lines = () => h("textarea", { rows: 2, placeholder: "One on each line" });

function valueOf(control) {
  if (control.disabled || !control.value.trim()) return undefined;
  if (control.type === "textarea") return control.value.split("\n").filter((line) => line.trim());
  return control.type === "number" ? control.valueAsNumber : control.value;
}

function parsed(text) {
  try {
    const fields = JSON.parse(text.trim() || "{}");
    if (fields?.constructor === Object) return fields;
  } catch (error) {
    throw new Error(`“More fields” is not JSON: ${error.message}`);
  }
  throw new Error("“More fields” must be one JSON object, in curly brackets.");
}

/** Each method's schema by its name, from the API's own description. The first is the default. */
function methodsIn(schemas) {
  const { oneOf } = schemas.SelectionJob.properties.method.anyOf.find((choice) => choice.oneOf);
  const methods = oneOf.map(({ $ref }) => schemas[$ref.split("/").pop()]);
  return new Map(methods.map((schema) => [schema.properties.name.const, schema]));
}

/** The element, and a function that gives the job's fields. */
export function settings(columns, schemas) {
  const importances = schemas.Importance.properties.name.enum.map((name) => [name, words(name)]);
  const methods = methodsIn(schemas);
  const method = menu([...methods].map(([name, { title }], at) => [name, title.replace(/\B[A-Z]/g, " $&") + (at ? "" : " (recommended)")]));
  const alpha = number({ max: 1 });
  // Each entry is the field's place in the job, its label, its control and its hint.
  const entries = [
    ["kind", "Job", menu(KINDS), "Stability and tuning take longer."],
    ["method.name", "Method", method],
    ["method.alpha", "Level (alpha)", alpha, "For calibrated, the false discovery rate: 0.05 by default."],
    ["strata", "Batches", columns.menu("None"), "Samples are compared only within a batch."],
    ["groups", "Subjects", columns.menu("None"), "If a subject gave several samples."],
    ["importance", "Importance", menu([["", "The method's own"], ...importances])],
    ["forest.kind", "Forest", menu([["", "Standard (cart)"], ["cforest", "Conditional inference (cforest)"]])],
    ["forest.trees", "Trees per forest", number({ step: 1, min: 1 })],
    ["forest.mtry_prop", "Share of variables per split", number({ max: 1 })],
    ["forest.sample_fraction", "Share of samples per tree", number({ max: 1 })],
    ["seed", "Seed", number({ step: 1, placeholder: "Random" }), "The same seed gives the same result."],
    ["reference", "Reference", h("input"), "Your own label, to find the job by."],
    ["exclude", "Variables to leave out", lines()],
    ["exclude_samples", "Samples to leave out", lines()],
    ["include", "Annotations to use as variables", lines()],
  ];
  const more = h("textarea", { rows: 2, placeholder: '{"forest": {"balance": true}}' });
  method.addEventListener("change", () => (alpha.disabled = !methods.get(method.value).properties.alpha));

  function read() {
    const job = { method: {}, forest: {} };
    for (const [place, , control] of entries) {
      const [outer, inner] = place.split(".");
      (inner ? job[outer] : job)[inner ?? outer] = valueOf(control);
    }
    for (const [name, value] of Object.entries(parsed(more.value))) {
      job[name] = value?.constructor === Object && job[name]?.constructor === Object ? { ...job[name], ...value } : value;
    }
    return job;
  }

  const element = h("details", {},
    h("summary", {}, "Settings"),
    h("div", { class: "grid" }, entries.map(([, ...parts]) => field(...parts))),
    field("More fields", more, "Any other field of the API's job, as JSON."));
  // A browser cannot point at a wrong number that is folded away.
  element.addEventListener("invalid", () => (element.open = true), true);
  return [element, read];
}

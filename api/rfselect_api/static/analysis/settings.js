// The fields of a job beyond its outcome. Whatever is left empty is left to the service.

import { choice, lines, number, text } from "../kit/controls.js";
import { words } from "../kit/format.js";
import { NO_DESIGN, valueLabel } from "../kit/labels.js";
import { sampleFilter } from "./levels.js";

const automatic = (values, label = "Automatic") => choice([[undefined, label], ...values.map((value) => [value, valueLabel(value)])]);

/** Each method's schema by its name, from the API's own description. The first is the default. */
export function methodsIn(schemas) {
  const { oneOf } = schemas.SelectionJob.properties.method.anyOf.find((option) => option.oneOf);
  const methods = oneOf.map(({ $ref }) => schemas[$ref.split("/").pop()]);
  return new Map(methods.map((schema) => [schema.properties.name.const, schema]));
}

/** Sections by their title. Each entry is a field's place in the job, its control and its hint. */
export function settings(columns, schemas) {
  const methods = [...methodsIn(schemas)].map(([name, { title }], at) => [name, title.replace(/\B[A-Z]/g, " $&") + (at ? "" : " (recommended)")]);
  const importances = schemas.Importance.properties.name.enum.map((name) => [name, words(name)]);
  return {
    "Study design": [
      ["covariates", columns.picker({ empty: "None", many: true }), "To adjust for, such as age or sex."],
      ["strata", columns.picker({ empty: "Automatic", none: NO_DESIGN, many: true }), "Samples are compared only within a batch."],
      ["groups", columns.picker({ empty: "Automatic", none: NO_DESIGN }), "If a patient, animal or cell line gave several samples."],
    ],
    "Scaling and filters": [
      ["scaling", automatic(["none", "depth", "ratios"]), "Makes samples with more or less material comparable."],
      ["min_prevalence", number("None"), "0.1 keeps the variables that are present in 10% of the samples."],
      ["hidden_factors", number("None"), "Unmeasured batch effects to adjust for: a number, or `auto`."],
      ["where", sampleFilter(columns), "Choose a column, and untick the values to leave out."],
      ["exclude_samples", lines()],
      ["exclude", lines()],
      ["include", lines()],
      ["categorical", lines(), "Columns whose numbers are labels, such as a site coded 1, 2 and 3."],
    ],
    "Method and forest": [
      ["method.name", choice(methods)],
      ["method.alpha", number(), "For the recommended method, the false discovery rate: 0.05 by default."],
      ["importance.name", choice([[undefined, "The method's own"], ...importances])],
      ["forest.kind", choice([[undefined, "Standard (cart)"], ["cforest", "Conditional inference (cforest)"]])],
      ["forest.trees", number(), "`num.trees`"],
      ["forest.mtry_prop", number(), "`mtry.prop`, from 0 to 1"],
      ["forest.replace", choice([[undefined, "Default"], [true, "Yes"], [false, "No"]]), "`replace`"],
      ["forest.sample_fraction", number(), "`sample.fraction`, from 0 to 1"],
      ["forest.min_node_size_prop", number(), "`min.node.size.prop`, from 0 to 1"],
      ["seed", number("Random"), "The same seed gives the same result."],
      ["more", text('{"forest": {"balance": true}}', "textarea"), "Any other field of the API's job, as JSON."],
    ],
  };
}

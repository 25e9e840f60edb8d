// What a job would do, warn of and cost, shown while its form is filled in.

import { facts, h } from "../kit/dom.js";
import { duration, some, whole } from "../kit/format.js";
import { labelOf, valueLabel } from "../kit/labels.js";
import { warnings } from "../kit/messages.js";

const SCALINGS = { none: "None: the values are used as they are", depth: "As counts: by sequencing depth, then logarithms", ratios: "By each sample's size factor, then logarithms" };

/** `job` is what was asked for, and the rest is the answer of `jobs/check`. */
export function preview(job, { spec, warnings: notices, estimate }) {
  const line = (name, text) => name in spec && [labelOf(name), text && [text, job[name] == null && h("small", {}, " (inferred)")]];
  const columns = (names) => some([names || []].flat(), undefined, 20);
  const [reference, ...others] = spec.classes ?? [];
  const lines = [
    line("task", spec.task && valueLabel(spec.task)),
    reference != null && ["Comparison", `${some(others.map((name) => `“${name}”`))} against “${reference}”`],
    line("scaling", SCALINGS[spec.scaling]),
    line("covariates", columns(spec.covariates)),
    line("strata", columns(spec.strata)),
    line("groups", columns(spec.groups)),
    !spec.groups && spec.scaling in SCALINGS && [labelOf("groups"), "None: each sample counts as a subject of its own"],
    spec.kind === "prediction" && ["Checked against", spec.outcome?.time ?? spec.outcome],
    [labelOf("trees"), spec.forest?.trees && whole(spec.forest.trees)],
    ["Time", `About ${duration(estimate.seconds)} on one core`],
  ];
  return [facts(Object.fromEntries(lines.filter(Boolean))), warnings(notices)];
}

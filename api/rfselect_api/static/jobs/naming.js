// What a job and its files are called.

import { some, words } from "../kit/format.js";

const outcomeOf = ({ spec }) => spec.outcome?.time ?? spec.outcome ?? spec.design?.name;
export const titleOf = (job) => [words(job.kind), outcomeOf(job)].filter(Boolean).join(": ");

/** The method, and the settings that most often tell two jobs on one outcome apart. */
export function settingsOf({ spec }) {
  const methods = (spec.methods ?? [spec.method]).filter(Boolean).map(({ name }) => words(name));
  const design = [spec.covariates, spec.strata, spec.groups].flat().filter(Boolean);
  const size = typeof spec.size === "number" && `Up to ${spec.size} variables`;
  return [size, ...methods, design.length && `allowing for ${some(design)}`].filter(Boolean).join(", ");
}

/** Such as `counts_treatment_calibrated_7f3a_variables.csv`. The end of the id keeps two runs apart. */
export function fileName(job, ending) {
  const data = job.dataset_name?.replace(/(\.[a-z]\w{1,6})?(\.(gz|bz2|xz|zst|zip))?$/i, "");
  const analysis = job.kind === "selection" ? job.spec.method.name : job.kind;
  const parts = [data, outcomeOf(job), analysis, job.reference, job.id.slice(-4)].filter(Boolean);
  return [...parts.map((part) => safe(part)), ending].filter(Boolean).join("_");
}

export const safe = (text) => [...text.replace(/[^\p{L}\p{M}\p{N}_]+/gu, "-").replace(/^-|-$/g, "")].slice(0, 40).join("");

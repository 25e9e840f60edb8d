// Two results side by side: which selected variables are shared, gained and lost.

import { call, jobPath } from "../kit/api.js";
import { actions, anchor, button, card, fill, h, table } from "../kit/dom.js";
import { figure, moment, whole } from "../kit/format.js";
import { hasVariables } from "./downloads.js";
import { jobList, jobSearch } from "./list.js";
import { settingsOf, titleOf } from "./naming.js";
import { showVariable } from "./variables.js";

const ROWS_AT_A_TIME = 10;

/** By name, the most important first. */
async function selectedIn(id, signal) {
  const variables = new Map();
  for (let cursor = ""; cursor != null; ) {
    const page = await call(`${jobPath(id)}/variables`, { query: { selected: true, sort: "rank", limit: 10_000, cursor }, signal });
    for (const variable of page.items) variables.set(variable.name, variable);
    cursor = page.next_cursor;
  }
  return variables;
}

async function chooser(job, signal) {
  const target = (other) => other.id !== job.id && hasVariables(other) && { job: job.id, tab: "compare", with: other.id };
  const list = jobList({ fixed: { status: "succeeded" }, none: () => h("p", {}, "No other result is here to compare with."), target, signal });
  list.filter("search", "Search", jobSearch());
  await list.load();
  return card("Compare with which result?", list.element);
}

/** `names` are among the `selected` variables of `job`. */
function group(title, meaning, names, { job, selected }) {
  const [measure, heading] = selected.get(names[0])?.q_value == null ? ["rank", "Rank"] : ["q_value", "q-value"];
  const columns = [
    { heading: "Variable", cell: (name) => button(name, () => showVariable(job, selected.get(name)), "link") },
    { heading, cell: (name) => figure(selected.get(name)[measure]), style: "short" },
  ];
  const rows = h("div");
  const draw = (most) => fill(rows, table(columns, names.slice(0, most)),
    most < names.length && actions(button("Show more", () => draw(5 * most))));
  return card(`${title}: ${whole(names.length)}`, h("p", { class: "aside" }, meaning), names.length && draw(ROWS_AT_A_TIME));
}

export async function compareTab(job, { with: id }, _, signal) {
  if (!id) return chooser(job, signal);
  const [other, ours, theirs] = await Promise.all([call(jobPath(id), { signal }), selectedIn(job.id, signal), selectedIn(id, signal)]);
  const among = (one, another, wanted) => [...one.keys()].filter((name) => another.has(name) === wanted);
  const about = [other.dataset_name, settingsOf(other), other.reference, moment(other.created_at)].filter(Boolean).join(" · ");
  return [
    h("p", {}, "Compared with ", anchor(titleOf(other), { job: id }), ` (${about}). `, anchor("Choose another", { job: job.id, tab: "compare" })),
    h("div", { class: "grid" },
      group("Shared", "Selected in both. The figures are this result's.", among(ours, theirs, true), { job, selected: ours }),
      group("Gained", "Selected only in this result.", among(ours, theirs, false), { job, selected: ours }),
      group("Lost", "Selected only in the other. The figures are its own.", among(theirs, ours, false), { job: other, selected: theirs })),
  ];
}

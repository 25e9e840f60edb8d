// All of a result's variables, to search, sort, filter and plot.

import { amend, given, here } from "../kit/address.js";
import { fetchFile, jobPath } from "../kit/api.js";
import { choice, text } from "../kit/controls.js";
import { actions, button, card, dialog, facts, fill, h, table } from "../kit/dom.js";
import { figure, whole, words } from "../kit/format.js";
import { List } from "../kit/lists.js";
import { alertBox, report } from "../kit/messages.js";
import { download } from "./downloads.js";
import { safe } from "./naming.js";

const DECISIONS = { tentative: "Undecided", excluded: "Left out" };
const HEADINGS = { name: "Variable", q_value: "q-value", p_value: "p-value", log2_fold_change: "Log2 fold change", auc: "AUC" };
const SIZES = ["log2_fold_change", "difference", "hazard_ratio", "auc"];
// The table shows those of these that the result has. A phone shows the first three.
const SHOWN = ["name", "selected", "q_value", "frequency", "direction", ...SIZES, "effect", "evidence", "importance", "rank"];
const LARGEST_FIRST = ["selected", "frequency", ...SIZES, "effect", "importance"];

const headingOf = (column) => HEADINGS[column] ?? words(column);

function cellOf(variable, column, { spec }) {
  const value = variable[column];
  if (value == null) return "";
  if (column === "selected" && variable.decision in DECISIONS) return DECISIONS[variable.decision];
  if (column === "rank") return whole(value);
  if (column === "direction" && variable.marks != null) return `${value === "up" ? "Higher" : "Lower"} in ${variable.marks}`;
  if (column === "direction" && spec.outcome.time) return `${value === "up" ? "Higher" : "Lower"} risk when high`;
  if (column === "direction") return `${value === "up" ? "Rises" : "Falls"} with outcome`;
  return typeof value === "number" ? figure(value) : typeof value === "boolean" ? (value ? "Yes" : "No") : value;
}

/** A variable's plot, and its whole row of the table. */
export function showVariable(job, variable) {
  const [plot, box, query] = [h("div", { class: "plot" }, h("progress", { "aria-label": "Drawing" })), alertBox(), given({ name: variable.name })];
  const interval = (column) => variable[`${column}_low`] != null && ` (${figure(variable[`${column}_low`])} to ${figure(variable[`${column}_high`])})`;
  const isPart = (column) => ["name", "decision", "marks"].includes(column) || column.replace(/_(low|high)$/, "") in variable && /_(low|high)$/.test(column);
  const columns = [...new Set([...SHOWN, ...Object.keys(variable)])].filter((column) => variable[column] != null && !isPart(column));
  const image = (format) => download(`Save as ${format.toUpperCase()}`, job, { part: `variable.${format}?${query}`, ending: `${safe(variable.name)}.${format}` }, box);
  dialog(variable.name, (close) => [
    plot,
    h("p", { class: "aside" }, variable.decision === "excluded" ? "The values as they were given." : "The values are scaled and adjusted as in the analysis."),
    box,
    actions(h("button", { type: "button", class: "primary", autofocus: true, onclick: close }, "Close"), image("svg"), image("png")),
    facts(Object.fromEntries(columns.map((column) => [headingOf(column), [cellOf(variable, column, job), interval(column)]]))),
  ]);
  fetchFile(`${jobPath(job.id)}/variable.svg?${query}`).then(
    (svg) => fill(plot, h("img", { src: URL.createObjectURL(svg), alt: `${variable.name} against the outcome`, onload: ({ target }) => URL.revokeObjectURL(target.src) })),
    (error) => (fill(plot), report(box, error)));
}

export async function variablesTab(job, _, __, signal) {
  const known = new Set(["name"]); // A column stays once it has shown, so that a page of nulls does not shift the others.

  function column(name, at) {
    const sort = here().sort ?? "rank";
    const sorted = { [name]: "ascending", [`-${name}`]: "descending" }[sort];
    const descends = sorted ? sorted === "ascending" : LARGEST_FIRST.includes(name);
    const heading = button(headingOf(name), () => (amend({ sort: descends ? `-${name}` : name }), list.restart()), "link");
    const cell = (variable) => (at ? cellOf(variable, name, job) : button(variable.name, () => showVariable(job, variable), "link"));
    return { heading, cell, head: { "aria-sort": sorted }, style: at > 2 ? "short spare" : at ? "short" : undefined };
  }

  function draw(variables) {
    for (const name of SHOWN) if (variables.some((variable) => variable[name] != null)) known.add(name);
    if (SIZES.some((name) => known.has(name))) known.delete("effect");
    if (!variables.length) return h("p", {}, "No variable matches.");
    return h("div", { class: "wide" }, table(SHOWN.filter((name) => known.has(name)).map(column), variables));
  }

  const query = ({ search, selected, direction, max_q, sort = "rank" }) => ({ search, selected, direction, max_q, sort });
  const list = new List({ path: `${jobPath(job.id)}/variables`, query, draw, signal, limit: 50 });
  list.filter("search", "Search", text("Part of a name"));
  list.filter("selected", "Show", choice([[undefined, "All"], ["true", "Selected"], ["false", "Not selected"]]));
  await list.load();
  if (known.has("direction") || here().direction) list.filter("direction", "Direction", choice([[undefined, "Either"], ["up", "Higher"], ["down", "Lower"]]));
  if (known.has("q_value") || here().max_q) list.filter("max_q", "q-value", choice([[undefined, "Any"], ...["0.01", "0.05", "0.1", "0.25"].map((most) => [most, `At most ${most}`])]));
  return card("", h("p", { class: "aside" }, "Press a name for its plot, and a heading to sort."), list.element);
}

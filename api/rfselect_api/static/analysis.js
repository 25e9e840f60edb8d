// The second step: what was understood, the outcome, and the start.

import { call, openApi } from "./api.js";
import { Columns } from "./columns.js";
import { action, alertBox, field, fill, h, menu, options } from "./dom.js";
import { settings } from "./settings.js";
import { understood } from "./understood.js";

const TASKS = [
  ["", "Decide from its values"],
  ["classification", "Classes"],
  ["regression", "An amount"],
  ["survival", "A time to an event"],
];

export async function submit(job) {
  location.hash = `job=${(await call("v1/jobs", { method: "POST", body: job })).id}`;
}

function columnSearch(columns, outcome, box) {
  const [input, found] = [h("input", { type: "search", placeholder: "Part of its name" }), h("small", { role: "status" })];
  let pause;
  async function search() {
    const names = await columns.search(input.value).catch((error) => void fill(box, error.message));
    if (!names) return;
    found.textContent = names.length ? "The lists now offer the columns that match." : "No column's name contains that.";
    if (names.length === 1 && !outcome.value) {
      outcome.value = names[0];
      outcome.dispatchEvent(new Event("change"));
    }
  }
  input.addEventListener("input", () => {
    clearTimeout(pause);
    pause = setTimeout(search, 250);
  });
  input.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());
  const element = field("Not in the list? Search", input);
  element.append(found);
  return element;
}

/** The element, and a function that gives the job's fields. */
function outcomeChoice(columns, box) {
  const [outcome, task] = [columns.menu("Choose a column…"), menu(TASKS)];
  const [event, eventValue] = [columns.menu("Choose a column…"), menu([])];
  const survival = h("div", { class: "grid" }, field("Event column", event), field("The value that marks an event", eventValue));
  const classes = h("fieldset");
  outcome.required = true;
  if (columns.likely.size === 1) [outcome.value] = columns.likely.keys();

  function refresh() {
    const levels = ["", "classification"].includes(task.value) ? columns.levels(outcome.value) : [];
    event.required = task.value === "survival";
    survival.hidden = !event.required;
    classes.hidden = !levels.length;
    fill(classes, h("legend", {}, "Classes to compare"), levels.map(([level, samples]) =>
      h("label", {}, h("input", { type: "checkbox", value: level, checked: true }), level, samples && h("small", {}, ` (${samples})`))));
  }
  const offerEvents = () => fill(eventValue, options([["", "1, or true"], ...columns.levels(event.value).map(([level]) => [level, level])]));
  for (const control of [outcome, task]) control.addEventListener("change", refresh);
  event.addEventListener("change", offerEvents);
  refresh();
  offerEvents();

  function read() {
    if (event.required) return { outcome: { time: outcome.value, event: event.value, event_value: eventValue.value || undefined } };
    const kept = [...classes.querySelectorAll(":checked")].map(({ value }) => value);
    return { outcome: outcome.value, task: task.value || undefined, classes: classes.querySelector("input:not(:checked)") ? kept : undefined };
  }

  const first = h("div", { class: "grid" }, field("Outcome", outcome), field("It holds", task), columnSearch(columns, outcome, box));
  return [[first, survival, classes], read];
}

export async function analysisView(id, signal) {
  const dataset = await call(`v1/datasets/${id}?wait=60`, { signal });
  if (dataset.status !== "ready") throw new Error(dataset.error?.detail ?? "The file is still being read. Reload in a moment.");
  const [columns, box] = [new Columns(dataset), alertBox()];
  const [description] = await Promise.all([openApi(), columns.search("")]);
  const [outcomeFields, readOutcome] = outcomeChoice(columns, box);
  const [settingFields, readSettings] = settings(columns, description.components.schemas);
  const onsubmit = action(box, () => submit({ dataset_id: dataset.id, ...readOutcome(), ...readSettings() }));
  return [
    h("h1", {}, dataset.name ?? dataset.id),
    understood(dataset),
    h("form", { class: "card", onsubmit },
      h("h2", {}, "What do you want to explain?"),
      outcomeFields,
      settingFields,
      box,
      h("div", { class: "actions" }, h("button", { class: "primary" }, "Start"))),
  ];
}

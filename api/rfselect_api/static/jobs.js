// The project's jobs, newest first.

import { call, openApi } from "./api.js";
import { action, alertBox, button, field, fill, h, menu, moment, table, words } from "./dom.js";
import { methodOf, outcomeOf } from "./job.js";

const HEADINGS = ["Job", "Data", "Method", "Reference", "Submitted", "Status"];

export async function jobsView(_, signal) {
  const statuses = (await openApi()).components.schemas.Job.properties.status.enum;
  const [status, reference] = [menu([["", "Any"], ...statuses.map((name) => [name, words(name)])]), h("input", { type: "search" })];
  const [list, box, names] = [h("div"), alertBox(), new Map()];

  function dataName(id) {
    if (id && !names.has(id)) names.set(id, call(`v1/datasets/${id}`, { signal }).then(({ name }) => name ?? id));
    return names.get(id) ?? "Simulated";
  }

  const row = async (job) => [
    h("a", { href: `#job=${job.id}` }, `${words(job.kind)}: ${outcomeOf(job)}`),
    await dataName(job.dataset_id),
    methodOf(job),
    job.reference,
    moment(job.created_at),
    h("span", { class: `badge ${job.status}` }, words(job.status)),
  ];

  async function load(earlier = [], cursor = "") {
    const filters = Object.entries({ limit: 25, status: status.value, reference: reference.value, cursor }).filter(([, value]) => value);
    const page = await call(`v1/jobs?${new URLSearchParams(filters)}`, { signal });
    const rows = [...earlier, ...(await Promise.all(page.items.map(row)))];
    const none = status.value || reference.value ? "No job matches." : ["No jobs yet. ", h("a", { href: "#" }, "Start an analysis.")];
    fill(list,
      rows.length ? table(HEADINGS, rows) : h("p", {}, none),
      page.next_cursor && h("div", { class: "actions" }, button("Show older jobs", action(box, () => load(rows, page.next_cursor)))));
    if (earlier.length) rows[earlier.length]?.[0].focus();
  }

  await load();
  const onsubmit = action(box, () => load());
  return [
    h("h1", {}, "Jobs"),
    h("section", { class: "card jobs" },
      h("form", { class: "filters", onsubmit }, field("Reference", reference), field("Status", status), h("button", {}, "Find")),
      box,
      list),
  ];
}

// The project's jobs, newest first.

import { call, datasetPath, openApi } from "../kit/api.js";
import { choice, text } from "../kit/controls.js";
import { anchor, card, h, table } from "../kit/dom.js";
import { moment, words } from "../kit/format.js";
import { List } from "../kit/lists.js";
import { settingsOf, titleOf } from "./naming.js";

const badge = ({ status, progress }) =>
  h("span", { class: `badge ${status}` }, status === "running" ? `Running, ${Math.floor(100 * progress)}%` : words(status));

/** `fixed` are filters of the API's. `target` gives the address to which a job leads, or nothing to leave it out. */
export function jobList({ fixed, none, limit, signal, target = ({ id }) => ({ job: id }) }) {
  const columns = [
    { heading: "Job", cell: (job) => [anchor(titleOf(job), target(job)), h("small", {}, settingsOf(job))] },
    !fixed.dataset_id && { heading: "Data", cell: (job) => job.dataset_name ?? job.dataset_id ?? "Simulated" },
    { heading: "Reference", cell: (job) => job.reference },
    { heading: "Submitted", cell: (job) => moment(job.created_at), style: "short" },
    { heading: "Status", cell: badge, style: "short" },
  ];
  const draw = (jobs) => (jobs.some(target) ? table(columns.filter(Boolean), jobs.filter(target), "records") : none());
  return new List({ path: "v1/jobs", query: ({ search, status }) => ({ search, status, ...fixed }), draw, limit, signal });
}

export const jobSearch = () => text("Part of a reference or a dataset's name");

/** `of` is a dataset's id. */
export async function jobsView({ of }, signal) {
  const [description, dataset] = await Promise.all([openApi(), of && call(datasetPath(of), { signal })]);
  const statuses = description.components.schemas.Job.properties.status.enum;
  const [search, status] = [jobSearch(), choice([[undefined, "Any"], ...statuses.map((name) => [name, words(name)])])];
  const none = () => h("p", {}, search.get() || status.get() ? "No job matches." : ["No jobs yet. ", anchor("Start an analysis.", { dataset: of })]);
  const list = jobList({ fixed: { dataset_id: of }, none, signal });
  list.filter("search", "Search", search);
  list.filter("status", "Status", status);
  await list.load();
  list.keepFresh();
  return [h("h1", {}, "Jobs"), dataset && h("p", { class: "byline" }, "On ", anchor(dataset.name ?? of, { dataset: of })), card("", list.element)];
}

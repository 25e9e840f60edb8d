// The upload under way. It goes on while other views show, in a bar above them all.

import { link, redraw } from "../kit/address.js";
import { Problem, datasetPath, send, upload, watch } from "../kit/api.js";
import { anchor, button, fill, h } from "../kit/dom.js";
import { inPageWords } from "../kit/labels.js";

const bar = document.querySelector("#transfer");
let running, failure;

const isAt = (address) => (location.hash || "#") === link(address);
const warnOfLeaving = (event) => event.preventDefault();
const say = (kind, ...content) => fill(bar, h("div", { class: kind }, content, button("Dismiss", () => fill(bar), "link")));

/** The error of an upload that began at this address, for that view to show in the bar's place. */
export function takeFailure(origin) {
  if (failure?.origin !== link(origin)) return undefined;
  const { error } = failure;
  failure = undefined;
  fill(bar);
  return error;
}

/** A message that leads to the view now showing has done its work. */
export function dropStaleNews() {
  if (bar.querySelector("a")?.hash === location.hash) fill(bar);
}

export async function untilRead(id, signal, onTrouble) {
  for await (const dataset of watch(datasetPath(id), signal, onTrouble)) {
    if (dataset.status === "ready") return dataset;
    if (dataset.status === "failed") throw new Problem(dataset.error);
    onTrouble(undefined);
  }
}

async function ingest(path, form, name) {
  const [progress, text] = [h("progress", { value: 0, "aria-label": "Upload" }), h("span", {}, `Sending ${name}…`)];
  fill(bar, h("div", { class: "status" }, text, button("Cancel the upload", () => running.abort()), progress));
  addEventListener("beforeunload", warnOfLeaving);
  const sending = upload(path, form, running.signal, (share) => (progress.value = share));
  const { id } = await sending.finally(() => removeEventListener("beforeunload", warnOfLeaving));
  const tell = (trouble) => (text.textContent = trouble ?? `Reading ${name}…`);
  progress.removeAttribute("value");
  tell();
  try {
    return await untilRead(id, running.signal, tell);
  } catch (error) {
    await send(datasetPath(id), { method: "DELETE" }).catch(() => {}); // Else it can be deleted under Datasets.
    throw error;
  }
}

/** `onReady` is given the new dataset and whether `origin` still shows, and returns the address to go on to. */
export async function transfer({ path, form, name, origin, onReady }) {
  if (running) throw new Error("Another upload is under way. Wait for it, or cancel it.");
  [running, failure] = [new AbortController(), undefined];
  try {
    const dataset = await ingest(path, form, name);
    const watched = isAt(origin);
    const next = await onReady(dataset, watched);
    if (!watched) return say("news", h("span", {}, `${name} has been read.`), anchor("Open it", next));
    fill(bar);
    location.hash = link(next);
  } catch (error) {
    if (error.name === "AbortError") return fill(bar);
    failure = { origin: link(origin), error };
    if (isAt(origin)) return redraw();
    say("error", h("span", {}, `${name} was not stored. ${inPageWords(error.message)}`), anchor("Mend it", origin));
  } finally {
    running = undefined;
  }
}

// Warnings, and errors with their remedies.

import { actions, dialog, button, fill, h } from "./dom.js";
import { inPageWords } from "./labels.js";

export const warnings = (notices) => notices.map(({ detail }) => h("p", { class: "warning" }, inPageWords(detail)));
export const alertBox = () => h("div", { class: "error", role: "alert" });

/** `controlsFor` turns one of the error's remedies into buttons. */
export function report(box, error, controlsFor = () => []) {
  if (error.name === "AbortError") return box;
  const controls = (error.remedies ?? []).flatMap(controlsFor);
  return fill(box, h("p", {}, inPageWords(error.message)), controls.length && actions(controls));
}

/** An event handler that runs once at a time, and shows its failure in `box`. */
export function action(box, work, controlsFor) {
  let running = false;
  return async (event) => {
    event?.preventDefault();
    if (running) return;
    const source = event?.currentTarget;
    running = true;
    source?.setAttribute("aria-busy", "true");
    fill(box);
    try {
      await work(event);
    } catch (error) {
      report(box, error, controlsFor).scrollIntoView({ block: "nearest" });
    } finally {
      running = false;
      source?.removeAttribute("aria-busy");
    }
  };
}

/** Ask before doing `work`. If that fails, the question stays open and says why. */
export function ask(title, content, verb, work) {
  const box = alertBox();
  dialog(title, (close) => h("form", { onsubmit: action(box, async () => (await work(), close())) },
    content, box, actions(button("Cancel", close), h("button", { class: verb === "Delete" ? "danger" : "primary" }, verb))));
}

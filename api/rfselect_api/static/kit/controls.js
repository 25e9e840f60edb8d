// A control is an `input` to label, perhaps within a larger `element`, and `get` and `set` for its JSON value.
// An empty control gives undefined, which leaves the choice to the service.

import { h, options } from "./dom.js";

export function text(placeholder, tag = "input") {
  const input = h(tag, { placeholder });
  return { input, get: () => input.value.trim() || undefined, set: (value) => (input.value = value ?? "") };
}

/** What is no number, such as `auto` or a slip, goes as it was typed, for the service to judge. */
export function number(placeholder = "Default") {
  const control = text(placeholder);
  return { ...control, get: () => (Number.isFinite(Number(control.get())) ? Number(control.get()) : control.get()) };
}

export function lines() {
  const input = h("textarea", { rows: 2, placeholder: "One on each line" });
  function get() {
    const entries = input.value.split("\n").map((line) => line.trim()).filter(Boolean);
    return entries.length ? entries : undefined;
  }
  return { input, get, set: (value) => (input.value = (value ?? []).join("\n")), isList: true };
}

/** `choices` are pairs of a value and its label. The first is the default. */
export function choice(choices) {
  const input = h("select", {}, options(choices.map(([value, label]) => [value ?? "", label])));
  const set = (wanted) => (input.selectedIndex = Math.max(0, choices.findIndex(([value]) => value === wanted)));
  return { input, get: () => choices[input.selectedIndex][0], set, isChoice: true };
}

/** For a control made of several inputs, once its value has changed. */
export const announce = (element) => element.dispatchEvent(new Event("change", { bubbles: true }));

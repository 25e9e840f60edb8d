// A form whose values outlast Back and reload. They stay in the tab's storage until it closes or signs out.

import { button, field } from "./dom.js";
import { labelOf, valueLabel } from "./labels.js";

export const drafts = {
  get: (name) => JSON.parse(sessionStorage.getItem(`draft ${name}`)) ?? undefined,
  delete: (name) => sessionStorage.removeItem(`draft ${name}`),
  set(name, values) {
    try {
      sessionStorage.setItem(`draft ${name}`, JSON.stringify(values));
    } catch {
      drafts.delete(name); // It is past the browser's quota, and an older draft would mislead.
    }
  },
};

export class Form {
  #name;
  #fields = new Map();
  #listeners = [];

  /** `values` are by place, such as `forest.trees`. */
  constructor(name, initial = {}) {
    this.#name = name;
    this.values = drafts.get(name) ?? initial;
  }

  /** The labelled element of a new field. */
  add(place, control, hint) {
    const shown = control.element ?? control.input;
    const element = control.input ? field(labelOf(place), control.input, hint, shown) : shown;
    control.set(this.values[place]);
    for (const name of ["input", "change"]) shown.addEventListener(name, () => this.#keep(place, control.get()));
    this.#fields.set(place, { control, element });
    return element;
  }

  set(place, value) {
    this.#fields.get(place)?.control.set(value);
    this.#keep(place, value);
  }

  onChange(listener) {
    this.#listeners.push(listener);
  }

  /** A hidden field keeps its value, but is not among the `entries`. */
  showOnly(applies) {
    for (const [place, { element }] of this.#fields) element.hidden = !applies(place);
  }

  get entries() {
    const shown = [...this.#fields].filter(([, { element }]) => !element.hidden);
    return shown.map(([place]) => [place, this.values[place]]).filter(([, value]) => value != null);
  }

  /** The buttons for one of an error's remedies. `then` follows a change. */
  remedy({ field: place, values }, then = () => {}) {
    const { control, element } = this.#fields.get(place) ?? {};
    if (!control || element.hidden) return [];
    if (!values.length) return button(`Go to “${labelOf(place)}”`, () => reveal(element));
    return values.map((value) => {
      const shown = control.isChoice ? valueLabel(value) : value;
      return button(control.isList ? `Add “${shown}” to “${labelOf(place)}”` : `${labelOf(place)}: ${shown}`, () => {
        this.set(place, control.isList ? [...(this.values[place] || []), value] : value);
        then();
      });
    });
  }

  #keep(place, value) {
    if (JSON.stringify(value) === JSON.stringify(this.values[place])) return;
    this.values[place] = value;
    drafts.set(this.#name, this.values);
    for (const listener of this.#listeners) listener(place);
  }
}

function reveal(element) {
  element.closest("details")?.setAttribute("open", "");
  element.querySelector("input, select, textarea").focus();
}

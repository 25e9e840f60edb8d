// Menus of a dataset's columns. There may be a million, so the likely ones come first and the rest by search.

import { call } from "./api.js";
import { fill, h, options } from "./dom.js";

const MOST_LISTED = 200;

export class Columns {
  #menus = new Map();
  #found = [];
  #known = new Map();
  #latest = "";

  constructor(dataset) {
    this.dataset = dataset;
    this.likely = new Map(dataset.likely_outcomes.map((outcome) => [outcome.name, outcome]));
  }

  menu(empty) {
    const select = h("select");
    this.#menus.set(select, empty);
    this.#refill(select);
    return select;
  }

  /** Make every menu offer the columns whose names contain `text`. Returns their names. */
  async search(text) {
    this.#latest = text;
    const query = new URLSearchParams({ search: text, limit: MOST_LISTED });
    const { items } = await call(`v1/datasets/${this.dataset.id}/columns?${query}`);
    if (text !== this.#latest) return null;
    for (const column of items) this.#known.set(column.name, column);
    this.#found = items.map(({ name }) => name);
    for (const select of this.#menus.keys()) this.#refill(select);
    return this.#found;
  }

  /** Pairs of a level and its samples, where they are known. */
  levels(name) {
    const counted = this.likely.get(name)?.levels;
    return counted ? Object.entries(counted) : (this.#known.get(name)?.levels ?? []).map((level) => [level]);
  }

  #refill(select) {
    const chosen = select.value;
    const others = [...new Set([chosen, ...this.#found])].filter((name) => name && !this.likely.has(name));
    const group = (label, names) => names.length && h("optgroup", { label }, options(names.map((name) => [name, name])));
    fill(select, options([["", this.#menus.get(select)]]), group("Likely columns", [...this.likely.keys()]), group("Other columns", others));
    select.value = chosen;
  }
}

// Choosing among a dataset's columns. There may be a million, so the likely ones come first and the rest by search.

import { call, datasetPath } from "../kit/api.js";
import { announce } from "../kit/controls.js";
import { afterTyping, fill, h, latestOnly, options } from "../kit/dom.js";

const MOST_LISTED = 200;
const [NONE, SEARCH, COLUMN] = ["none", "search", "column "];

export class Columns {
  #levels = new Map();

  static async of(dataset, signal) {
    const columns = Object.assign(new Columns(), { dataset, signal, likely: dataset.likely_outcomes.map(({ name }) => name) });
    columns.first = await columns.find("", signal);
    return columns;
  }

  async find(search, signal) {
    const { items } = await call(`${datasetPath(this.dataset.id)}/columns`, { query: { search, limit: MOST_LISTED }, signal });
    return items.map(({ name }) => name);
  }

  /** Each with its `name` and `samples`. None for a column that has too many to list, or is unknown. */
  async levels(column) {
    if (!this.#levels.has(column)) {
      const asked = call(`${datasetPath(this.dataset.id)}/levels`, { query: { column, limit: MOST_LISTED }, signal: this.signal });
      this.#levels.set(column, asked.then(({ items, next_cursor: more }) => (more ? [] : items), () => (this.#levels.delete(column), [])));
    }
    return this.#levels.get(column);
  }

  /** A control for a name or, with `many`, a list of them. `none` labels a choice that gives false. */
  picker({ empty, none, many }) {
    const [input, chips, note] = [h("select"), h("div", { class: "chips" }), h("small", { role: "status" })];
    const search = h("input", { type: "search", placeholder: "Part of its name", "aria-label": "Search the columns", hidden: true });
    const element = h("div", { class: "picker" }, chips, input, search, note);
    const nextSignal = latestOnly(this.signal);
    let [chosen, found] = [[], undefined]; // `chosen` is false for `none`

    const get = () => (chosen === false ? false : many && chosen.length ? chosen : chosen[0]);
    const change = (names) => ((chosen = names), draw(), announce(element));
    const pick = (name) => change(many ? [...new Set([...(chosen || []), name])] : [name]);
    const group = (label, names) => names.length && h("optgroup", { label }, options(names.map((name) => [COLUMN + name, name])));
    const chip = (name) => h("button", { type: "button", "aria-label": `Remove ${name}`, onclick: () => (change(chosen.filter((other) => other !== name)), input.focus()) }, `${name} ×`);

    const draw = () => {
      const names = chosen || [];
      const likely = found ? [] : this.likely;
      const others = [...new Set([...(many ? [] : names), ...(found ?? this.first)])].filter((name) => !likely.includes(name));
      const special = [["", many && names.length ? "Add another…" : empty], none && [NONE, none], this.first.length === MOST_LISTED && [SEARCH, "Search all columns…"]];
      fill(input, options(special.filter(Boolean)), group("Likely columns", likely), group(found ? "Matches" : "Other columns", others));
      fill(chips, many && names.map(chip));
      input.value = chosen === false ? NONE : many || !names.length ? "" : COLUMN + names[0];
    };

    input.addEventListener("change", () => {
      const { value } = input;
      if (value.startsWith(COLUMN)) return pick(value.slice(COLUMN.length));
      change(value === NONE ? false : many && value === SEARCH ? chosen : []);
      if (value === SEARCH) ((search.hidden = false), search.focus());
    });
    search.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());
    search.addEventListener("input", afterTyping(async () => {
      const typed = search.value.trim();
      try {
        found = typed ? await this.find(typed, nextSignal()) : (nextSignal(), undefined);
      } catch (error) {
        return error.name === "AbortError" || fill(note, error.message);
      }
      fill(note, found && (found.length ? "The list above now holds the matches." : "No column's name contains that."));
      if (many || !found) return draw();
      change(found.length === 1 ? found : found.filter((name) => name === typed));
    }));
    return { input, element, get, set: (value) => ((chosen = value === false ? false : [value ?? []].flat()), draw()), isList: many };
  }
}

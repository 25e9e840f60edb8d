// A list of the API's, a page at a time, so that it costs the same however long it is.

import { amend, here } from "./address.js";
import { call, pause } from "./api.js";
import { actions, afterTyping, button, field, fill, h, latestOnly } from "./dom.js";
import { alertBox, report } from "./messages.js";

export class List {
  #cursors = [];
  #drawn;
  #box = alertBox();
  #page = h("div");
  #filters = h("div", { class: "filters" });
  element = h("div", {}, this.#filters, this.#box, this.#page);

  /** `query` gives the API's parameters for the address's. `draw` is given a page's items. */
  constructor({ path, query, draw, signal, limit = 25 }) {
    Object.assign(this, { path, query, draw, signal, limit, nextSignal: latestOnly(signal) });
  }

  /** Add a control whose value is kept in the address. */
  filter(name, label, { input, get, set }) {
    const reload = afterTyping(() => this.restart());
    set(here()[name]);
    input.addEventListener("input", () => (amend({ [name]: get() }), reload()));
    this.#filters.append(field(label, input));
  }

  restart() {
    this.#cursors = [];
    return this.load();
  }

  async load() {
    const query = { ...this.query(here()), limit: this.limit, cursor: this.#cursors.at(-1) };
    try {
      const page = await call(this.path, { query, signal: this.nextSignal() });
      if (!page.items.length && this.#cursors.pop()) return await this.load();
      fill(this.#box);
      this.#show(page, JSON.stringify([query, page]));
    } catch (error) {
      report(this.#box, error);
    }
  }

  /** Follow the service's changes for as long as the view shows. */
  async keepFresh() {
    while ((await pause(2), !this.signal.aborted)) if (!document.hidden) await this.load();
  }

  #show({ items, next_cursor: next }, content) {
    if (content === this.#drawn) return;
    this.#drawn = content;
    const turn = (label, change) => button(label, async () => (change(), await this.load(), this.element.scrollIntoView({ block: "nearest" })));
    const turns = [
      this.#cursors.length && turn("Previous page", () => this.#cursors.pop()),
      next && turn("Next page", () => this.#cursors.at(-1) === next || this.#cursors.push(next)),
    ].filter(Boolean);
    keepingFocus(this.#page, () => fill(this.#page, this.draw(items), turns.length && actions(turns)));
  }
}

/** So that a keyboard's place survives the redrawing of a list. */
function keepingFocus(element, redraw) {
  const identity = (control) => control.href ?? control.ariaLabel ?? control.textContent;
  const focused = element.contains(document.activeElement) && identity(document.activeElement);
  redraw();
  [...element.querySelectorAll("a, button")].find((control) => identity(control) === focused)?.focus({ preventScroll: true });
}

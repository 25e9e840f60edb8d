// Building elements. Text only ever enters the page as a text node, so no name can become markup.

import { link } from "./address.js";

export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, ...children);
}

/** Replace an element's children, skipping the empty ones that `condition && child` leaves. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

let fields = 0;

/** `shown` is the `input` with whatever surrounds it. */
export function field(label, input, hint, shown = input) {
  input.id = `field-${++fields}`;
  if (hint) input.setAttribute("aria-describedby", `${input.id}-hint`);
  const note = hint && h("small", { id: `${input.id}-hint` }, prose(hint));
  return h("div", { class: "field" }, h("label", { for: input.id }, label), shown, note);
}

/** `choices` are pairs of a value and its label. */
export const options = (choices) => choices.map(([value, label]) => h("option", { value }, label));
export const button = (label, onclick, kind) => h("button", { type: "button", class: kind, onclick }, label);
export const anchor = (label, address, kind) => h("a", { href: link(address), class: kind }, label);
export const card = (title, ...children) => h("section", { class: "card" }, title && h("h2", {}, title), children);
export const grid = (...children) => h("div", { class: "grid" }, children);
export const actions = (...children) => h("div", { class: "actions" }, children);

/** Backticks mark code, as in the API's own descriptions. */
const prose = (text) => text.split("`").map((part, at) => (at % 2 ? h("code", {}, part) : part));

export function facts(entries) {
  const known = Object.entries(entries).filter(([, text]) => text);
  return h("dl", { class: "facts" }, known.map(([name, text]) => h("div", {}, h("dt", {}, name), h("dd", {}, text))));
}

/** A column has a `heading` and a `cell` function, and may have a `style` and the attributes of its `head`. */
export function table(columns, items, kind) {
  const head = columns.map((column) => h("th", { scope: "col", class: column.style, ...column.head }, column.heading));
  const cells = (item) => columns.map(({ heading, cell, style }) =>
    h("td", { class: style, "data-heading": typeof heading === "string" && heading }, cell(item)));
  return h("table", { class: kind }, h("thead", {}, h("tr", {}, head)), h("tbody", {}, items.map((item) => h("tr", {}, cells(item)))));
}

/** A window over the page, until it is closed or the view changes. `content` is given the function that closes it. */
export function dialog(title, content) {
  const close = () => element.close();
  const element = h("dialog", { "aria-label": title, onclose: () => element.remove() }, h("h2", {}, title), content(close));
  document.querySelector("main").append(element);
  element.showModal();
  return element;
}

/** An event handler that waits for the typing to stop. */
export function afterTyping(work) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(work, 250);
  };
}

/** A function that aborts the signal that it gave last, and gives a new one. All end with `whole`. */
export function latestOnly(whole) {
  let controller;
  return () => {
    controller?.abort();
    controller = new AbortController();
    return AbortSignal.any([whole, controller.signal]);
  };
}

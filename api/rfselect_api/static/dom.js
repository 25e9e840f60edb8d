// Building elements. Text only ever enters the page as a text node, so no name can become markup.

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

export function field(label, control, hint) {
  control.id = `field-${++fields}`;
  if (hint) control.setAttribute("aria-describedby", `${control.id}-hint`);
  const note = hint && h("small", { id: `${control.id}-hint` }, prose(hint));
  return h("div", { class: "field" }, h("label", { for: control.id }, label), control, note);
}

/** `choices` are pairs of a value and its label. */
export const options = (choices) => choices.map(([value, label]) => h("option", { value }, label));
export const menu = (choices) => h("select", {}, options(choices));

/** The API's own descriptions, in which backticks mark code. */
export const prose = (text = "") => text.split("`").map((part, at) => (at % 2 ? h("code", {}, part) : part));

export function facts(entries) {
  const known = Object.entries(entries).filter(([, text]) => text);
  return h("dl", { class: "facts" }, known.map(([name, text]) => h("div", {}, h("dt", {}, name), h("dd", {}, text))));
}

export function table(headings, rows) {
  const head = h("thead", {}, h("tr", {}, headings.map((heading) => h("th", { scope: "col" }, heading))));
  const cells = (row) => row.map((cell, at) => h("td", { "data-heading": headings[at] }, cell));
  return h("table", {}, head, h("tbody", {}, rows.map((row) => h("tr", {}, cells(row)))));
}

export const warnings = (notices) => notices.map(({ detail }) => h("p", { class: "warning" }, detail));
export const alertBox = () => h("p", { class: "error", role: "alert" });

/** An event handler that runs once at a time, and shows its failure in `box`. */
export function action(box, work) {
  let running = false;
  return async (event) => {
    event?.preventDefault();
    if (running) return;
    const source = event?.currentTarget;
    running = true;
    source?.setAttribute("aria-busy", "true");
    box.textContent = "";
    try {
      await work(event);
    } catch (error) {
      if (error.name === "AbortError") return;
      box.textContent = error.message;
      box.scrollIntoView({ block: "nearest" });
    } finally {
      running = false;
      source?.removeAttribute("aria-busy");
    }
  };
}

export const button = (label, onclick, kind) => h("button", { type: "button", class: kind, onclick }, label);
export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
export const words = (name) => name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");
export const moment = (text) => new Date(text).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

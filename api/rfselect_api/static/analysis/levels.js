// Controls that choose among a column's values: the classes to compare, the event, and filters on samples.

import { announce } from "../kit/controls.js";
import { button, field, fill, h, options } from "../kit/dom.js";
import { labelOf } from "../kit/labels.js";

/** `onTick` is given the names that are ticked. */
function tickBoxes(legend, levels, ticked, onTick) {
  const boxes = levels.map(({ name }) => h("input", { type: "checkbox", value: name, checked: ticked.includes(name) }));
  const onchange = () => onTick(boxes.filter(({ checked }) => checked).map(({ value }) => value));
  return h("fieldset", { onchange }, h("legend", {}, legend),
    levels.map(({ name, samples }, at) => h("label", {}, boxes[at], name, h("small", {}, ` (${samples})`))));
}

const namesOf = (levels) => levels.map(({ name }) => name);

/** The first of `classes` is the reference. They stay unset while all are ticked and no reference is chosen. */
export function classChoice() {
  const [element, reference] = [h("div", { class: "grid" }), h("select")];
  const referenceField = field("Reference class", reference, "Effects are stated against it. Usually the controls.");
  let [levels, classes, usual] = [[], undefined, undefined];
  const ticked = () => classes ?? namesOf(levels);
  const ledBy = (first, names) => names.toSorted((one, other) => (other === first) - (one === first));

  function offerReferences() {
    fill(reference, options([...(classes ? [] : [["", usual ? `Automatic: ${usual}` : "Automatic"]]), ...ticked().map((name) => [name, name])]));
  }

  function draw() {
    const onTick = (names) => ((classes = ledBy(classes?.[0] ?? usual, names)), offerReferences());
    fill(element, tickBoxes(labelOf("classes"), levels, ticked(), onTick), referenceField);
    offerReferences();
  }

  reference.addEventListener("change", () => ((classes = ledBy(reference.value, ticked())), offerReferences()));
  return {
    element,
    get: () => classes,
    set: (value) => ((classes = value?.map(String)), draw()),
    offer: (offered) => ((levels = offered), (usual = undefined), draw()),
    /** The reference that the service would choose. */
    inferred: (name) => classes || name === usual || ((usual = name), offerReferences()),
  };
}

export function eventChoice() {
  const input = h("select");
  let [levels, value] = [[], undefined];
  function draw() {
    const names = new Set([...namesOf(levels), ...(value == null ? [] : [value])]);
    fill(input, options([["", "1, or true"], ...[...names].map((name) => [name, name])])).value = value ?? "";
  }
  input.addEventListener("input", () => (value = input.value || undefined));
  input.addEventListener("change", () => (value = input.value || undefined));
  return { input, get: () => value, set: (given) => ((value = given?.toString()), draw()), offer: (offered) => ((levels = offered), draw()) };
}

/** For `where`: columns, each with the values to keep. */
export function sampleFilter(columns) {
  const [picker, filters, note] = [columns.picker({ empty: "Choose a column…" }), h("div"), h("small", { role: "status" })];
  const element = h("div", {}, filters, picker.element, note);
  let kept = new Map();

  async function draw() {
    const drawn = await Promise.all([...kept].map(async ([column, values]) => {
      const remove = button("Remove", () => (kept.delete(column), draw(), announce(element)), "link");
      return tickBoxes([column, " ", remove], await columns.levels(column), values.map(String), (names) => kept.set(column, names));
    }));
    fill(filters, drawn);
  }

  picker.element.addEventListener("change", async () => {
    const column = picker.get();
    if (!column) return;
    picker.set(undefined);
    const levels = await columns.levels(column);
    fill(note, !levels.length && `${column} has too many different values to list.`);
    if (levels.length && !kept.has(column)) kept.set(column, namesOf(levels));
    announce(element);
    draw();
  });
  picker.set(undefined);
  const set = (value) => ((kept = new Map(Object.entries(value ?? {}))), draw());
  return { input: picker.input, element, get: () => (kept.size ? Object.fromEntries(kept) : undefined), set };
}

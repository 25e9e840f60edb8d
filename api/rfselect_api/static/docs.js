// The API's manual, drawn from its OpenAPI document.

import { openApi } from "./api.js";
import { fill, h, prose, table, words } from "./dom.js";

const LIMITS = { minimum: "≥", exclusiveMinimum: ">", maximum: "≤", exclusiveMaximum: "<" };
const between = (parts, separator) => parts.flatMap((part, at) => (at ? [separator, part] : [part]));
const paragraphs = (text = "") => text.split("\n\n").map((part) => part.trim() && h("p", {}, prose(part.trim().replaceAll("\n", " "))));
const code = (value) => h("code", {}, JSON.stringify(value));

function typeOf(schema = {}) {
  const name = schema.$ref?.split("/").pop();
  if (name) return h("a", { href: `#${name}` }, name);
  const choices = (schema.anyOf ?? schema.oneOf)?.map(typeOf) ?? schema.enum?.map(code);
  if (choices) return between(choices, " or ");
  if ("const" in schema) return code(schema.const);
  if (schema.type === "array") return ["list of (", typeOf(schema.items), ")"];
  const limits = Object.entries(LIMITS).filter(([limit]) => limit in schema).map(([limit, sign]) => ` ${sign} ${schema[limit]}`);
  return (schema.format === "binary" ? "file" : (schema.format ?? schema.type ?? "anything")) + limits.join(",");
}

function fieldRow(name, schema, required, meaning = schema.description) {
  const usual = schema.default != null && typeof schema.default !== "object" && [" Default: ", code(schema.default)];
  return [[h("code", {}, name), required && h("small", {}, " required")], typeOf(schema), [prose(meaning), usual]];
}

function fieldsOf(schema) {
  if (!schema.properties) return h("p", {}, typeOf(schema));
  const rows = Object.entries(schema.properties).map(([name, own]) => fieldRow(name, own, schema.required?.includes(name)));
  return table(["Field", "Type", "Meaning"], rows);
}

function operation(path, method, { operationId, summary, description, parameters = [], requestBody, responses }) {
  const bodies = Object.entries(requestBody?.content ?? {}).map(([type, { schema, examples = {} }]) => [
    h("h3", {}, `Body: ${type}`),
    fieldsOf(schema),
    Object.values(examples).map(({ value }) => h("pre", {}, JSON.stringify(value, null, 2))),
  ]);
  const given = parameters.map((each) => fieldRow(each.name, each.schema, each.required, `In the ${each.in}. ${each.description ?? ""}`));
  const answers = Object.entries(responses).map(([status, { description: meaning, content = {} }]) => [
    status,
    between(Object.entries(content).map(([type, { schema }]) => (type.endsWith("json") ? typeOf(schema) : type)), " or "),
    prose(meaning),
  ]);
  return h("details", { id: operationId },
    h("summary", {}, h("code", {}, `${method.toUpperCase()} ${path}`), h("small", {}, ` ${words(summary.toLowerCase())}`)),
    paragraphs(description),
    given.length && table(["Parameter", "Type", "Meaning"], given),
    bodies,
    h("h3", {}, "Answers"),
    table(["Status", "Body", "Meaning"], answers));
}

function openTarget() {
  const target = document.getElementById(location.hash.slice(1));
  target?.setAttribute("open", "");
  target?.scrollIntoView();
}

const { info, paths, components } = await openApi();
const sections = new Map();
for (const [path, methods] of Object.entries(paths)) {
  for (const [method, own] of Object.entries(methods)) {
    const tag = own.tags?.[0] ?? "other";
    sections.set(tag, [...(sections.get(tag) ?? []), operation(path, method, own)]);
  }
}
sections.set("schemas", Object.keys(components.schemas).sort().map((name) =>
  h("details", { id: name }, h("summary", {}, h("code", {}, name)), paragraphs(components.schemas[name].description), fieldsOf(components.schemas[name]))));
fill(document.querySelector("main"),
  h("h1", {}, `The ${info.title} API `, h("small", {}, info.version)),
  paragraphs(info.description),
  [...sections].map(([tag, entries]) => h("section", { class: "card manual" }, h("h2", {}, words(tag)), entries)));
addEventListener("hashchange", openTarget);
openTarget();

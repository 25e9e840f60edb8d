// Between the form's values, which are by place, and the API's job.

const isObject = (value) => value?.constructor === Object;
const isEmpty = (value) => value == null || (typeof value === "object" && !Object.keys(value).length);
const NESTED = ["outcome", "method", "importance", "forest"];

function moreFields(text = "{}") {
  let fields;
  try {
    fields = JSON.parse(text);
  } catch (error) {
    throw new Error(`“More fields” is not JSON: ${error.message}`);
  }
  if (!isObject(fields)) throw new Error("“More fields” must be one JSON object, in curly brackets.");
  return fields;
}

function put(job, place, value) {
  const [outer, inner] = place.split(".");
  job[outer] = inner ? { ...job[outer], [inner]: value } : value;
}

export function toJob(entries) {
  const [{ more, ...values }, job] = [Object.fromEntries(entries), {}];
  if (values.task === "survival") values.outcome = { time: values.outcome };
  for (const [place, value] of Object.entries(values)) put(job, place, value);
  for (const [name, value] of Object.entries(moreFields(more))) {
    job[name] = isObject(value) && isObject(job[name]) ? { ...job[name], ...value } : value;
  }
  return job;
}

/** What is none of the form's `places` goes to “More fields”, so nothing of the job is dropped. */
export function toValues(request, places) {
  const [job, values, more] = [{ ...request }, {}, {}];
  for (const name of ["method", "importance"]) if (typeof job[name] === "string") job[name] = { name: job[name] };
  const entries = Object.entries(job).flatMap(([name, value]) =>
    NESTED.includes(name) && isObject(value) ? Object.entries(value).map(([inner, each]) => [`${name}.${inner}`, each]) : [[name, value]]);
  for (const [place, value] of entries.filter(([, value]) => !isEmpty(value))) {
    if (place === "outcome.time" && places.includes("outcome")) Object.assign(values, { outcome: value, task: "survival" });
    else if (places.includes(place)) values[place] = value;
    else put(more, place, value);
  }
  return { ...values, more: isEmpty(more) ? undefined : JSON.stringify(more) };
}

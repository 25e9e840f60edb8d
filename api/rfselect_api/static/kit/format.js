// Numbers, times and lists as people read them.

export const whole = (number) => number.toLocaleString("en");
export const count = (number, noun) => `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;
export const words = (name) => name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");
export const moment = (text) => new Date(text).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

export function duration(seconds) {
  if (seconds < 90) return `${Math.ceil(seconds)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${Math.round(seconds / 3600)} h`;
}

export function figure(number, digits = 3) {
  if (number == null) return "";
  if (Math.abs(number) >= 1000) return whole(Math.round(number));
  return number && Math.abs(number) < 0.001 ? number.toExponential(1) : String(Number(number.toPrecision(digits)));
}

/** The first few of `total` names. */
export function some(names, total = names.length, most = 5) {
  const shown = names.slice(0, most);
  return shown.join(", ") + (total > shown.length && shown.length ? ` and ${whole(total - shown.length)} more` : "");
}

// The public API. The key lasts as long as the tab, and travels only in the Authorization header.

import { given } from "./address.js";

const KEY = "rfselect-key";
const UNREACHABLE = "The service cannot be reached. Check that it is running, and try again.";
const UPLOAD_BROKEN = "The upload broke off. Check the connection, and send it again. If you have changed a file since choosing it, choose it again.";

export const session = {
  get key() {
    return sessionStorage.getItem(KEY);
  },
  start: (key) => sessionStorage.setItem(KEY, key),
  end: () => sessionStorage.removeItem(KEY),
};

/** From a problem document, or from the `error` of a dataset or job. */
export class Problem extends Error {
  constructor({ status, detail, remedies }) {
    super(detail ?? `The service answered with status ${status}.`);
    Object.assign(this, { status, remedies });
    if (status === 401 && session.key) dispatchEvent(new CustomEvent("keyrefused", { detail }));
  }

  /** Whether the same request may work a moment later. */
  get passing() {
    return [0, 429, 502, 503, 504].includes(this.status);
  }
}

export const datasetPath = (id) => `v1/datasets/${encodeURIComponent(id)}`;
export const jobPath = (id) => `v1/jobs/${encodeURIComponent(id)}`;

export async function send(path, { method = "GET", query, body, signal, key = session.key } = {}) {
  const headers = { Authorization: `Bearer ${key}`, ...(body && { "Content-Type": "application/json" }) };
  const address = query ? `${path}?${given(query)}` : path;
  const response = await fetch(address, { method, headers, signal, body: JSON.stringify(body) }).catch((error) => {
    throw error.name === "AbortError" ? error : new Problem({ status: 0, detail: UNREACHABLE });
  });
  if (!response.ok) throw new Problem({ ...(await response.json().catch(() => ({}))), status: response.status });
  return response;
}

export const call = async (path, settings) => (await send(path, settings)).json();
export const fetchFile = async (path, settings) => (await send(path, settings)).blob();
export const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, 1000 * seconds));

/** Yield a job or dataset again and again, riding out a restart of the service, until the caller stops. */
export async function* watch(path, signal, onTrouble) {
  for (let wait = 0; ; ) {
    try {
      yield await call(path, { query: { wait }, signal });
      wait = 1;
    } catch (error) {
      if (!error.passing) throw error;
      onTrouble("The service does not answer. This page keeps trying.");
      wait = 0; // So that the message goes as soon as the service is back.
      await pause(2);
    }
  }
}

/** With XMLHttpRequest, since fetch tells nothing of an upload's progress. */
export function upload(path, form, signal, onProgress) {
  return new Promise((resolve, reject) => {
    const request = Object.assign(new XMLHttpRequest(), { responseType: "json" });
    request.open("POST", path);
    request.setRequestHeader("Authorization", `Bearer ${session.key}`);
    request.setRequestHeader("Prefer", "respond-async");
    request.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
    request.onabort = () => reject(signal.reason);
    request.onerror = () => reject(new Problem({ status: 0, detail: UPLOAD_BROKEN }));
    request.onload = () =>
      request.status < 300 ? resolve(request.response) : reject(new Problem({ ...request.response, status: request.status }));
    signal.addEventListener("abort", () => request.abort());
    request.send(form);
  });
}

let description;
export const openApi = async () => (description ??= await call("openapi.json"));

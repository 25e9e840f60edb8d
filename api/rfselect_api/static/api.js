// The public API. The key lasts as long as the tab, and travels only in the Authorization header.

const KEY = "rfselect-key";
const UNREACHABLE = "The service cannot be reached. Check that it is running, and try again.";

export const session = {
  get key() {
    return sessionStorage.getItem(KEY);
  },
  start: (key) => sessionStorage.setItem(KEY, key),
  end: () => sessionStorage.removeItem(KEY),
};

class Problem extends Error {
  constructor(status, detail) {
    super(detail ?? `The service answered with status ${status}.`);
    this.status = status;
    if (status === 401 && session.key) dispatchEvent(new CustomEvent("keyrefused", { detail }));
  }

  /** Whether the same request may work a moment later. */
  get passing() {
    return [0, 429, 502, 503, 504].includes(this.status);
  }
}

export async function send(path, { method = "GET", body, signal, key = session.key } = {}) {
  const headers = { Authorization: `Bearer ${key}`, ...(body && { "Content-Type": "application/json" }) };
  const response = await fetch(path, { method, headers, signal, body: JSON.stringify(body) }).catch((error) => {
    throw error.name === "AbortError" ? error : new Problem(0, UNREACHABLE);
  });
  if (!response.ok) throw new Problem(response.status, (await response.json().catch(() => ({}))).detail);
  return response;
}

export const call = async (path, settings) => (await send(path, settings)).json();
export const fetchFile = async (path, settings) => (await send(path, settings)).blob();

/** Yield a job or dataset again and again, riding out a restart of the service, until the caller stops. */
export async function* watch(path, signal, onTrouble) {
  for (let wait = 0; ; wait = 1) {
    try {
      yield await call(`${path}?wait=${wait}`, { signal });
    } catch (error) {
      if (!error.passing) throw error;
      onTrouble("The service does not answer. Nothing is lost, and this page keeps trying.");
      await new Promise((resolve) => setTimeout(resolve, 2000));
    }
  }
}

/** With XMLHttpRequest, since fetch tells nothing of an upload's progress. */
export function upload(form, onProgress) {
  return new Promise((resolve, reject) => {
    const request = Object.assign(new XMLHttpRequest(), { responseType: "json" });
    request.open("POST", "v1/datasets");
    request.setRequestHeader("Authorization", `Bearer ${session.key}`);
    request.setRequestHeader("Prefer", "respond-async");
    request.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
    request.onerror = () =>
      reject(new Problem(0, "The upload failed. If you have changed a file since choosing it, choose it again."));
    request.onload = () =>
      request.status < 300 ? resolve(request.response) : reject(new Problem(request.status, request.response?.detail));
    request.send(form);
  });
}

export function save(blob, name) {
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

let description;
export const openApi = async () => (description ??= await (await fetch("openapi.json")).json());

// Signing in, and which view each address shows.

import { datasetView } from "./data/dataset.js";
import { libraryView } from "./data/library.js";
import { dropStaleNews } from "./data/transfer.js";
import { uploadView } from "./data/upload.js";
import { jobView } from "./jobs/job.js";
import { jobsView } from "./jobs/list.js";
import { here } from "./kit/address.js";
import { send, session } from "./kit/api.js";
import { field, fill, h } from "./kit/dom.js";
import { action, alertBox, report } from "./kit/messages.js";

// Each is given the address's fields and a signal that aborts when it is left. Any other address is an upload.
const VIEWS = { datasets: libraryView, dataset: datasetView, jobs: jobsView, job: jobView };
const main = document.querySelector("main");
let leaving = new AbortController();

function signInView(message) {
  const key = h("input", { type: "password", required: true, autocomplete: "current-password" });
  const box = fill(alertBox(), message);
  const onsubmit = action(box, async () => {
    const typed = key.value.trim();
    if (!/^[ -~]+$/.test(typed)) throw new Error("A key holds only plain letters, digits and signs. Copy it again.");
    await send("v1/jobs?limit=1", { key: typed });
    session.start(typed);
    show();
  });
  return [
    h("h1", {}, "Which of your variables are really related to the outcome?"),
    h("form", { class: "card narrow", onsubmit },
      h("input", { autocomplete: "username", value: "rfselect", hidden: true }), // for password managers
      field("Your key", key, "Ask the service's administrator for one. On your own computer, `rfselect serve` prints it."),
      box,
      h("button", { class: "primary" }, "Sign in")),
  ];
}

async function show(message) {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  const key = location.hash.match(/^#key=(.+)/)?.[1];
  if (key) {
    session.start(decodeURIComponent(key));
    history.replaceState(null, "", location.pathname);
  }
  const address = here();
  const view = VIEWS[Object.keys(VIEWS).find((name) => name in address)] ?? uploadView;
  for (const link of document.querySelectorAll(".signed-in")) link.hidden = !session.key;
  dropStaleNews();
  main.inert = true; // What is typed into the view that is leaving would be lost.
  let content;
  try {
    content = session.key ? await view(address, signal) : signInView(message);
  } catch (error) {
    content = [h("h1", {}, "This cannot be shown"), report(alertBox(), error)];
  }
  if (signal.aborted) return;
  main.inert = false;
  // Keyboards and screen readers start again at the heading, as after loading a page.
  const heading = fill(main, content).querySelector("h1");
  document.title = `${heading.textContent} · rfselect`;
  heading.tabIndex = -1;
  heading.focus({ preventScroll: true });
  scrollTo(0, 0);
}

addEventListener("hashchange", () => show());
addEventListener("keyrefused", ({ detail }) => {
  session.end();
  show(detail);
});
// A file dropped beside its target would otherwise replace the page.
for (const name of ["dragover", "drop"]) addEventListener(name, (event) => event.preventDefault());
document.querySelector("#sign-out").addEventListener("click", () => {
  sessionStorage.clear(); // the key, and whatever was typed
  location.replace(location.pathname);
});
show();

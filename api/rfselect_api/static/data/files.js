// Choosing the files of an upload. A browser forgets them on reload, so the form keeps their names to ask for.

import { button, fill, grid, h } from "../kit/dom.js";

const ZONES = {
  file: ["Data file", "CSV, Excel, GEO, MaxQuant, Olink, BIOM, VCF, h5ad, rds and more, either way round. You can drop its sample sheet with it."],
  samples: ["Sample sheet", "A row for each sample, with its outcome, batch or subject. Only if the data file lacks these."],
};
const SHEET_NAME = /sample|sheet|meta(?!b|ph|g)|pheno|clinical|coldata|design|\.cls$/i;

/** Of two files, the sheet is the one that is named like one, or else the smaller. */
function sorted(pair) {
  const named = (file) => Number(SHEET_NAME.test(file.name));
  const [file, samples] = pair.toSorted((one, other) => named(one) - named(other) || other.size - one.size);
  return { file, samples };
}

/** Zones for the fields in `names`, which keep the object `files` up to date. */
export function fileZones(names, files, form, onError) {
  const element = h("div");

  function take(changes) {
    Object.assign(files, changes);
    for (const [name, file] of Object.entries(changes)) form.set(`name of ${name}`, file?.name);
    draw();
    element.querySelector(`[name=${Object.keys(changes)[0]}]`).focus();
  }

  function offer(name, [...offered]) {
    if (offered.length > names.length) onError(new Error(`That is ${offered.length} files. Give ${names.map((each) => `one ${ZONES[each][0].toLowerCase()}`).join(" and at most ")}.`));
    else if (offered.length) take(offered.length === 2 ? sorted(offered) : { [name]: offered[0] });
  }

  function zone(name) {
    const [[label, hint], file, earlier] = [ZONES[name], files[name], form.values[`name of ${name}`]];
    const input = h("input", { type: "file", name, multiple: true, class: "unseen", "aria-label": label, onchange: () => offer(name, input.files) });
    const remove = h("button", { type: "button", class: "link", "aria-label": `Remove the ${label.toLowerCase()}`, onclick: () => take({ [name]: undefined }) }, "Remove");
    const events = {
      ondragover: ({ currentTarget }) => currentTarget.classList.add("over"),
      ondragleave: ({ currentTarget }) => currentTarget.classList.remove("over"),
      ondrop: ({ currentTarget, dataTransfer }) => (currentTarget.classList.remove("over"), offer(name, dataTransfer.files)),
    };
    const state = file?.name ?? (earlier ? `Choose ${earlier} again` : "Drop it here, or choose it");
    return h("div", { class: file ? "drop filled" : "drop", ...events },
      h("label", {}, input, h("strong", {}, label), h("span", {}, state), !earlier && h("small", {}, hint)), (file || earlier) && remove);
  }

  const swap = () => take({ file: files.samples, samples: files.file });
  const draw = () => fill(element, grid(names.map(zone)), names.length > 1 && files.file && files.samples && h("p", { class: "aside" }, button("Swap the two files", swap, "link")));
  return draw();
}

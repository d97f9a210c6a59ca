// Choosing or dropping files, and saying where they belong.

import { Problem } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { count, size } from "../core/format.js";
import { ask } from "../parts/dialogs.js";
import { asEntity, asFilter } from "../parts/entities.js";
import { enqueue } from "./uploads.js";

/** More documents than this go in the import lane, so that they hold up nobody's single upload. */
const MOST_INTERACTIVE = 10;
const LISTED = 4;
const MAX_FILES = Number(document.body.dataset.maxFiles);
const isLitter = (name) => /^(\.|~\$|thumbs\.db$|desktop\.ini$|__macosx$)/i.test(name);

/** Takes what is dropped while the dialog is open. */
let addToDialog = null;

let destination = null;

/** Makes this entity the dialog's first choice, for as long as the page is open. */
export const linkNewFilesTo = (entity, signal) => (destination = { entity, signal });

export async function addFiles(dropped = []) {
  const files = [];
  const filtered = asEntity(Object.fromEntries(new URLSearchParams(location.search)));
  const entity = destination && !destination.signal.aborted ? destination.entity : filtered;

  function prepare(view) {
    addToDialog = (more) => {
      for (const file of more) files.push(file);
      const rest = files.length - LISTED;
      const names = files
        .slice(0, LISTED)
        .map((file) => h("li.row", h("span.grow.clip", file.name), h("span.muted", size(file.size))));
      fill(view.chosen, names, rest > 0 && h("li.muted", `and ${count(rest, "more file")}`)).hidden = !files.length;
      view.together.hidden = files.length < 2 || files.length > MAX_FILES;
      view.submit.textContent = files.length ? `Add ${count(files.length, "file")}` : "Add";
      if (files.length) view.submit.focus();
    };
    for (const [button, input] of [
      [view.pickFiles, view.files],
      [view.pickFolder, view.folder],
    ]) {
      button.onclick = () => input.click();
      input.onchange = () => {
        const chosen = [...input.files].filter((file) => !file.webkitRelativePath.split("/").slice(1).some(isLitter));
        addToDialog(chosen.sort(byName));
        input.value = "";
      };
    }
    queueMicrotask(() => addToDialog(dropped));
  }

  function send({ entity, documentType, together }, view) {
    if (!files.length) throw new Problem(400, { detail: "Choose a file first, or drop some here." });
    const documents = together && !view.together.hidden ? [files] : files.map((file) => [file]);
    const lane = documents.length > MOST_INTERACTIVE ? "import" : "interactive";
    enqueue("/documents", documents, { documentType, lane, ...asFilter(entity) });
  }

  await ask("add-files", { values: { entity }, prepare, send });
  addToDialog = null;
}

const collator = new Intl.Collator(undefined, { numeric: true });
const byName = (a, b) => collator.compare(a.webkitRelativePath || a.name, b.webkitRelativePath || b.name);

async function filesUnder(entry) {
  if (entry.isFile) return [await new Promise((resolve, reject) => entry.file(resolve, reject))];
  const [reader, found] = [entry.createReader(), []];
  // A reader gives a hundred entries at a time, and none when it has finished.
  for (let batch; (batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject))).length;) {
    found.push(await Promise.all(batch.filter(({ name }) => !isLitter(name)).map(filesUnder)));
  }
  return found.flat(2);
}

export function acceptDrops(overlay) {
  const hasFiles = (event) => event.dataTransfer.types.includes("Files");
  let fading;
  addEventListener("dragover", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    overlay.hidden = false;
    clearTimeout(fading);
    fading = setTimeout(() => (overlay.hidden = true), 400);
  });
  addEventListener("drop", async (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    overlay.hidden = true;
    const items = [...event.dataTransfer.items].filter(({ kind }) => kind === "file");
    const filesOf = (item) =>
      item.webkitGetAsEntry()?.isDirectory ? filesUnder(item.webkitGetAsEntry()) : item.getAsFile();
    const files = (await Promise.all(items.map(filesOf))).flat().sort(byName);
    (addToDialog ?? addFiles)(files);
  });
}

// Moving a draft onto another reading of the same files: a fresh OCR, or a revision of what someone else approved.

import { holdsCentre } from "../parts/geometry.js";
import { addedEntry, newKey } from "./reading.js";

const samePlace = (a, b) => a && b && holdsCentre(a, b) && holdsCentre(b, a);

/** The one line that stands where the edit was made. Line ids are no guide: they shift when a line is dropped. */
export function lineFor(edit, lines) {
  const found = lines.filter((line) =>
    edit.box ? samePlace(line.box, edit.box) : [edit.before, edit.text].includes(line.text),
  );
  return found.length === 1 ? found[0] : null;
}

/** Replaces a line's whole text, so that its flags no longer have a place of their own in it. */
export function overwrite(draft, entry, text) {
  draft.set(
    entry,
    text,
    entry.flags.map(() => [0, text.length]),
  );
}

/** An edit moves only if its line still reads as it did. The others become leftovers, for the reviewer to decide. */
export async function rebase(draft, reading) {
  const changes = draft.changes;
  for (const sheet of new Set(changes.map(reading.sheetOf))) await reading.complete(sheet);
  Object.assign(draft, { candidate: reading.candidate, edits: {}, checked: {}, leftovers: [] });
  for (const edit of changes) {
    const sheet = reading.sheetOf(edit);
    const line = lineFor(edit, sheet.lines);
    if (line?.text === edit.text) continue;
    if (line?.text === edit.before) overwrite(draft, line, edit.text);
    else if (!line && !edit.sha) draft.set(addedEntry(sheet, newKey(), edit.box), edit.text);
    else draft.leftovers.push(edit);
  }
  draft.save();
}

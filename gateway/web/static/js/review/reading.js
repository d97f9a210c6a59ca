// The text under review. It opens with the flagged lines alone, and fetches each page's other lines when asked.
//
// An entry is something to edit: a line, a page's flag on writing that no line holds, or added text.
// A stop is one flag, with its entry.

import { get } from "../core/api.js";
import { unitsOf } from "../core/format.js";

const PRIORITIES = ["high", "medium", "low"];

function lineEntry({ index, fileId, page }, line) {
  const units = line.flags.length && unitsOf(line.text);
  const flags = line.flags.map((flag) => ({
    ...flag,
    span: [units(flag.start), units(flag.end)],
    doubts: flag.doubtful.map((at) => [units(at) - units(flag.start), units(at + 1) - units(flag.start)]),
  }));
  return { key: line.lineId, sheet: index, fileId, page, text: line.text, sha: line.lineSha256, box: line.box, flags };
}

export function addedEntry({ index, fileId, page }, key, box, flag) {
  const flags = flag ? [{ ...flag, span: [0, 0], doubts: [], suggestions: [] }] : [];
  return { key, sheet: index, fileId, page, text: "", sha: null, box, flags };
}

export const stopsOf = (entry) =>
  entry.flags.map((flag, index) => ({ key: `${entry.key}#${index}`, entry, flag, index }));

export class Reading {
  static async open(versionId) {
    const path = `/ingestions/${versionId}/review`;
    return new Reading(path, await get(path, { lines: "flagged" }));
  }

  constructor(path, { candidateSha256, files }) {
    Object.assign(this, { path, candidate: candidateSha256, sheets: [] });
    for (const { fileId, fileName, pages } of files) {
      for (const { page, imageUrl, turn, flags, lines } of pages) {
        const sheet = { index: this.sheets.length, fileId, fileName, page, imageUrl, turn };
        sheet.unread = flags.map((flag, i) => addedEntry(sheet, `unread-${sheet.index}-${i}`, flag.box, flag));
        sheet.lines = lines.map((line) => lineEntry(sheet, line));
        this.sheets.push(sheet);
      }
    }
    const rank = (stop) => PRIORITIES.indexOf(stop.flag.priority);
    this.stops = this.sheets.flatMap((sheet) => [...sheet.unread, ...sheet.lines]).flatMap(stopsOf);
    this.stops.sort((a, b) => rank(a) - rank(b));
  }

  sheetOf = ({ fileId, page }) => this.sheets.find((sheet) => sheet.fileId === fileId && sheet.page === page);

  /** Resolves once the sheet has all its `lines`, and its `nativeText`. */
  complete(sheet) {
    sheet.loading ??= get(this.path, { fileId: sheet.fileId, page: sheet.page }).then(
      ({ files }) => {
        const [{ lines, nativeText }] = files[0].pages;
        Object.assign(sheet, { whole: true, nativeText, lines: lines.map((line) => lineEntry(sheet, line)) });
      },
      (error) => {
        sheet.loading = null;
        throw error;
      },
    );
    return sheet.loading;
  }

  /** A sheet's entries, with the draft's added text among them. */
  entries(sheet, draft) {
    const added = Object.entries(draft.edits)
      .filter(([key, edit]) => key.startsWith("added-") && edit.fileId === sheet.fileId && edit.page === sheet.page)
      .map(([key, edit]) => addedEntry(sheet, key, edit.box));
    const entries = [...sheet.lines];
    for (const entry of [...sheet.unread, ...added]) {
      const below = entry.box && !sheet.turn ? entries.findIndex(({ box }) => box?.[1] > entry.box[1]) : -1;
      entries.splice(below < 0 ? entries.length : below, 0, entry);
    }
    return entries;
  }
}

export const newKey = () => `added-${crypto.getRandomValues(new Uint32Array(2)).join("-")}`;

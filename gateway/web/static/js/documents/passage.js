// Finding again the passage that a search hit stood for. The address names it by a checksum, and holds none of its text.

import { get } from "../core/api.js";
import { unitsOf } from "../core/format.js";

export const passageId = ({ text }) =>
  [...text].reduce((sum, it) => (sum * 31 + it.codePointAt(0)) >>> 0, 0).toString(36);

/** `{fileId, page, text, boxes, terms}`, or null if the query no longer finds that page. */
export async function findPassage(documentId, { q, mode, file, page, hit }) {
  const { hits } = await get("/search", { q, mode, documentId, limit: 100 });
  const there = hits.filter((it) => it.matched === "text" && it.fileId === file && it.page === Number(page));
  const found = there.find((it) => passageId(it) === hit) ?? there[0];
  if (!found) return null;
  const units = unitsOf(found.text);
  return { ...found, terms: found.spans.map((span) => found.text.slice(...span.map(units))) };
}

/** Where the matched terms stand in a line of the passage. */
export function termSpans(text, terms) {
  const isInWord = (at) => /[\p{L}\p{N}]/u.test(text[at] ?? "");
  const spans = [];
  for (const term of new Set(terms.filter(Boolean))) {
    for (let at = text.indexOf(term); at >= 0; at = text.indexOf(term, at + 1)) {
      if (!isInWord(at - 1) && (term.length > 3 || !isInWord(at + term.length))) spans.push([at, at + term.length]);
    }
  }
  return spans;
}

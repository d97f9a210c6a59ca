// What a document has to do with others: that it seems to be several, was split, or is a part of a file.

import { get } from "../core/api.js";
import { h } from "../core/dom.js";
import { count } from "../core/format.js";
import { ignoreProblem } from "../core/problem.js";
import { may } from "../core/user.js";
import { notice } from "../parts/lists.js";

/** A dense page takes 30 ms to look through, so the rest of a long file waits until someone asks. */
const PAGES_UNASKED = 30;

/** @param {string} documentId */
export const splitUrl = (documentId) => `/app/documents/${documentId}/split`;

/** @param {Api.Ingestion | undefined} version */
export const isSplittable = (version) =>
  Boolean(version && version.totalPages > 1 && ["review_required", "ready", "active"].includes(version.state));

/**
 * Resolves to a notice if the version seems to hold several papers, and the user may split it.
 * @param {Api.Ingestion} version
 */
export async function batchNotice(version) {
  if (!may("editor") || !isSplittable(version)) return null;
  const proposal = await get(`/documents/${version.documentId}/split`, { upTo: PAGES_UNASKED }).catch(ignoreProblem);
  if (!proposal || proposal.starts.length < 2) return null;
  const look = h("a.button.small", { href: splitUrl(version.documentId) }, "See the cuts");
  const atLeast = version.totalPages > PAGES_UNASKED ? "at least " : "";
  return notice("info", `This seems to hold ${atLeast}${count(proposal.starts.length, "paper")}.`, look);
}

/** @param {number[]} pages */
const pagesText = (pages) =>
  pages.length > 1 ? `pages ${pages[0]}–${pages.at(-1)}` : pages.length > 0 && `page ${pages[0]}`;

/**
 * @param {Api.Relative} relative
 * @param {string} unseen What to call one that is erased or out of the user's reach.
 */
const named = ({ documentId, title, pages }, unseen) =>
  h(
    "li",
    documentId ? h("a", { href: `/app/documents/${documentId}` }, title) : unseen,
    pagesText(pages) && h("span.muted", ` · ${pagesText(pages)}`),
  );

/**
 * Returns the rows that a document's details get.
 * @param {Api.DocumentDetail} item
 * @returns {[string, Child][]}
 */
export function relatives({ sources, parts }) {
  /** @type {(all: Api.Relative[], unseen: string) => Child} */
  const list = (all, unseen) =>
    all.length > 0 &&
    h(
      "ul",
      all.map((it) => named(it, unseen)),
    );
  return [
    ["Split into", list(parts, "An erased document")],
    ["Came from", list(sources, "A file that is erased or out of your reach")],
  ];
}

/** @param {Api.DocumentDetail} item */
export const splitNotice = ({ parts }) =>
  parts.length > 0 &&
  notice(
    "",
    `This file was split into ${count(parts.length, "document")}, which lists, search and totals have instead.`,
  );

/**
 * Says what else an erasure does, or does not do.
 * @param {Api.DocumentDetail} item
 */
export function erasureNote({ sources, parts }) {
  if (parts.length) return " The documents that it was split into stay.";
  return sources.length
    ? " The file that it came from goes too, with all its versions, and that file's other parts stay."
    : "";
}

// A version's state in plain words, and its thumbnail.

import { url } from "../core/api.js";
import { h, icon } from "../core/dom.js";
import { badge } from "../parts/lists.js";

const STATES = {
  pending: ["Queued", "info"],
  indexing: ["Being read", "info"],
  review_required: ["Needs review", "warn"],
  ready: ["Ready, not active", ""],
  active: ["Searchable", "good"],
  superseded: ["Superseded", ""],
  rejected: ["Rejected", "bad"],
  failed: ["Failed", "bad"],
  purging: ["Being erased", ""],
  purged: ["Erased", ""],
};

export const isUnderWay = ({ state }) => state === "pending" || state === "indexing";
export const underWay = ({ versions }) => (versions.pending ?? 0) + (versions.indexing ?? 0);

export function describe({ state, phase, completedPages, totalPages }) {
  const [text, tone] = STATES[state];
  const reading = `Reading page ${Math.min(completedPages + 1, totalPages)} of ${totalPages}`;
  return { tone, text: { ocr: totalPages && reading, embedding: "Indexing" }[phase] || text };
}

export function stateBadge(version) {
  const { text, tone } = describe(version);
  return badge(text, tone);
}

export const hasImages = ({ mimeType }) => /^(image\/|application\/pdf)/.test(mimeType);

export const imageUrl = (versionId, fileId, page, width) =>
  url(`/ingestions/${versionId}/files/${fileId}/pages/${page}/image`, { width });

export function thumbnailOf({ versionId, files }) {
  const file = files.find(hasImages);
  return file && imageUrl(versionId, file.fileId, 1, 200);
}

/** With no address, or if the image cannot be drawn, an icon and the file's extension stand in. */
export function thumbnail(address, fileName = "") {
  const image =
    Boolean(address) && h("img", { loading: "lazy", alt: "", src: address, onerror: ({ target }) => target.remove() });
  return h("div.thumb", icon("file"), h("small", fileName.match(/\.(\w{1,4})$/)?.[1]), image);
}

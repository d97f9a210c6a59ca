// Runs and events name documents only by id, since they outlive erasure.

import { get, orMissing } from "../core/api.js";
import { h } from "../core/dom.js";

/** Gives a function from a document's id to a link with its title, which asks for each title once. */
export function documentLinks() {
  const documents = new Map();
  return async (id) => {
    if (!documents.has(id)) documents.set(id, get(`/documents/${id}`).catch(orMissing));
    const found = await documents.get(id).catch(() => ({ title: "A document" }));
    return found ? h("a", { href: `/app/documents/${id}` }, found.title) : h("span.muted", "An erased document");
  };
}

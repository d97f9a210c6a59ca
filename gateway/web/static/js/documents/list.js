// The list of documents.

import { clone, h } from "../core/dom.js";
import { joined, startOf, time, words } from "../core/format.js";
import { aboutDocuments, follow } from "../core/live.js";
import { remember } from "../core/router.js";
import { may } from "../core/user.js";
import { setValues, valuesOf } from "../parts/dialogs.js";
import { asEntity, asFilter } from "../parts/entities.js";
import { Listing, empty, onFilter } from "../parts/lists.js";
import { addFiles } from "./intake.js";
import { stateBadge, thumbnail } from "./states.js";

/** `state` is the latest version's. Once another is active, it matters only if that version still needs someone. */
function cardBadge(item) {
  const settled = ["active", "ready", "superseded", "rejected"].includes(item.state);
  return !(item.activeVersionId && settled) && stateBadge(item);
}

export function documentCards(items, { linked = true } = {}) {
  const card = (item) =>
    h(
      "li.card",
      thumbnail(item.thumbnailUrl?.replace(/width=\d+/, "width=400"), item.fileNames[0]),
      cardBadge(item),
      h("a.cover.clip", { href: `/app/documents/${item.documentId}`, title: item.title }, item.title),
      h("p.muted.clip", joined(words(item.documentType), linked && (item.entityName ?? item.entityId))),
      h("p.muted", time(item.createdAt)),
    );
  return h("ul.cards", items.map(card));
}

export async function documents({ query, signal, show }) {
  const view = clone("documents");
  setValues(view.form, { ...query, entity: asEntity(query) });

  const listing = new Listing(view.list, "/documents", draw, 36);

  function draw(items) {
    if (items.length) return documentCards(items);
    const add = may("editor") && h("button.primary", { onclick: () => addFiles() }, "Add files");
    const { entityType, entityId, ...others } = listing.query;
    if (!Object.values(others).some(Boolean))
      return empty(
        "file",
        entityType && entityId ? "Nothing is linked to this yet" : "No documents yet",
        add ? "Drop files or a folder anywhere on this page." : "Those that you may see will appear here.",
        add,
      );
    return empty(
      "file",
      "No documents match",
      "This list looks at titles and file names. Search looks inside the text.",
      h("a.button", { href: "/app/documents" }, "Clear the filters"),
    );
  }

  function update() {
    const { entity, ...values } = valuesOf(view.form);
    const wanted = { ...values, q: values.q.trim(), ...asFilter(entity) };
    if (!view.since.checkValidity()) return;
    remember(wanted);
    return listing.load({ ...wanted, since: startOf(wanted.since) });
  }

  onFilter(view.form, update, signal);
  await update();
  show(view.root, "Documents");
  follow(aboutDocuments, listing.refresh, signal, 2000);
}

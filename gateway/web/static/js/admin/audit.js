// The audit stream, newest first.

import { clone, h } from "../core/dom.js";
import { moment, startOf, time, words } from "../core/format.js";
import { remember } from "../core/router.js";
import { setValues, valuesOf } from "../parts/dialogs.js";
import { actorOf, sentence } from "../parts/events.js";
import { Listing, empty, onFilter, table } from "../parts/lists.js";

const PAGES = { maintenance_request: ["Request", "/app/maintenance"], rebuild: ["Run", "/app/admin/rebuilds"] };

function row(event) {
  const { subject } = event;
  const [what, more] = sentence(event) ?? [words(event.type).toLowerCase()];
  const [label, base] = subject.documentId ? ["Document", "/app/documents"] : (PAGES[subject.type] ?? []);
  return [
    time(event.at, moment(event.at)),
    actorOf(event),
    h("details", h("summary", what), more && h("div.more-text", more), h("pre", JSON.stringify(event, null, 2))),
    h("code.muted", event.type),
    label && h("a", { href: `${base}/${subject.documentId ?? subject.id}` }, label),
  ];
}

export async function audit({ query, signal, show }) {
  const view = clone("audit");
  const draw = (events) => (events.length ? table(["When", "Who", "What", "Event", "About"], events.map(row)) : empty("search", "No events match", "Try fewer filters."));
  const listing = new Listing(view.list, "/audit", draw);

  function update() {
    const { actor, type, since, until, documentId } = valuesOf(view.form);
    if (!view.form.checkValidity()) return;
    remember({ actor, type, since, until, documentId });
    const id = documentId.match(/[0-9a-f-]{36}/)?.[0];
    return listing.load({ order: "newest", actor: actor.trim(), type, documentId: id, since: startOf(since), until: startOf(until, 1) });
  }

  setValues(view.form, query);
  view.refresh.onclick = update;
  onFilter(view.form, update, signal);
  await update();
  show(view.root, "Audit");
}

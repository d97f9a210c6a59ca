// The audit stream, newest first.

import { clone, h } from "../core/dom.js";
import { count, moment, startOf, time, words } from "../core/format.js";
import { remember } from "../core/router.js";
import { setValues, valuesOf } from "../parts/dialogs.js";
import { actorOf, sentence } from "../parts/events.js";
import { Listing, empty, onFilter, table } from "../parts/lists.js";
import { documentLinks } from "./titles.js";

const PAGES = { maintenance_request: ["Request", "/app/maintenance"], rebuild: ["Run", "/app/admin/rebuilds"] };

async function row(event, documentLink) {
  const { subject } = event;
  const [what, more] = sentence(event) ?? [words(event.type).toLowerCase()];
  const [label, base] = PAGES[subject.type] ?? [];
  return [
    time(event.at, moment(event.at)),
    actorOf(event),
    h("details", h("summary", what), more && h("div.more-text", more), h("pre", JSON.stringify(event, null, 2))),
    subject.documentId
      ? await documentLink(subject.documentId)
      : label && h("a", { href: `${base}/${subject.id}` }, label),
    h("code.muted", event.type),
  ];
}

export async function audit({ query, signal, show }) {
  const view = clone("audit");
  const listing = new Listing(view.list, "/audit", draw, 300);

  const documentLink = documentLinks();

  async function draw(events) {
    const shown = view.everything.checked ? events : events.filter((event) => sentence(event));
    const left = events.length - shown.length;
    if (!events.length) return empty("search", "No events match", "Try fewer filters.");
    return [
      shown.length > 0 &&
        table(
          ["When", "Who", "What", "About", "Event"],
          await Promise.all(shown.map((event) => row(event, documentLink))),
        ),
      left > 0 &&
        h(
          "p.muted.blank",
          `${count(left, "event")} of the service's own bookkeeping ${left === 1 ? "is" : "are"} left out.`,
        ),
    ];
  }

  function update() {
    const { actor, type, since, until, documentId } = valuesOf(view.form);
    if (!view.form.checkValidity()) return;
    remember({ actor, type, since, until, documentId });
    const id = documentId.match(/[0-9a-f-]{36}/)?.[0];
    return listing.load({
      order: "newest",
      actor: actor.trim(),
      type,
      documentId: id,
      since: startOf(since),
      until: startOf(until, 1),
    });
  }

  setValues(view.form, query);
  view.refresh.onclick = view.everything.onchange = update;
  onFilter(view.form, update, signal);
  await update();
  show(view.root, "Audit");
}

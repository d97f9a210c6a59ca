// The first page: search, and with no query, how things stand.

import { get, url } from "./core/api.js";
import { clone, h, refill } from "./core/dom.js";
import { count, joined, marked, number, unitsOf, words } from "./core/format.js";
import { aboutDocuments, follow } from "./core/live.js";
import { remember } from "./core/router.js";
import { may, user } from "./core/user.js";
import { addFiles } from "./documents/intake.js";
import { documentCards } from "./documents/list.js";
import { passageId } from "./documents/passage.js";
import { imageUrl, thumbnail, underWay } from "./documents/states.js";
import { setValues, valuesOf } from "./parts/dialogs.js";
import { asEntity, asFilter, entityName } from "./parts/entities.js";
import { empty, onFilter } from "./parts/lists.js";
import { changePassword } from "./session.js";

const [FIRST_HITS, MOST_HITS] = [20, 100];
const [SNIPPET, LEAD] = [320, 90];

export async function search({ query, signal, show }) {
  const view = clone("search");
  setValues(view.form, { ...query, entity: asEntity(query) });
  let turn = 0;

  async function update(limit = FIRST_HITS) {
    const { entity, ...values } = valuesOf(view.form);
    const wanted = { ...values, q: values.q.trim(), ...asFilter(entity) };
    const mine = ++turn;
    remember(wanted);
    const found = wanted.q ? results(wanted, limit, () => update(MOST_HITS)) : standing();
    const content = await found.catch((error) => h("p.notice.bad", error.message));
    if (mine === turn) refill(view.results, content);
  }

  view.nudge.hidden = user.hasPassword;
  view.password.onclick = () => changePassword().then(() => (view.nudge.hidden = user.hasPassword));
  onFilter(view.form, update, signal);
  await update();
  show(view.root, "Search");
  if (matchMedia("(pointer: fine)").matches) view.q.focus();
  follow(aboutDocuments, async () => view.q.value.trim() || update(), signal, 2000);
}

async function results(wanted, limit, onMore) {
  const { hits } = await get("/search", { ...wanted, limit });
  if (!hits.length) {
    const waiting = (await get("/overview")).versions.review_required;
    const unreviewed = waiting
      ? ` The text of ${count(waiting, "document")} cannot be found until it is reviewed.`
      : "";
    const byName = h("a.button", { href: url("/app/documents", { q: wanted.q }) }, "Look among titles and file names");
    return empty("search", "Nothing found", `Try other words, or fewer filters.${unreviewed}`, byName);
  }
  const names = await Promise.all(hits.map((hit) => hit.entityId && entityName(asEntity(hit))));
  const more = hits.length === limit;
  return [
    h("p.muted", { role: "status" }, more ? `The best ${limit} passages` : count(hits.length, "passage")),
    h(
      "ol.rows.hits",
      hits.map((hit, index) => hitRow(hit, names[index], wanted)),
    ),
    more && limit < MOST_HITS && h("button.more", { onclick: onMore }, "Show more"),
  ];
}

function hitRow(hit, entity, { q, mode }) {
  const inText = hit.matched === "text";
  const place = inText ? { file: hit.fileId, page: hit.page, q, mode, hit: passageId(hit) } : {};
  const where = inText
    ? [hit.fileName !== hit.title && hit.fileName, `Page ${hit.page}`]
    : ["In the title, file names or notes"];
  return h(
    "li",
    thumbnail(hit.boxes.length && imageUrl(hit.versionId, hit.fileId, hit.page, 200), hit.fileName),
    h(
      "div.grow",
      h("a.cover.clip", { href: url(`/app/documents/${hit.documentId}`, place) }, hit.title),
      h("p.muted.clip", joined(hit.documentType !== "other" && words(hit.documentType), entity, ...where)),
      h("p.snippet", snippet(hit)),
    ),
  );
}

/** The stretch of the passage that holds the most matched text. */
function snippet({ text, spans }) {
  const held = (from) =>
    spans
      .filter(([start, end]) => start >= from && end <= from + SNIPPET - LEAD)
      .reduce((sum, [start, end]) => sum + end - start, 0);
  const best = spans.map(([start]) => start).reduce((a, b) => (held(b) > held(a) ? b : a), spans[0]?.[0] ?? 0);
  const units = unitsOf(text);
  const wordStart = (at) => at + Math.max(text.slice(at, at + 20).search(/\s/), 0);
  const from = best > LEAD ? wordStart(units(best - LEAD)) : 0;
  const to = wordStart(units(Math.max(best - LEAD, 0) + SNIPPET));
  const inside = spans.map((span) => span.map((at) => Math.min(Math.max(units(at), from), to) - from));
  return [from > 0 && "…", marked(text.slice(from, to), inside), to < text.length && " …"];
}

async function standing() {
  const [overview, latest] = await Promise.all([get("/overview"), get("/documents", { limit: 6 })]);
  if (!overview.documents) {
    if (!may("editor")) return empty("file", "No documents yet", "Those that you may see will appear here.");
    const add = h("button.primary", { onclick: () => addFiles() }, "Add files");
    return empty(
      "upload",
      "Add your first documents",
      "Drop scans, photos, PDFs or office files anywhere on this page.",
      add,
    );
  }
  const figure = (value, label, href, tone = "") =>
    h(`a.card.figure.${value ? tone : ""}`, { href }, h("strong", number(value ?? 0)), label);
  const byState = (state) => url("/app/documents", { state });
  return [
    overview.waitingFor.map(({ detail }) => h("p.notice.warn", `Work is waiting. ${detail}`)),
    h(
      "div.figures",
      figure(overview.documents, "Documents", "/app/documents"),
      figure(
        overview.versions.review_required,
        "Waiting for review",
        may("reviewer") ? "/app/review" : byState("review_required"),
        "warn",
      ),
      figure(
        underWay(overview),
        joined("Being read", overview.pagesWaiting && `${count(overview.pagesWaiting, "page")} left`),
        byState("indexing"),
      ),
      figure(overview.versions.failed, "Could not be read", byState("failed"), "bad"),
    ),
    h("h2", "Latest"),
    documentCards(latest.items),
  ];
}

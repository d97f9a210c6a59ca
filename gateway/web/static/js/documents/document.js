// A document's page: its viewer, and beside it the text, details, versions and history.

import { get, getAll, orMissing, patch, post, remove, url } from "../core/api.js";
import { clone, h, icon, refill } from "../core/dom.js";
import { count, joined, moment, nameOf, size, words } from "../core/format.js";
import { follow } from "../core/live.js";
import { go, render } from "../core/router.js";
import { may } from "../core/user.js";
import { ask, confirm, once, toast } from "../parts/dialogs.js";
import { asEntity, asFilter } from "../parts/entities.js";
import { timeline } from "../parts/events.js";
import { Listing, facts } from "../parts/lists.js";
import { forgetDrafts } from "../review/draft.js";
import { deskUrl } from "../review/next.js";
import { findPassage } from "./passage.js";
import { showPages } from "./pages.js";
import { describe, isUnderWay, stateBadge } from "./states.js";
import { enqueue } from "./uploads.js";
import { mend, versionList } from "./versions.js";

export async function documentPage({ id, query, signal, show }) {
  const path = `/documents/${id}`;
  const view = clone("document");
  const history = new Listing(view.history, "/audit", (events) => timeline(events, versions), 200);
  const passage = query.q && (await findPassage(id, query));
  let item, versions, shown, pages, erasing;

  async function load() {
    [item, versions] = await Promise.all([get(path), getAll(`${path}/versions`)]);
    const kept = versions.filter(({ state }) => !state.startsWith("purg"));
    const before = shown;
    shown =
      [query.version, item.activeVersionId]
        .map((wanted) => kept.find(({ versionId }) => versionId === wanted))
        .find(Boolean) ?? kept.at(-1);
    if (shown && (shown.versionId !== before?.versionId || shown.contentSha256 !== before.contentSha256)) {
      pages = showPages(view, shown, pages?.place() ?? { fileId: query.file, page: Number(query.page) }, passage);
    }
    view.title.textContent = item.title;
    refill(
      view.about,
      shown && stateBadge(shown),
      h("span", joined(words(item.documentType), shown && count(shown.totalPages, "page"))),
      entityLink(item),
    );
    refill(view.notices, notices(item, kept.at(-1), shown));
    refill(view.facts, details(item, shown));
    refill(view.versionList, versionList(item, versions, shown, load));
    view.mend.hidden = !["active", "ready", "superseded"].includes(shown?.state);
    if (!view.history.hidden) await history.load({ documentId: id, order: "newest" });
  }

  function openTab(name) {
    for (const tab of view.tabs.children) view[tab.value].hidden = !(tab.ariaPressed = tab.value === name);
    if (name === "history") history.load({ documentId: id, order: "newest" });
  }

  view.tabs.onclick = ({ target }) => target.value && openTab(target.value);
  view.mend.onclick = once(() => mend(shown, versions));
  view.edit.onclick = () => editDetails(path, item).then(load);
  view.upload.onclick = () => view.files.click();
  view.files.onchange = () => {
    if (view.files.files.length)
      enqueue(`${path}/versions`, [[...view.files.files]], { expectedActiveVersionId: item.activeVersionId });
    view.files.value = "";
  };
  view.erase.onclick = () =>
    confirm({
      title: "Erase this document?",
      text: `${item.title} goes for good, with its ${count(versions.length, "version")}, their files and their text. The audit stream keeps only that it existed, and who erased it.`,
      action: "Erase for good",
      danger: true,
      async send() {
        erasing = true;
        await remove(path).finally(() => (erasing = false));
        forgetDrafts(({ documentId }) => documentId === id);
        toast("The document is erased.");
        await go("/app/documents", { replace: true });
      },
    });

  await load();
  openTab(query.tab === "versions" ? "versions" : shown?.contentSha256 ? "text" : "details");
  show(view.root, item.title);
  const refresh = async () => (await load().catch(orMissing)) === null && !erasing && !signal.aborted && render();
  follow(({ documentId }) => documentId === id, refresh, signal);
}

function entityLink(item) {
  if (!item.entityId) return null;
  const isRequest = item.entityType === "maintenance_request" && /^[0-9a-f-]{36}$/.test(item.entityId);
  const href = isRequest ? `/app/maintenance/${item.entityId}` : url("/app/documents", asFilter(asEntity(item)));
  return h("a", { href }, item.entityName ?? item.entityId);
}

/** What the latest version needs, and whether the one in view is the one that search answers from. */
function notices(item, latest, shown) {
  if (!latest) return h("p.notice", "Every version of this document has been erased. Upload a new one.");
  const it = latest.number > 1 ? `Version ${latest.number}` : "This document";
  const notice = (tone, text, action) => h(`div.notice.row.${tone}`, h("span.grow", text), action);
  const retry = once(() => post(`/ingestions/${latest.versionId}/retry`));
  return [
    isUnderWay(latest) &&
      notice("info", `${it}: ${describe(latest).text.toLowerCase()}. ${latest.waitingFor?.detail ?? ""}`),
    latest.state === "review_required" &&
      notice(
        "warn",
        `${it} is not searchable until its text is reviewed.`,
        may("reviewer") && h("a.button.small", { href: `${deskUrl(latest.versionId)}?mend` }, "Review it"),
      ),
    latest.error &&
      !(latest.revises && latest.state === "rejected") &&
      notice(
        "bad",
        `${it} ${latest.state === "rejected" ? "was rejected" : "failed"}: ${latest.error.detail}`,
        may("editor") && h("button.small", { onclick: retry }, "Read it again"),
      ),
    item.activeVersionId &&
      shown.versionId !== item.activeVersionId &&
      notice(
        "",
        `You are looking at version ${shown.number}, which is not the active one.`,
        h("a.button.small", { href: location.pathname }, "Show the active one"),
      ),
  ];
}

function details(item, version) {
  const download = (file) =>
    h(
      "li.row",
      h("div.grow", h("p", file.fileName), h("p.muted", joined(count(file.pages, "page"), size(file.size)))),
      h(
        "a.button.small",
        { href: file.originalUrl, download: true, "aria-label": `Download ${file.fileName}` },
        icon("download"),
        "Download",
      ),
    );
  return [
    facts([
      ["Type", words(item.documentType)],
      [item.entityType && words(item.entityType), entityLink(item)],
      ["Notes", item.notes],
      ["Added", `${moment(item.createdAt)} by ${nameOf(item.uploader)}`],
      ["Reviewed by", version?.reviewer && nameOf(version.reviewer)],
    ]),
    version && [h("h2", `Files of version ${version.number}`), h("ul.stack", version.files.map(download))],
    version?.contentSha256 &&
      h(
        "p",
        h("a", { href: `/ingestions/${version.versionId}/text`, download: `${item.title}.txt` }, "Download the text"),
      ),
  ];
}

/** Sends only what was changed, so that someone else's change to another field stays. */
function editDetails(path, item) {
  return ask("edit-document", {
    values: { ...item, entity: asEntity(item) },
    send({ entity, ...values }) {
      const changed = Object.fromEntries(Object.entries(values).filter(([name, value]) => value !== item[name]));
      const link = asFilter(entity);
      return patch(path, {
        ...changed,
        ...((link.entityType !== item.entityType || link.entityId !== item.entityId) && link),
      });
    },
  });
}

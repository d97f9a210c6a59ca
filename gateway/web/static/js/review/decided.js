// What the desk shows for a version that is not in review: what happened to it, and the way on for edits in hand.

import { Problem, get, post } from "../core/api.js";
import { clone, h } from "../core/dom.js";
import { ago, count, nameOf } from "../core/format.js";
import { follow } from "../core/live.js";
import { go, render } from "../core/router.js";
import { describe } from "../documents/states.js";
import { changedWords } from "../parts/comparison.js";
import { once } from "../parts/dialogs.js";
import { table } from "../parts/lists.js";
import { Draft } from "./draft.js";
import { deskUrl, openNext } from "./next.js";

export async function decided({ id, query, signal, show }, version) {
  const [view, draft] = [clone("decided"), new Draft(version)];
  if (version.state.startsWith("purg")) {
    draft.forget();
    throw new Problem(404, { detail: "This version has been erased." });
  }
  const events = await get("/audit", { documentId: version.documentId, type: "review", order: "newest" });
  const last = events.items.find((event) => event.subject.id === id);
  const who = last?.actorName ?? nameOf(null);
  const theirs = (last?.type === "review.approved" && last.data.corrections) || [];
  const isAmongTheirs = (edit) =>
    theirs.some(({ page, before, after }) => page === edit.page && before === edit.before && after === edit.text);
  const mine = draft.changes.filter((edit) => !isAmongTheirs(edit)).length;
  const retryable = ["rejected", "failed"].includes(version.state);
  const revisable = ["active", "ready", "superseded"].includes(version.state);

  view.title.textContent = version.title;
  view.what.textContent =
    {
      "review.approved": `${who} approved this ${ago(last?.at)}`,
      "review.rejected": retryable && `${who} rejected this ${ago(last?.at)}`,
    }[last?.type] || `This version is not in review: ${describe(version).text.toLowerCase()}`;
  view.why.textContent = [
    version.error?.detail,
    last?.type === "review.approved" &&
      (theirs.length ? `They changed ${count(theirs.length, "line")}.` : "They changed nothing."),
    mine && `Your ${count(mine, "edit was", "edits were")} not applied. What you typed is kept in this browser.`,
  ]
    .filter(Boolean)
    .join(" ");
  if (mine || theirs.length) view.edits.append(sideBySide(draft, theirs));
  if (!mine) draft.forget();

  view.open.href = `/app/documents/${version.documentId}`;
  view.next.onclick = () => openNext(id, query.flagged);
  view.discard.hidden = view.carry.hidden = !mine;
  view.discard.onclick = () => {
    draft.forget();
    render();
  };
  view.carry.disabled = !retryable && !revisable;
  view.carry.textContent = retryable ? "Read it again, and keep my edits" : "Carry my edits into a revision";
  view.carry.onclick = once(async () => {
    if (retryable) return post(`/ingestions/${id}/retry`).then(render);
    const revision = await post(`/documents/${version.documentId}/versions/${id}/revise`);
    draft.moveTo(revision.versionId);
    await go(deskUrl(revision.versionId, query.flagged));
  });
  show(view.root, `Review: ${version.title}`);

  const look = async () => (await get(`/ingestions/${id}`)).state !== version.state && !signal.aborted && render();
  follow((message) => message.versionId === id, look, signal)();
}

function sideBySide(draft, theirs) {
  const rows = new Map();
  const row = (key, { page, before }) => rows.get(key) ?? rows.set(key, { page, before }).get(key);
  for (const change of theirs) row(change.lineId ?? change, change).theirs = change.after;
  for (const [key, edit] of Object.entries(draft.edits)) row(key, edit).mine = edit.text;
  for (const edit of draft.leftovers) row(edit, edit).mine = edit.text;
  const cell = (before, after) =>
    after ? h("code", changedWords(before, after)[1]) : h("span.muted", after === "" ? "Dropped" : "No change");
  const cells = ({ page, before, theirs, mine }) => [page, h("code", before), cell(before, theirs), cell(before, mine)];
  return table(["Page", "As read", "Theirs", "Yours"], [...rows.values()].map(cells));
}

// The review desk: its keys, and the decision.

import { get, orMissing, post, url } from "../core/api.js";
import { clone, fill, h } from "../core/dom.js";
import { count, joined, nameOf, waited } from "../core/format.js";
import { follow } from "../core/live.js";
import { go, render } from "../core/router.js";
import { changedWords } from "../parts/comparison.js";
import { ask, confirm, toast } from "../parts/dialogs.js";
import { decided } from "./decided.js";
import { Draft } from "./draft.js";
import { openNext } from "./next.js";
import { Reading, addedEntry, newKey } from "./reading.js";
import { lineFor, overwrite, rebase } from "./rebase.js";
import { Walk } from "./walk.js";

export async function desk(page) {
  const { id, query, signal, show } = page;
  const version = await get(`/ingestions/${id}`);
  if (version.state !== "review_required") return decided(page, version);
  const [reading, draft, view] = [await Reading.open(id), new Draft(version), clone("desk")];
  const moved = draft.candidate !== reading.candidate && draft.changes.length > 0;
  if (draft.candidate !== reading.candidate) await rebase(draft, reading);
  for (const edit of draft.leftovers) await reading.complete(reading.sheetOf(edit));
  if (signal.aborted) return;

  view.back.href = url("/app/review", query);
  view.title.textContent = version.title;
  view.title.href = `/app/documents/${version.documentId}`;
  view.about.textContent = joined(
    version.revises ? `Revision, as version ${version.number}` : version.number > 1 && `Version ${version.number}`,
    count(version.totalPages, "page"),
    `from ${nameOf(version.uploader)}`,
    `waiting ${waited(version.stateSince)}`,
  );
  const walk = new Walk(view, reading, draft);
  show(view.root, `Review: ${version.title}`);
  walk.advance();
  if (moved)
    view.notices.append(
      h("p.notice", "The text has changed since you began. Your edits are kept: look them over, then approve."),
    );
  view.notices.append(...draft.leftovers.map((edit) => leftover(edit, walk)));

  let deciding = false;

  /** A 409 means that the version or its text has moved on. The page that loads then explains it, draft in hand. */
  async function decide(action, body, done) {
    const focused = document.activeElement;
    deciding = view.root.inert = true;
    try {
      await post(`/ingestions/${id}/${action}`, body);
    } catch (error) {
      if (error.status === 409) return render();
      deciding = view.root.inert = false;
      focused.focus();
      throw error;
    }
    draft.forget();
    toast(`${done} ${version.title}`);
    if (signal.aborted) return;
    return "mend" in query ? go(view.title.getAttribute("href")) : openNext(id, query.flagged).catch(render);
  }

  async function approve() {
    const left = walk.unchecked.length;
    const doubts = [
      left && `${count(left, "flag is", "flags are")} not checked, and will stand as the text reads now.`,
      draft.leftovers.length && `${count(draft.leftovers.length, "edit")} of yours will be left out.`,
    ].filter(Boolean);
    if (
      doubts.length &&
      !(await confirm({ title: "Approve already?", text: doubts.join(" "), action: "Approve anyway" }))
    )
      return;
    await decide("approve", draft.approval, "Approved");
  }

  view.approve.onclick = approve;
  view.reject.onclick = () => ask("reject", { send: (body) => decide("reject", body, "Rejected") });
  view.skip.onclick = () => openNext(id, query.flagged);
  // A click on a button leaves the caret in the line, so that Enter goes on accepting.
  view.root.onmousedown = (event) => void (event.target.closest("button") && event.preventDefault());
  view.help.onclick = () => ask("keys");
  document.addEventListener("keydown", (event) => deciding || onKey(event, view, walk, approve), { signal });

  const warning = h("p.notice.warn", "Someone else has just decided on this document. Your edits are kept. ");
  warning.append(h("button.small", { onclick: render }, "See what changed"));
  const look = async () => {
    const now = await get(`/ingestions/${id}`).catch(orMissing);
    if (deciding || signal.aborted) return;
    if (!now || now.state.startsWith("purg")) {
      draft.forget();
      await render();
    } else if (now.state !== "review_required" && !warning.isConnected) view.notices.prepend(warning);
  };
  follow((message) => message.documentId === version.documentId, look, signal);
}

function onKey(event, view, walk, approve) {
  if (event.isComposing || document.querySelector("dialog[open]") || view.root.closest("[inert]")) return;
  const inText = event.target === view.text;
  const inControl = !inText && event.target.matches("a, button, input, select");
  const held = [(event.ctrlKey || event.metaKey) && "Ctrl", event.altKey && "Alt", event.shiftKey && "Shift"];
  const anywhere = {
    "Ctrl+Enter": approve,
    "Alt+ArrowDown": () => walk.step(1),
    "Alt+ArrowUp": () => walk.step(-1),
    PageDown: () => walk.turnTo(walk.sheet.index + 1),
    PageUp: () => walk.turnTo(walk.sheet.index - 1),
  };
  const outsideControls = { Enter: () => walk.accept(), "Shift+Enter": () => walk.back() };
  const inTheText = {
    ArrowDown: () => walk.checker.cycle(1),
    ArrowUp: () => walk.checker.cycle(-1),
    Escape: () => walk.checker.undo(),
  };
  const actions = { ...anywhere, ...(!inControl && outsideControls), ...(inText && inTheText) };
  const action = actions[[...held, event.key].filter(Boolean).join("+")];
  // A key that is held down must not clear flags that nobody has looked at.
  if (action && ((event.repeat && event.key === "Enter") || action() !== false)) event.preventDefault();
}

/** An edit whose line has changed since, for the reviewer to use or let go. */
function leftover(edit, walk) {
  const { draft, reading } = walk;
  const sheet = reading.sheetOf(edit);
  const line = lineFor(edit, sheet.lines);
  const [theirs, mine] = changedWords(line?.text ?? "", edit.text);
  const notice = h("div.notice.warn.row.wrap");
  const settle = (use) => {
    const entry = line ?? addedEntry(sheet, newKey(), edit.box);
    draft.leftovers = draft.leftovers.filter((other) => other !== edit);
    if (use) overwrite(draft, entry, edit.text);
    draft.save();
    notice.remove();
    if (use) walk.open(entry);
  };
  return fill(
    notice,
    h(
      "div.grow",
      h("p", `A line on page ${edit.page} `, line ? ["now reads ", h("code", theirs)] : "is gone"),
      h("p", edit.text ? ["You typed ", h("code", mine)] : ["You dropped ", h("code", edit.before)]),
    ),
    h("button.small", { onclick: () => settle(true) }, "Use mine"),
    h("button.small", { onclick: () => settle(false) }, "Leave it"),
  );
}

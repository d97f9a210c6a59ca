// The frame round every page.

import { get } from "./core/api.js";
import { clone, fill, say } from "./core/dom.js";
import { count, joined, number, words } from "./core/format.js";
import { aboutDocuments, connect, follow, ignoreProblem, onMessage } from "./core/live.js";
import { may, user } from "./core/user.js";
import { acceptDrops, addFiles } from "./documents/intake.js";
import { startTray } from "./documents/tray.js";
import { forgetDrafts, pruneDrafts } from "./review/draft.js";
import { changePassword, signOut } from "./session.js";

/** Returns the element that pages go in. */
export function drawShell(app) {
  const view = clone("shell");
  fill(app, view.root);
  view.root.querySelector(".skip").onclick = (event) => {
    event.preventDefault();
    view.main.focus();
  };
  view.name.textContent = user.name;
  view.role.textContent = joined(
    words(user.role),
    user.scopes.length && `limited to ${count(user.scopes.length, "entity", "entities")}`,
  );
  view.theme.value = document.documentElement.dataset.theme;
  view.theme.onchange = () =>
    localStorage.setItem("deedbook:theme", (document.documentElement.dataset.theme = view.theme.value));
  view.password.onclick = changePassword;
  view.signOut.onclick = signOut;
  view.add.onclick = () => addFiles();
  if (may("editor")) acceptDrops(view.drop);
  startTray(view);

  connect((up) => {
    view.offline.hidden = up;
    if (up) pruneDrafts().catch(ignoreProblem);
  });
  pruneDrafts().catch(ignoreProblem);
  onMessage(({ type, state, documentId, versionId }) => {
    if (type === "document.erased") forgetDrafts((draft) => draft.documentId === documentId);
    if (state?.startsWith("purg")) forgetDrafts((draft) => draft.versionId === versionId);
  });
  const countWaiting = async () => {
    const waiting = (await get("/overview")).versions.review_required;
    say(view.waiting, waiting && number(waiting));
  };
  if (may("reviewer")) follow(aboutDocuments, countWaiting, undefined, 1500);
  return view.main;
}

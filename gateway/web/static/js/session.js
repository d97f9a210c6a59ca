// Signing in and out, and one's own password.

import { get, post, put, remove } from "./core/api.js";
import { clone, fill, say } from "./core/dom.js";
import { user } from "./core/user.js";
import { ask, onSubmit, toast } from "./parts/dialogs.js";
import { forgetDrafts } from "./review/draft.js";

const linkSecret = () => new URLSearchParams(location.hash.slice(1)).get("link");
const identify = async () => Object.assign(user, await get("/auth/validate"));

/** Resolves once someone is signed in, by the address's link, by their cookie, or by the form. */
export async function signIn(app) {
  addEventListener("hashchange", () => linkSecret() && location.reload());
  const link = linkSecret();
  let refusal = "";
  if (link) {
    history.replaceState(null, "", location.pathname + location.search);
    await post("/auth/session", { link }).catch((error) => (refusal = error.message));
  }
  try {
    await identify();
  } catch (error) {
    await signInForm(app, error.status === 401 ? refusal : error.message);
  }
}

function signInForm(app, refusal) {
  const view = clone("sign-in");
  const focus = () => view.form.querySelector("input:enabled").focus();
  view.other.onclick = () => {
    for (const fields of [view.byPassword, view.byToken]) fields.hidden = fields.disabled = !fields.hidden;
    view.other.textContent = view.byToken.hidden ? "Use a token instead" : "Use a password instead";
    focus();
  };
  say(view.problem, refusal);
  fill(app, view.root);
  document.title = "Sign in · Deedbook";
  focus();
  return new Promise((resolve) =>
    onSubmit(view, async (credentials) => {
      await post("/auth/session", credentials);
      resolve(await identify());
    }),
  );
}

export async function signOut() {
  forgetDrafts();
  await remove("/auth/session");
  location.assign("/");
}

export async function changePassword() {
  const changed = await ask("password", {
    values: user,
    prepare: (view) => user.hasPassword || view.current.remove(),
    send: ({ currentPassword, password }) => put("/auth/password", { currentPassword, password }),
  });
  if (!changed) return;
  user.hasPassword = true;
  toast("Your password is set.");
}

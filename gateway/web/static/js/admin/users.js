// Users, their rights and their tokens.

import { patch, post, remove } from "../core/api.js";
import { clone, fill, h, icon } from "../core/dom.js";
import { ago, words } from "../core/format.js";
import { user as me } from "../core/user.js";
import { ask, confirm, toast } from "../parts/dialogs.js";
import { entityName, entityPath } from "../parts/entities.js";
import { Listing, badge, table } from "../parts/lists.js";

const pathOf = ({ userId }) => `/admin/users/${userId}`;
const chip = (text, label, onclick) =>
  h(
    "span.chip",
    text,
    h("button.quiet", { type: "button", "aria-label": label, title: label, onclick }, icon("close")),
  );

function editUser(user) {
  const scopes = new Map(user?.scopes.map((scope) => [entityPath(scope), scope]));

  function prepare(view) {
    async function drawScopes() {
      const drawn = [...scopes].map(async ([key, scope]) => {
        const name = await entityName(scope);
        return chip(name, `Remove ${name}`, () => scopes.delete(key) && drawScopes());
      });
      fill(
        view.scopes,
        scopes.size ? await Promise.all(drawn) : h("span.muted", "With none, they see every document."),
      );
    }
    if (user) [view.heading.textContent, view.submit.textContent] = [`Edit ${user.name}`, "Save"];
    if (user?.hasPassword) view.password.placeholder = "Unchanged";
    view.picker.oninput = () => {
      if (!view.picker.value) return;
      scopes.set(entityPath(view.picker.value), view.picker.value);
      view.picker.value = null;
      drawScopes();
    };
    drawScopes();
  }

  function send({ password, ...values }) {
    const body = { ...values, scopes: [...scopes.values()], ...(password && { password }) };
    return user ? patch(pathOf(user), body) : post("/admin/users", body);
  }

  return ask("user", { values: user, prepare, send });
}

async function issueToken(user) {
  const issued = await ask("new-token", { send: (body) => post(`${pathOf(user)}/tokens`, body) });
  if (!issued) return;
  await ask("token", {
    prepare(view) {
      view.token.value = issued.token;
      view.token.onfocus = () => view.token.select();
      // Browsers offer the clipboard only over HTTPS and on localhost.
      view.copy.hidden = !navigator.clipboard;
      view.copy.onclick = () =>
        navigator.clipboard.writeText(issued.token).then(() => (view.copy.textContent = "Copied"));
    },
  });
}

export async function users({ show }) {
  const view = clone("users");
  const listing = new Listing(
    view.list,
    "/admin/users",
    async (users) => table(["Name", "Role", "Sees", "Tokens", ""], await Promise.all(users.map(row))),
    100,
  );
  const end = (path, title, text, action) =>
    confirm({ title, text, action, danger: true, send: () => remove(path) }).then(listing.refresh);

  async function row(user) {
    const edit = async () => {
      if (!(await editUser(user))) return;
      if (user.userId === me.userId) return location.reload();
      toast("Saved. It holds at once.");
      await listing.refresh();
    };
    const token = ({ tokenId, label, createdAt }) => {
      const text = `It was issued ${ago(createdAt)}. Whatever uses it stops working at once.`;
      const revoke = () => end(`${pathOf(user)}/tokens/${tokenId}`, `Revoke ${label}?`, text, "Revoke");
      return chip(label, `Revoke ${label}`, revoke);
    };
    const erase = () =>
      end(
        pathOf(user),
        `Erase ${user.name}?`,
        "They can no longer sign in. What they did stays in the audit stream, without their name.",
        "Erase for good",
      );
    return [
      [
        h("strong", user.name),
        " ",
        user.userId === me.userId && badge("You"),
        !user.hasPassword && h("p.muted", "No password"),
      ],
      words(user.role),
      (await Promise.all(user.scopes.map(entityName))).join(", ") || "Everything",
      h(
        "div.row.wrap",
        user.tokens.map(token),
        h("button.small.quiet", { onclick: () => issueToken(user).then(listing.refresh) }, icon("plus"), "New token"),
      ),
      h("div.row.end", h("button.small", { onclick: edit }, "Edit"), h("button.small", { onclick: erase }, "Erase")),
    ];
  }

  view.add.onclick = () => editUser().then(listing.refresh);
  await listing.load();
  show(view.root, "Users");
}

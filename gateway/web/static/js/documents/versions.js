// A document's versions, and what can be done with each.

import { get, post, remove, url } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { joined, moment, nameOf } from "../core/format.js";
import { go } from "../core/router.js";
import { may } from "../core/user.js";
import { compareLines } from "../parts/comparison.js";
import { ask, confirm, once } from "../parts/dialogs.js";
import { deskUrl } from "../review/next.js";
import { stateBadge } from "./states.js";

const HOLDS = {
  not_requested: "It was uploaded without being activated.",
  active_version_moved: "Another version became active while it was being read.",
  later_upload_active: "A later upload was active already.",
};

const pathOf = ({ documentId, versionId }) => `/documents/${documentId}/versions/${versionId}`;
const hasText = (version) => version.contentSha256 && !version.state.startsWith("purg");

/** Opens the desk on a revision of this version: the one that is open already, if there is one. */
export async function mend(version, versions) {
  const open = versions.find(({ revises, state }) => revises === version.versionId && state === "review_required");
  const revision = open ?? (await post(`${pathOf(version)}/revise`));
  await go(`${deskUrl(revision.versionId)}?mend`);
}

async function compare(a, b) {
  const pair = [a, b].sort((x, y) => x.number - y.number);
  const texts = await Promise.all(pair.map(({ versionId }) => get(`/ingestions/${versionId}/text`)));
  const titles = pair.map(({ number, state }) => `Version ${number}${state === "active" ? ", active" : ""}`);
  const content =
    texts[0] === texts[1]
      ? h("p", `Versions ${pair[0].number} and ${pair[1].number} have the same text.`)
      : compareLines(titles, ...texts);
  await ask("compare", { prepare: (view) => fill(view.texts, content) });
}

export function versionList(item, versions, shown, reload) {
  const button = (label, action) => h("button.small", { onclick: once(action) }, label);

  function row(version) {
    const { versionId, number, state } = version;
    const gone = state.startsWith("purg");
    const others = versions.filter((other) => other !== version && hasText(other));
    const other = others.find((it) => it.state === "active") ?? others.at(-1);
    const source = versions.find((it) => it.versionId === version.revises);
    const activate = () =>
      post(`${pathOf(version)}/activate`, { expectedActiveVersionId: item.activeVersionId }).finally(reload);
    const purge = () =>
      confirm({
        title: `Erase version ${number}?`,
        text: "Its files and its text go for good. The other versions stay.",
        action: "Erase for good",
        danger: true,
        send: () => remove(pathOf(version)).then(reload),
      });
    return h(
      "li.stack",
      { "aria-current": version === shown && "true" },
      h("div.row", h("strong.grow", `Version ${number}`), stateBadge(version)),
      h(
        "div.muted",
        h(
          "p.clip",
          source ? `A revision of version ${source.number}` : version.files.map((file) => file.fileName).join(", "),
        ),
        h(
          "p",
          joined(
            moment(version.createdAt),
            nameOf(version.uploader),
            version.reviewer && `reviewed by ${nameOf(version.reviewer)}`,
          ),
        ),
        h("p", version.error?.detail ?? (state === "ready" && HOLDS[version.heldBecause])),
      ),
      h(
        "div.row.wrap",
        !gone &&
          version !== shown &&
          h("a.button.small", { href: url(location.pathname, { version: versionId, tab: "versions" }) }, "View"),
        state === "review_required" &&
          may("reviewer") &&
          h("a.button.small", { href: `${deskUrl(versionId)}?mend` }, "Review"),
        hasText(version) && other && button(`Compare with ${other.number}`, () => compare(version, other)),
        may("editor") && state === "ready" && button("Activate", activate),
        may("editor") && state === "superseded" && button("Roll back to this", activate),
        may("editor") &&
          ["failed", "rejected"].includes(state) &&
          button("Read it again", () => post(`/ingestions/${versionId}/retry`).finally(reload)),
        may("admin") && !gone && state !== "active" && button("Erase", purge),
      ),
    );
  }

  return h("ol.versions", versions.toReversed().map(row));
}

// The review queue, oldest first.

import { Problem, get, post } from "../core/api.js";
import { clone, h } from "../core/dom.js";
import { count, joined, nameOf, time, waited } from "../core/format.js";
import { aboutDocuments, follow } from "../core/live.js";
import { thumbnail, thumbnailOf, underWay } from "../documents/states.js";
import { confirm, toast } from "../parts/dialogs.js";
import { Listing, badge, empty } from "../parts/lists.js";
import { Draft } from "./draft.js";
import { deskUrl, passed } from "./next.js";

/** A revision exists because its text was doubted, and a draft's edits would be lost. Both need the desk. */
const isPlain = (version) => !version.flagCount && !version.revises && !new Draft(version).changes.length;

export async function queue({ query, signal, show }) {
  const view = clone("queue");
  const chosen = new Set();
  const listing = new Listing(view.list, "/ingestions", draw);
  passed.clear();

  function row(version) {
    const { versionId, title } = version;
    const onchange = ({ target }) => {
      chosen[target.checked ? "add" : "delete"](versionId);
      drawChoice();
    };
    return h(
      "li",
      h(
        "span.pick",
        isPlain(version) &&
          h("input", { type: "checkbox", value: versionId, "aria-label": `Select ${title}`, onchange }),
      ),
      thumbnail(thumbnailOf(version)),
      h(
        "div.grow",
        h("a.cover.clip", { href: deskUrl(versionId, query.flagged) }, title),
        h(
          "p.muted.clip",
          joined(count(version.totalPages, "page"), version.revises && "Revision", `from ${nameOf(version.uploader)}`),
        ),
      ),
      h(
        "div.aside",
        new Draft(version).candidate && badge("Begun", "info"),
        version.flagCount ? badge(count(version.flagCount, "flag"), "warn") : badge("No flags", "good"),
        h("span.muted", time(version.stateSince, `Waiting ${waited(version.stateSince)}`)),
      ),
    );
  }

  async function draw(versions) {
    const overview = await get("/overview");
    const waiting = overview.versions.review_required ?? 0;
    view.summary.textContent = joined(
      `${count(waiting, "document waits", "documents wait")} for a check`,
      underWay(overview) && `${count(underWay(overview), "more is", "more are")} being read`,
    );
    view.start.hidden = !versions.length;
    if (versions.length) view.start.href = deskUrl(versions[0].versionId, query.flagged);
    setTimeout(drawChoice);
    if (versions.length) return h("ul.rows", versions.map(row));
    if (waiting) return empty("review", "None of this kind", "The other tabs hold what is waiting.");
    return empty(
      "check",
      "Nothing to review",
      "Scans and photos come here once they are read. Files with text of their own need no review.",
    );
  }

  const plain = () => listing.items.filter(isPlain);
  const selection = () => plain().filter(({ versionId }) => chosen.has(versionId));

  function drawChoice() {
    const n = selection().length;
    for (const box of view.list.querySelectorAll("input")) box.checked = chosen.has(box.value);
    view.batch.hidden = !plain().length;
    view.all.checked = n > 0 && n === plain().length;
    view.approve.disabled = !n;
    view.approve.textContent = n ? `Approve ${count(n, "document")}` : "Approve together";
  }

  view.all.onchange = () => {
    chosen.clear();
    if (view.all.checked) for (const { versionId } of plain()) chosen.add(versionId);
    drawChoice();
  };
  view.approve.onclick = () => {
    const versions = selection();
    confirm({
      title: `Approve ${count(versions.length, "document")}?`,
      text: "Nothing in them is flagged. Their text becomes searchable as it was read, under your name.",
      action: "Approve",
      send: (_, dialog) => approveAll(versions, dialog).finally(listing.refresh),
    });
  };

  await listing.load({ state: "review_required", flagged: query.flagged });
  drawChoice();
  show(view.root, "Review");
  follow(aboutDocuments, listing.refresh, signal, 2000);
}

/** Closing the dialog stops it. */
async function approveAll(versions, dialog) {
  let [approved, changed] = [0, 0];
  for (const { versionId } of versions) {
    if (!dialog.root.open) break;
    dialog.text.textContent = `Approving ${approved + changed + 1} of ${versions.length}…`;
    try {
      const { candidateSha256, files } = await get(`/ingestions/${versionId}/review`, { lines: "flagged" });
      // It may have been read again since the list was drawn.
      if (files.some(({ pages }) => pages.some((page) => page.lines.length || page.flags.length)))
        throw new Problem(409);
      await post(`/ingestions/${versionId}/approve`, { candidateSha256 });
      approved++;
    } catch (error) {
      if (![404, 409].includes(error.status)) throw error;
      changed++;
    }
  }
  toast(`Approved ${count(approved, "document")}.${changed ? ` Left ${changed} that had changed meanwhile.` : ""}`);
}

// A reviewer's work on one version until it is approved. It is kept in this browser, so that it survives a reload.

import { get, orMissing } from "../core/api.js";
import { user } from "../core/user.js";
import { toast } from "../parts/dialogs.js";

const PREFIX = "deedbook:draft:";
const keyOf = (versionId) => `${PREFIX}${user.userId}:${versionId}`;

export class Draft {
  /** The reading that the edits were made on. */
  candidate = null;
  /** By entry key: `{fileId, page, box, sha, before, text, spans}`. Added text has no `sha`. */
  edits = {};
  /** The keys of the flags that were checked. */
  checked = {};
  /** Edits made on another reading, whose lines have changed since. */
  leftovers = [];

  constructor({ documentId, versionId }) {
    Object.assign(this, JSON.parse(localStorage.getItem(keyOf(versionId))), { documentId, versionId });
  }

  get changes() {
    return [...Object.values(this.edits), ...this.leftovers];
  }

  textOf = (entry) => this.edits[entry.key]?.text ?? entry.text;

  /** Where each of the entry's flags lies in its present text. */
  spansOf = (entry) => this.edits[entry.key]?.spans ?? entry.flags.map((flag) => flag.span);

  set(entry, text, spans = []) {
    const { fileId, page, box, sha } = entry;
    if (text === entry.text) delete this.edits[entry.key];
    else this.edits[entry.key] = { fileId, page, box, sha, before: entry.text, text, spans };
    this.save();
  }

  /** The body of an approval. */
  get approval() {
    const edits = Object.entries(this.edits);
    return {
      candidateSha256: this.candidate,
      corrections: edits
        .filter(([, edit]) => edit.sha)
        .map(([lineId, { sha, text }]) => ({ lineId, expectedLineSha256: sha, text })),
      additions: edits
        .filter(([, edit]) => !edit.sha && edit.text.trim())
        .map(([, { fileId, page, text, box }]) => ({ fileId, page, text, box })),
    };
  }

  save() {
    if (!this.changes.length && !Object.keys(this.checked).length) return this.forget();
    try {
      localStorage.setItem(keyOf(this.versionId), JSON.stringify(this));
    } catch {
      toast("This browser's storage is full, so your edits will not survive a reload. Approving still works.", "bad");
    }
  }

  forget() {
    localStorage.removeItem(keyOf(this.versionId));
  }

  moveTo(versionId) {
    this.forget();
    this.versionId = versionId;
    this.save();
  }
}

const stored = () =>
  Object.keys(localStorage)
    .filter((key) => key.startsWith(PREFIX))
    .map((key) => [key, JSON.parse(localStorage.getItem(key))]);

export function forgetDrafts(matches = () => true) {
  for (const [key, draft] of stored()) if (matches(draft)) localStorage.removeItem(key);
}

/** Drafts hold a document's text, so those of other users go, and those whose version was erased meanwhile. */
export async function pruneDrafts() {
  for (const [key, { versionId }] of stored()) {
    const version = key === keyOf(versionId) && (await get(`/ingestions/${versionId}`).catch(orMissing));
    if (!version || version.state.startsWith("purg")) localStorage.removeItem(key);
  }
}

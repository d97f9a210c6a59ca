// The queue of uploads, each followed until its version has been read.

import { Problem, get, orMissing, sendFiles } from "../core/api.js";
import { ignoreProblem, onMessage, onMissed } from "../core/live.js";
import { isUnderWay } from "./states.js";

const AT_ONCE = 3;
const LOOKS_A_SECOND = 5;
const MAX_FILE_MIB = Number(document.body.dataset.maxFileMib);

/** Each has `name`, a `stage` (waiting, sending, sent or refused), and in time `sent` (0 to 1), `version` or `problem`. */
export const uploads = [];
export const changes = new EventTarget();
const waiting = [];
const byVersion = new Map();
/** Those whose state must be asked for, since no message can be counted on to bring it. */
const stale = new Set();
let sending = 0;

const changed = () => changes.dispatchEvent(new Event("change"));
export const isBusy = ({ stage, version }) => (stage === "sent" ? isUnderWay(version) : stage !== "refused");

/** Each of `groups` is the files of one request. */
export function enqueue(path, groups, fields) {
  for (const files of groups) {
    const name = files[0].name + (files.length > 1 ? ` and ${files.length - 1} more` : "");
    const upload = { name, path, files, fields, stage: "waiting" };
    uploads.push(upload);
    waiting.push(upload);
  }
  pump();
}

export function retry(upload) {
  waiting.push(Object.assign(upload, { stage: "waiting", problem: null }));
  pump();
}

export function forget(matches) {
  for (const list of [uploads, waiting]) {
    const kept = list.filter((upload) => !matches(upload));
    list.length = 0;
    for (const upload of kept) list.push(upload);
  }
  for (const [versionId, upload] of byVersion) if (matches(upload)) byVersion.delete(versionId);
  changed();
}

function pump() {
  while (sending < AT_ONCE && waiting.length) send(waiting.shift());
  changed();
}

async function send(upload) {
  sending++;
  Object.assign(upload, { stage: "sending", sent: 0 });
  try {
    await requireSendable(upload.files);
    const version = await sendFiles(upload.path, upload.files, upload.fields, (sent) => {
      upload.sent = sent;
      changed();
    });
    // The same bytes twice are one version, and both uploads then share its state.
    const shared = Object.assign(byVersion.get(version.versionId)?.version ?? {}, version);
    Object.assign(upload, { stage: "sent", version: shared, known: version.known });
    byVersion.set(version.versionId, upload);
    stale.add(upload);
  } catch (problem) {
    Object.assign(upload, { stage: "refused", problem });
  }
  sending--;
  pump();
}

/** Both faults would break the connection off, which a browser reports as no more than a network error. */
async function requireSendable(files) {
  for (const file of files) {
    if (file.size > MAX_FILE_MIB * 2 ** 20) {
      throw new Problem(413, {
        detail: `${file.name} is larger than ${MAX_FILE_MIB} MiB. Split it, or ask for a higher limit.`,
      });
    }
    await file
      .slice(0, 1)
      .arrayBuffer()
      .catch(() => {
        throw new Problem(400, { detail: `${file.name} has been moved or changed since it was chosen. Add it again.` });
      });
  }
}

export function followUploads() {
  onMessage((message) => {
    const upload = byVersion.get(message.versionId);
    if (message.type === "document.erased") forget(({ version }) => version?.documentId === message.documentId);
    if (!upload || message.type !== "ingestion.progress") return;
    Object.assign(upload.version, message);
    if (message.state === "failed" || message.state === "rejected") stale.add(upload);
    changed();
  });
  onMissed(() => uploads.forEach((upload) => upload.version && isBusy(upload) && stale.add(upload)));
  addEventListener("beforeunload", (event) => sending > 0 && event.preventDefault());
  lookAtStale();
}

async function lookAtStale() {
  const [upload] = stale;
  if (stale.delete(upload)) {
    const { version } = upload;
    const heard = version.timestamp;
    const now = await get(`/ingestions/${version.versionId}`).catch(orMissing).catch(ignoreProblem);
    if (now === null) forget((other) => other === upload);
    // A message that came meanwhile may be newer than the answer.
    else if (now && version.timestamp === heard) Object.assign(version, now);
    else stale.add(upload);
    changed();
  }
  setTimeout(lookAtStale, 1000 / LOOKS_A_SECOND);
}

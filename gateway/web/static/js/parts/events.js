// Events of the audit stream, as sentences.

import { h } from "../core/dom.js";
import { count, moment, nameOf, time, words } from "../core/format.js";
import { changedWords } from "./comparison.js";

const lower = (code) => words(code).toLowerCase();
const fieldNames = (fields) =>
  Object.keys(fields)
    .map((name) => lower(name.replace(/Id$/, "")))
    .join(", ");

function corrections(changes) {
  const change = ({ page, before, after }) => {
    const [was, is] = changedWords(before, after);
    return h("li", h("span.muted", `Page ${page}`), h("div", before && h("code", was), after && h("code", is)));
  };
  return changes?.length > 0 && h("ul.corrections", changes.map(change));
}

/** Each gives what the actor did, and perhaps more to show under it. `it` names the version. */
const SENTENCES = {
  "document.created": (data) => [`added ${data.details.title ?? "a document"}`],
  "document.changed": () => ["changed the details"],
  "document.erased": () => ["erased the document"],
  "original.downloaded": (_, it) => [`downloaded an original of ${it}`],
  "version.added": (data) => [
    `${data.revises ? "began a revision, as" : "uploaded"} version ${data.number}`,
    data.files
      .map((file) => file.name)
      .filter(Boolean)
      .join(", "),
  ],
  "version.text_accepted": (_, it) => [`accepted the text of ${it}`],
  "review.requested": (data, it) => [`sent ${it} to review${data.flags ? `, with ${count(data.flags, "flag")}` : ""}`],
  "review.approved": (data, it) => [
    `approved ${it}, with ${count(data.changedLines, "line")} changed`,
    corrections(data.corrections),
  ],
  "review.rejected": (data, it) => [`rejected ${it}`, data.reason],
  "version.failed": (data, it) => [`could not read ${it}`, data.detail],
  "version.retried": (data, it) => [`had ${it} read again`, data.reason],
  "version.rollback_requested": (_, it) => [`rolled back to ${it}`],
  "version.activated": (_, it) => [`made ${it} searchable`],
  "version.purging": (_, it) => [`erased ${it}`],
  "maintenance.opened": () => ["opened the request"],
  "maintenance.changed": (data) => [`changed the ${fieldNames(data.fields)}`],
  "maintenance.assigned": (data, _, names) => {
    const party = data.fields.assignedPartyId;
    return [party ? `assigned it to ${names[party] ?? party}` : "removed the assignee"];
  },
  "maintenance.status_changed": (data) => [`marked it ${lower(data.status)}`, data.note],
  "maintenance.reopened": (data) => ["reopened it", data.note],
  "maintenance.expense_added": (data) => [
    `added an expense${data.amount ? ` of ${data.amount}` : ""}`,
    data.description,
  ],
  "maintenance.expense_removed": () => ["removed an expense"],
  "maintenance.erased": () => ["erased the request"],
  "user.created": (data) => [`added the ${data.profile.role} ${data.profile.name ?? "(erased)"}`],
  "user.changed": (data) => [`changed the ${data.profile.role} ${data.profile.name ?? "(erased)"}`],
  "user.password_set": () => ["set a password"],
  "user.token_issued": (data) => ["issued a token", data.label],
  "user.token_revoked": () => ["revoked a token"],
  "user.erased": () => ["erased a user"],
  "entity.put": (data) => [`named the ${lower(data.entity.type)} ${data.name ?? "(erased)"}`],
  "entity.erased": () => ["erased an entity"],
  "rebuild.requested": (data) => [`started a rebuild of ${count(data.candidates, "document")}`],
  "rebuild.cancelled": () => ["cancelled a rebuild"],
};

export const actorOf = ({ actor, actorName }) =>
  ({ system: "Deedbook", policy: "The review policy" })[actor] ?? nameOf({ name: actorName });

/** `[what, more]`, or nothing for an event that is only the service's own bookkeeping. */
export function sentence(event, versions = [], names = {}) {
  const number = versions.find(({ versionId }) => versionId === event.subject.id)?.number;
  return SENTENCES[event.type]?.(event.data, number ? `version ${number}` : "a version", names);
}

export function timeline(events, versions, names) {
  const item = (event) => {
    const [what, more] = sentence(event, versions, names) ?? [];
    return (
      what &&
      h(
        "li",
        h("p", h("strong", actorOf(event)), ` ${what}`),
        more && h("div.more-text", more),
        h("p.muted", time(event.at, moment(event.at))),
      )
    );
  };
  return h("ol.timeline", events.map(item));
}

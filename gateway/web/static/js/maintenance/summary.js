// How a request is named and labelled, on the board and on its own page.

import { joined, words } from "../core/format.js";
import { badge } from "../parts/lists.js";

const PRIORITY_TONES = { URGENT: "bad", HIGH: "warn", MEDIUM: "", LOW: "" };
const STATUS_TONES = {
  OPEN: "info",
  IN_PROGRESS: "info",
  WAITING_FOR_SUPPLIER: "warn",
  COMPLETED: "good",
  CANCELLED: "",
};

export const STATUSES = Object.keys(STATUS_TONES);
const rank = ({ priority, closedAt }) => (closedAt ? 0 : Object.keys(PRIORITY_TONES).indexOf(priority));
export const byUrgency = (a, b) => rank(a) - rank(b);
export const named = (request, field) => request.names[field] ?? request[field];
export const titleOf = ({ description }) => description.trim().split("\n")[0];
export const placeOf = (request) => joined(named(request, "propertyId"), named(request, "unitId"));
export const priorityBadge = ({ priority }) => badge(words(priority), PRIORITY_TONES[priority]);
export const statusBadge = ({ status }) => badge(words(status), STATUS_TONES[status]);

/** The live socket says nothing of requests, so their pages look again now and then. */
export const REFRESH_MS = 15000;

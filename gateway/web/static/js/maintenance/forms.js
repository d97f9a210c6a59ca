// The dialogs that open and change a maintenance request.

import { Problem, get, patch, post, sendFiles } from "../core/api.js";
import { h } from "../core/dom.js";
import { words } from "../core/format.js";
import { ask } from "../parts/dialogs.js";
import { parseAmount } from "./money.js";

const PICKERS = {
  propertyId: "property",
  unitId: "property_unit",
  reportingPartyId: "party",
  assignedPartyId: "party",
};
const AMOUNTS = ["estimatedCost", "finalCost"];
const CURRENCY = "deedbook:currency";

export const ACTIONS = {
  OPEN: "Reopen",
  IN_PROGRESS: "Start work",
  WAITING_FOR_SUPPLIER: "Wait for supplier",
  COMPLETED: "Complete",
  CANCELLED: "Cancel request",
};
export const pathOf = ({ requestId }) => `/maintenance-requests/${requestId}`;

function formValues(request) {
  const picked = Object.entries(PICKERS).map(([name, type]) => [
    name,
    request[name] && { type, id: request[name], name: request.names?.[name] },
  ]);
  return { ...request, ...Object.fromEntries(picked), currency: request.currency ?? localStorage.getItem(CURRENCY) };
}

/** The fields of a form that differ from the request, as the API takes them. */
function changedFields(values, request) {
  const currency = values.currency?.toUpperCase() || request.currency;
  const changed = {};
  for (const [name, given] of Object.entries(values)) {
    let value = name in PICKERS ? given?.id : given.trim();
    if (name === "currency") value = value.toUpperCase();
    if ((value || null) === (request[name] ?? null)) continue;
    changed[name] = AMOUNTS.includes(name) ? parseAmount(value, currency) : value || null;
  }
  if (changed.currency) localStorage.setItem(CURRENCY, changed.currency);
  return changed;
}

/** After a conflict the dialog says what changed, and a second try is made on the request as it is now. */
function withRevision(request, send) {
  let known = request;
  return (values) =>
    send(values, known.revision).catch(async (error) => {
      if (error.code !== "EDIT_CONFLICT") throw error;
      const [before, now] = [known, (known = await get(pathOf(request)))];
      const fields = [
        ...Object.keys(PICKERS),
        ...AMOUNTS,
        "status",
        "priority",
        "category",
        "description",
        "expenseTotal",
      ];
      const change = (name) =>
        `${words(name.replace(/Id$/, "")).toLowerCase()} is now ${now.names[name] ?? now[name] ?? "empty"}`;
      const changes = fields
        .filter((name) => before[name] !== now[name])
        .map(change)
        .join("; ");
      throw new Problem(409, {
        detail: `Someone changed this request meanwhile${changes && `: ${changes}`}. Send yours again to apply it on top.`,
      });
    });
}

function unitsFollowProperty({ property, unit }) {
  unit.within = property.value;
  property.oninput = () => {
    if (property.value?.id === unit.within?.id) return;
    [unit.within, unit.value] = [property.value, null];
  };
}

export function openRequest(defaults) {
  return ask("request-form", {
    values: formValues(defaults),
    prepare(view) {
      view.finalCost.remove();
      unitsFollowProperty(view);
    },
    send: (values) => post("/maintenance-requests", changedFields(values, {})),
  });
}

export function editRequest(request) {
  return ask("request-form", {
    values: formValues(request),
    prepare(view) {
      [view.heading.textContent, view.submit.textContent] = ["Edit the request", "Save"];
      view.assignee.remove();
      unitsFollowProperty(view);
    },
    send: withRevision(request, async (values, expectedRevision) =>
      patch(pathOf(request), { ...changedFields(values, request), expectedRevision }),
    ),
  });
}

export function assign(request) {
  const send = ({ assignedPartyId: party }, expectedRevision) =>
    post(`${pathOf(request)}/assign`, { assignedPartyId: party?.id ?? null, expectedRevision });
  return ask("assign", { values: formValues(request), send: withRevision(request, send) });
}

export function setStatus(request, status) {
  const priced = status === "COMPLETED" && request.currency;
  const send = async ({ note, finalCost = "" }, expectedRevision) =>
    post(`${pathOf(request)}/status`, {
      status,
      note: note || null,
      ...(finalCost && changedFields({ finalCost }, request)),
      expectedRevision,
    });
  return ask("status", {
    values: { finalCost: request.finalCost ?? (request.expenses.length ? request.expenseTotal : "") },
    prepare(view) {
      view.heading.textContent = view.submit.textContent = ACTIONS[status];
      view.currency.textContent = request.currency;
      if (!priced) view.cost.remove();
    },
    send: withRevision(request, send),
  });
}

export function addExpense(request, documents) {
  return ask("expense", {
    values: { currency: formValues(request).currency },
    prepare(view) {
      view.currency.readOnly = Boolean(request.currency);
      view.invoices.append(...documents.map(({ documentId, title }) => h("option", { value: documentId }, title)));
    },
    async send({ description, invoiceDocumentId, ...values }, view) {
      const currency = values.currency.toUpperCase();
      const amount = parseAmount(values.amount, currency);
      const fields = { documentType: "invoice", entityType: "maintenance_request", entityId: request.requestId };
      const sent = view.file.files.length > 0 && (await sendFiles("/documents", view.file.files, fields, () => {}));
      await post(`${pathOf(request)}/expenses`, {
        amount,
        currency,
        description,
        invoiceDocumentId: sent.documentId ?? (invoiceDocumentId || null),
      });
    },
  });
}

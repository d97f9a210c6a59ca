// Fields' names and values as people read them. A doubtful value is always marked.

import { url } from "../core/api.js";
import { h } from "../core/dom.js";
import { words } from "../core/format.js";
import { money } from "../maintenance/money.js";
import { badge } from "../parts/lists.js";

/** @type {Record<string, string>} */
const LABELS = { iban: "IBAN", issuerTaxId: "Issuer's tax id", noticeDays: "Days of notice" };

/** @type {Record<string, string>} */
const DOUBTS = {
  little_evidence: "Little on the page bears it out.",
  other_candidates: "Another value fits nearly as well.",
  hard_to_read: "The scan is hard to read here.",
  does_not_add_up: "The amounts do not add up.",
  words_differ: "The amount in words is another.",
  wrong_check_digit: "Its check digits are wrong.",
  dates_out_of_order: "The dates are out of order.",
  term_differs: "The start, the term and the end disagree.",
  ambiguous_date: "The day and the month could be either way round.",
  ambiguous_currency: "The sign stands for several currencies.",
  may_include_balance: "It may include an earlier balance or a deduction.",
  may_be_credit: "This may be a credit note, whose total is negative.",
  may_be_reminder: "This may be a reminder of invoices that are counted already.",
  pays_invoice: "This is the receipt for an invoice. Confirm its total only if that invoice is not in the archive.",
  may_be_quote: "This may be a quotation. Confirm its total only if it is owed.",
  may_be_shared: "A percentage of it is printed too, and only that share or deposit may be charged.",
  may_be_instalment: "This may be an instalment, and not what the document charges.",
  may_be_cited: "It may belong to another invoice that this one lists or names.",
  total_is_doubtful: "It adds up to a total that may not be the right one.",
  may_be_void: "The document seems to be a draft, or cancelled.",
  may_exclude_tax: "Tax may come on top of it.",
  start_not_stated: "The start is not stated, so this was inferred.",
  year_not_stated: "The year is not stated, so it was inferred.",
  converted: "It was worked out from the rent for another period.",
  other_period: "It may not be the rent for one month.",
  includes_charges: "The stated rent includes charges or tax. They were taken off if the lease gives their size.",
  rent_is_doubtful: "It was worked out from a doubtful rent.",
  holds_invoice: "The file seems to hold an invoice beside another document. Split it to count the invoice.",
  in_message: "This message may only repeat an attached invoice. Confirm the total to count it, or remove it.",
  several_invoices: "The file seems to hold several invoices, and this is only one's. Split it to count each.",
  out_of_range: "It is too large, or has too many decimals.",
  import_differs: "It came with an import, and the page says otherwise.",
  differs_from_page: "The printed page says otherwise.",
  differs_from_xml: "The e-invoice's XML says otherwise.",
  differs_from_code: "The payment code says otherwise.",
};

/** @param {string} name */
export const fieldLabel = (name) => LABELS[name] ?? words(name);

/** @param {Api.DocumentField | undefined} field */
export const isDoubtful = (field) => field?.status === "doubtful";

/** @param {Api.DocumentView} item */
export const doubtsOf = ({ fields }) => Object.keys(fields).filter((name) => isDoubtful(fields[name]));

/** @param {Api.DocumentField} field */
export const whyDoubtful = ({ because = [] }) => because.map((code) => DOUBTS[code] ?? `${words(code)}.`).join(" ");

/** @param {string} date */
export const dayText = (date) => new Date(date).toLocaleDateString(undefined, { dateStyle: "medium", timeZone: "UTC" });

/** Today on the user's clock, or a later day, as YYYY-MM-DD. */
export function today(daysLater = 0) {
  const now = new Date();
  return new Date(Date.UTC(now.getFullYear(), now.getMonth(), now.getDate() + daysLater)).toISOString().slice(0, 10);
}

/** The filters for the leases that end in the next 90 days. */
export const endingSoon = () => ({ endsAfter: today(), endsBefore: today(90), sort: "endDate" });

/**
 * @param {string} amount
 * @param {string | null | undefined} currency
 */
export const amountText = (amount, currency) => (currency ? money(amount, currency) : `${amount} (no currency)`);

/**
 * The address of a document's page, with this field outlined.
 * @param {{documentId: string}} item
 * @param {string} field
 * @param {string} [from]
 */
export const fieldUrl = ({ documentId }, field, from) => url(`/app/documents/${documentId}`, { field, from });

/**
 * The first of these fields that a document has, as a link to its place on the page.
 * @param {Api.DocumentView} item
 * @param {...string} names
 * @returns {Child}
 */
export function fieldValue(item, ...names) {
  const { fields } = item;
  const name = names.find((it) => fields[it]);
  if (!name) return null;
  const { value } = fields[name];
  const isAmount = name === "total" || name === "rent";
  const text = isAmount ? amountText(value, fields.currency?.value) : /date$/i.test(name) ? dayText(value) : value;
  return [
    h("a.value", { href: fieldUrl(item, name) }, text),
    name === "rent" && h("span.muted", " a month"),
    (isDoubtful(fields[name]) || (isAmount && isDoubtful(fields.currency))) && [" ", badge("Doubtful", "warn")],
    fields[name].unchecked && [" ", badge("Unchecked", "warn")],
  ];
}

// Amounts travel as decimal strings, so that none is rounded on its way.

import { Problem } from "../core/api.js";

const style = (currency) => ({ style: "currency", currency, currencyDisplay: "code" });

export const money = (amount, currency) =>
  new Intl.NumberFormat(undefined, { ...style(currency), maximumFractionDigits: 4 }).format(amount);

/** A point or a comma may mark the decimals. `1.200` could be either of two amounts, so it is refused, not guessed. */
export function parseAmount(typed, currency) {
  const text = typed.trim();
  if (!text) return null;
  const decimals = currency ? new Intl.NumberFormat("en", style(currency)).resolvedOptions().maximumFractionDigits : 2;
  if (new RegExp(`^-?\\d+([.,]\\d{1,${Math.max(decimals, 2)}})?$`).test(text)) return text.replace(",", ".");
  throw new Problem(400, {
    detail: `"${text}" is not a clear amount. Write it with no thousands separator, as 1200 or 1200.50.`,
  });
}

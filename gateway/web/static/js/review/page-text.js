// The entries of the page in view, as a list beside the image and as boxes over it.

import { h } from "../core/dom.js";
import { marked } from "../core/format.js";
import { stopsOf } from "./reading.js";
import { reasonOf } from "./reasons.js";

/** @import { Draft } from "./draft.js" */
/** @import { Entry, Stop } from "./reading.js" */
/** @typedef {(entry: Entry, stop?: Stop) => void} Choose */

/**
 * @param {Entry} entry
 * @param {Draft} draft
 */
function statusOf(entry, draft) {
  const text = draft.textOf(entry);
  if (text === entry.text) return "";
  return !entry.sha ? "added" : text.trim() ? "edited" : "dropped";
}

/**
 * All that decides how an entry is drawn in the list.
 * @param {Entry} entry
 * @param {Draft} draft
 * @param {Entry | null} current
 */
function lookOf(entry, draft, current) {
  /** @type {[number, number, string][]} */
  const spans = stopsOf(entry).map((stop) => [
    ...draft.spansOf(entry)[stop.index],
    draft.checked[stop.key] ? "checked" : stop.flag.priority,
  ]);
  const [status, text] = [statusOf(entry, draft), draft.textOf(entry)];
  return { key: entry.key, status, text, spans, isCurrent: entry.key === current?.key };
}

/**
 * @param {Entry} entry
 * @param {ReturnType<typeof lookOf>} look
 * @param {Choose} choose
 */
function lineItem(entry, { status, text, spans, isCurrent }, choose) {
  const unread = !entry.sha && !status && h("em", entry.flags.length ? reasonOf(entry.flags[0]) : "New line");
  const content = status === "dropped" ? h("del", entry.text) : unread || marked(text, spans);
  const attributes = { tabindex: -1, "aria-current": isCurrent && "true", onclick: () => choose(entry) };
  return h("li", h("button", attributes, h("span", content), status && h("small", status)));
}

/** Draws only the lines that have changed, since it follows each keystroke and a spreadsheet's page has thousands. */
export class LineList {
  root = h("ol.lines");
  /**
   * By their look, as JSON.
   * @type {Map<string, HTMLLIElement>}
   */
  #items = new Map();

  /**
   * `choose(entry)` is called on a click.
   * @param {Entry[]} entries
   * @param {Draft} draft
   * @param {Entry | null} current
   * @param {Choose} choose
   */
  draw(entries, draft, current, choose) {
    const before = this.#items;
    this.#items = new Map();
    for (const entry of entries) {
      const look = lookOf(entry, draft, current);
      const id = JSON.stringify(look);
      this.#items.set(id, before.get(id) ?? lineItem(entry, look, choose));
    }
    for (const [id, item] of before) if (!this.#items.has(id)) item.remove();
    let next = this.root.firstChild;
    for (const item of this.#items.values()) {
      if (item === next) next = item.nextSibling;
      else this.root.insertBefore(item, next);
    }
  }
}

/**
 * @param {Entry[]} entries
 * @param {Draft} draft
 * @param {Entry | null} current
 * @param {Stop | null} currentStop
 * @param {Choose} choose
 */
export function boxesOf(entries, draft, current, currentStop, choose) {
  const lines = entries.map((entry) => ({
    box: entry.box,
    kind: entry.key === current?.key ? "line.current" : `line.${statusOf(entry, draft)}`,
    onclick: () => choose(entry),
  }));
  const flags = entries.flatMap(stopsOf).map((stop) => ({
    box: stop.flag.box ?? stop.entry.box,
    kind:
      stop.key === currentStop?.key
        ? "flag.current"
        : draft.checked[stop.key]
          ? "flag.checked"
          : `flag.${stop.flag.priority}`,
    onclick: () => choose(stop.entry, stop),
  }));
  return [...lines, ...flags];
}

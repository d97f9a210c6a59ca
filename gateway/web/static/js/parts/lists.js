// Lists, tables and what stands in their place when there is nothing.

import { get } from "../core/api.js";
import { fill, h, icon, refill } from "../core/dom.js";
import { once } from "./dialogs.js";

const LARGEST_PAGE = 500;

export const badge = (text, tone = "") => h(`span.badge.${tone}`, text);

export const empty = (name, title, text, ...actions) =>
  h("div.empty", icon(name), h("h2", title), h("p.muted", text), actions.length > 0 && h("div.row.wrap", actions));

/** Each row is a list of cells. On a phone a row becomes a card, and each cell shows its column's name. */
export function table(columns, rows) {
  const cell = (content, index) => h("td", { "data-column": columns[index] }, h("div", content));
  const head = h(
    "tr",
    columns.map((name) => (name ? h("th", { scope: "col" }, name) : h("td"))),
  );
  return h(
    "table",
    h("thead", head),
    h(
      "tbody",
      rows.map((cells) => h("tr", cells.map(cell))),
    ),
  );
}

/** A description list of those [name, value] pairs that have a value. */
export const facts = (pairs) =>
  h(
    "dl.facts",
    pairs.filter(([, value]) => value || value === 0).map(([name, value]) => [h("dt", name), h("dd", value)]),
  );

/** A list of the API's, drawn into `element` by `draw(items)`, with a button for more. */
export class Listing {
  items = [];
  #next = null;
  #turn = 0;
  #drawn = null;

  constructor(element, path, draw, pageSize = 50) {
    this.body = h("div");
    this.more = h("button.more", { hidden: true, onclick: once(() => this.#fetch(this.items, pageSize)) }, "Show more");
    Object.assign(this, { path, draw, pageSize });
    fill(element, this.body, this.more);
  }

  load(query = {}) {
    [this.query, this.items] = [query, []];
    return this.refresh();
  }

  /** Fetches again as many as are shown. */
  refresh = () => this.#fetch([], Math.max(this.items.length, this.pageSize));

  async #fetch(kept, wanted) {
    const turn = ++this.#turn;
    const fetched = [];
    let cursor = kept.length ? this.#next : null;
    do {
      const limit = Math.min(wanted - fetched.length, LARGEST_PAGE);
      const listing = await get(this.path, { ...this.query, limit, cursor });
      if (turn !== this.#turn) return;
      fetched.push(...listing.items);
      cursor = listing.next;
    } while (cursor && fetched.length < wanted);
    [this.items, this.#next] = [[...kept, ...fetched], cursor];
    this.more.hidden = !cursor;
    const content = await this.draw(this.items);
    if (turn !== this.#turn) return;
    // Rows that look the same may still hold handlers for other items.
    const drawn = JSON.stringify(this.items);
    (drawn === this.#drawn ? refill : fill)(this.body, content);
    this.#drawn = drawn;
  }
}

/** Calls `change` when a filter changes: at once for a choice, and after a pause for typing. */
export function onFilter(form, change, signal) {
  let timer;
  const after = (ms) => {
    clearTimeout(timer);
    timer = setTimeout(() => signal.aborted || change(), ms);
  };
  form.oninput = ({ target }) =>
    target.hasAttribute("name") && after(["search", "text"].includes(target.type) ? 250 : 0);
  form.onsubmit = (event) => {
    event.preventDefault();
    after(0);
  };
}

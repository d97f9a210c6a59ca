// Naming entities, and <entity-picker>, a box that finds one by its name.

import { get, orMissing } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { joined, words } from "../core/format.js";

const names = new Map();
let pickers = 0;

export const entityPath = ({ type, id }) => `/entities/${encodeURIComponent(type)}/${encodeURIComponent(id)}`;
export const asFilter = (entity) => ({ entityType: entity?.type ?? null, entityId: entity?.id ?? null });
export const asEntity = ({ entityType, entityId }) => (entityId ? { type: entityType, id: entityId } : null);
export const forgetNames = () => names.clear();

/** An entity that was linked to but never named goes by its id. */
export function entityName(entity) {
  const path = entityPath(entity);
  if (!names.has(path)) {
    const lookup = get(path).catch(orMissing);
    names.set(path, lookup.then((found) => found?.name ?? entity.id));
    lookup.catch(() => names.delete(path));
  }
  return names.get(path);
}

/** Attributes: `label`, `placeholder`, `required`, and `type` to offer one type alone. `within` narrows it further. */
class EntityPicker extends HTMLElement {
  within = null;
  #value = null;
  #found = [];
  #active = -1;
  #turn = 0;

  constructor() {
    super();
    const id = `picker-${++pickers}`;
    this.list = h("ul", { id, role: "listbox", hidden: true, onmousedown: (event) => event.preventDefault() });
    this.input = h("input", { role: "combobox", autocomplete: "off", "aria-controls": id, "aria-expanded": "false" });
    this.input.onclick = () => this.#offer(this.#value ? "" : this.input.value);
    this.input.onblur = () => this.#open(false);
    this.input.onkeydown = (event) => this.#key(event);
    this.input.oninput = () => {
      if (this.#value) this.#choose(null, this.input.value);
      this.input.setCustomValidity(this.input.value ? "Choose one from the list, or leave this empty." : "");
      this.#offer(this.input.value);
    };
  }

  connectedCallback() {
    this.input.placeholder = this.getAttribute("placeholder") ?? "Type to find one";
    this.input.required = this.hasAttribute("required");
    this.list.ariaLabel = this.getAttribute("label");
    fill(this, h("label", h("span", this.getAttribute("label")), this.input), this.list);
  }

  get value() {
    return this.#value;
  }

  set value(entity) {
    const value = (this.#value = entity && { type: entity.type, id: entity.id });
    this.input.value = entity?.name ?? entity?.id ?? "";
    this.input.setCustomValidity("");
    if (entity && !entity.name) entityName(entity).then((name) => this.#value === value && (this.input.value = name));
  }

  #choose(entity, text = entity.name) {
    this.value = entity;
    this.input.value = text;
    this.#open(false);
    this.dispatchEvent(new Event("input", { bubbles: true }));
  }

  #open(open) {
    this.#turn++;
    this.list.hidden = !open;
    this.input.ariaExpanded = open;
    if (!open) this.input.removeAttribute("aria-activedescendant");
  }

  async #offer(text) {
    const turn = ++this.#turn;
    const query = { q: text.trim(), type: this.getAttribute("type"), ...asFilter(this.within), limit: 30 };
    const { items } = await get("/entities", query);
    const parents = await Promise.all(items.map((entity) => entity.parent && entityName(entity.parent)));
    if (turn !== this.#turn) return;
    const option = (entity, index) =>
      h(
        "li",
        { id: `${this.list.id}-${index}`, role: "option", onclick: () => this.#choose(entity) },
        entity.name,
        h("small.muted", joined(words(entity.type), parents[index])),
      );
    this.#found = items;
    fill(this.list, items.length ? items.map(option) : h("li.muted", "None found. They are added under Admin, Entities."));
    this.#open(true);
    this.#activate(text && items.length ? 0 : -1);
  }

  #activate(index) {
    this.#active = index;
    this.#found.forEach((_, i) => (this.list.children[i].ariaSelected = i === index));
    if (index < 0) return;
    this.input.setAttribute("aria-activedescendant", this.list.children[index].id);
    this.list.children[index].scrollIntoView({ block: "nearest" });
  }

  #key(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && this.list.hidden) this.input.click();
    else if (this.list.hidden) return;
    else if (step) this.#activate(Math.min(Math.max(this.#active + step, 0), this.#found.length - 1));
    else if (event.key === "Enter" && this.#active >= 0) this.#choose(this.#found[this.#active]);
    else if (event.key === "Escape") this.#open(false);
    else return;
    event.preventDefault();
  }
}

customElements.define("entity-picker", EntityPicker);

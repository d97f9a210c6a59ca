// <entity-picker>, a box that finds an entity by its name.

import { get } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { joined, words } from "../core/format.js";
import { may } from "../core/user.js";
import { asFilter, editEntity, entityName } from "./entities.js";

let pickers = 0;

/**
 * Attributes: `label`, `placeholder`, `required`, `type` to offer one type alone, and `adds` to offer a new entity.
 * The property `within` narrows the offer to what lies under an entity.
 */
class EntityPicker extends HTMLElement {
  within = null;
  #value = null;
  #options = [];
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
    const option = (onclick, ...label) => h("li", { role: "option", onclick }, label);
    this.#options = items.map((entity, i) =>
      option(() => this.#choose(entity), entity.name, h("small.muted", joined(words(entity.type), parents[i]))),
    );
    if (this.hasAttribute("adds") && may("editor"))
      this.#options.push(option(() => this.#add(query), h("strong", "Add a new one…")));
    this.#options.forEach((element, index) => (element.id = `${this.list.id}-${index}`));
    fill(this.list, this.#options.length ? this.#options : h("li.muted", "None found"));
    this.#open(true);
    this.#activate(text && items.length ? 0 : -1);
  }

  async #add({ q: name, type }) {
    const added = await editEntity(null, { type, name, parent: this.within });
    if (added) this.#choose(added);
  }

  #activate(index) {
    this.#active = index;
    this.#options.forEach((option, i) => (option.ariaSelected = i === index));
    if (index < 0) return;
    this.input.setAttribute("aria-activedescendant", this.#options[index].id);
    this.#options[index].scrollIntoView({ block: "nearest" });
  }

  #key(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && this.list.hidden) this.input.click();
    else if (this.list.hidden) return;
    else if (step) this.#activate(Math.min(Math.max(this.#active + step, 0), this.#options.length - 1));
    else if (event.key === "Enter" && this.#active >= 0) this.#options[this.#active].click();
    else if (event.key === "Escape") this.#open(false);
    else return;
    event.preventDefault();
  }
}

customElements.define("entity-picker", EntityPicker);

// Building elements. A string only ever becomes a text node or an attribute's value.

import { may } from "./user.js";

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

/** h("a.button.quiet", {href, onclick}, "text", child). Attributes and children that are false or null are left out. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...present(children));
  return element;
}

export function fill(element, ...children) {
  element.replaceChildren(...present(children));
  return element;
}

/** Like `fill`, but leaves the element, and so the focus, alone when nothing would look different. */
export function refill(element, ...children) {
  const next = fill(element.cloneNode(false), children);
  if (!next.isEqualNode(element)) element.replaceChildren(...next.childNodes);
}

/** A copy of a template: `root`, and each element that has a `data-ref` under that name. */
export function clone(id) {
  const root = document.importNode(document.getElementById(id).content.firstElementChild, true);
  const refs = Object.fromEntries([...root.querySelectorAll("[data-ref]")].map((it) => [it.dataset.ref, it]));
  for (const element of root.querySelectorAll("[data-needs]")) if (!may(element.dataset.needs)) element.remove();
  return { root, ...refs };
}

export function icon(name) {
  const [svg, use] = ["svg", "use"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.classList.add("icon");
  svg.ariaHidden = "true";
  use.setAttribute("href", `#i-${name}`);
  svg.append(use);
  return svg;
}

/** Shows the element with this text, or hides it if there is none. */
export function say(element, text) {
  element.textContent = text || "";
  element.hidden = !text;
}

/** Scrolls only `pane`, and only if `element` is not comfortably in view. */
export function reveal(pane, element) {
  const [outer, inner] = [pane.getBoundingClientRect(), element.getBoundingClientRect()];
  const offset = (start, end, size) =>
    inner[start] < outer[start] + 8 || inner[end] > outer[end] - 8
      ? inner[start] - outer[start] - Math.max(16, (outer[size] - inner[size]) / 3)
      : 0;
  pane.scrollBy(offset("left", "right", "width"), offset("top", "bottom", "height"));
}

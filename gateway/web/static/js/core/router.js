// Pages change without a load, so uploads and the live socket carry on.

import { empty } from "../parts/lists.js";
import { Problem, url } from "./api.js";
import { h } from "./dom.js";
import { may } from "./user.js";

let routes, main;
let visit = new AbortController();

/**
 * Each route is [pattern, least role, page]. A page is an async function of `{id, query, signal, show}`:
 * it calls `show(element, title)` once it has something to show, and `signal` aborts when the user leaves.
 */
export function startRouter(table, element) {
  [routes, main] = [table, element];
  addEventListener("popstate", () => location.hash || render());
  document.addEventListener("click", (event) => {
    const href = event.target.closest("a")?.getAttribute("href") ?? "";
    if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey || !/^\/(app\/|\?|$)/.test(href)) return;
    event.preventDefault();
    go(href);
  });
  render();
}

export function go(address, { replace = false } = {}) {
  history[replace ? "replaceState" : "pushState"](null, "", address);
  return render();
}

/** Puts a page's filters in the address, so that a reload or a link brings them back. */
export const remember = (query) => history.replaceState(null, "", url(location.pathname, query));

export async function render() {
  visit.abort();
  const { signal } = (visit = new AbortController());
  for (const dialog of document.querySelectorAll("dialog[open]")) dialog.close();
  // The old page stays in view until the new one is ready, but takes no more keys or clicks.
  main.inert = true;

  function show(element, title) {
    if (signal.aborted) return;
    document.title = `${title} · Deedbook`;
    main.replaceChildren(element);
    main.inert = false;
    main.scrollTop = 0;
    main.focus({ preventScroll: true });
    markCurrent();
  }

  const [pattern, role, page] = routes.find(([pattern]) => pattern.test(location.pathname)) ?? [];
  try {
    if (!page) throw new Problem(404, { detail: "There is no page at this address." });
    if (!may(role)) throw new Problem(403, { detail: `This page needs the role ${role}. Ask an administrator.` });
    const query = Object.fromEntries(new URLSearchParams(location.search));
    await page({ id: location.pathname.match(pattern)[1], query, signal, show });
  } catch (error) {
    const title = { 403: "Not allowed", 404: "Not found" }[error.status] ?? "This page could not be shown";
    const way = [403, 404].includes(error.status)
      ? h("a.button", { href: "/" }, "Go to search")
      : h("button", { onclick: render }, "Try again");
    show(h("div.page", empty("alert", title, error.message, way)), title);
    if (!(error instanceof Problem)) throw error;
  }
}

function markCurrent() {
  const links = (nav) => [...nav.querySelectorAll("a")];
  const leads = (link) =>
    link.pathname === "/" ? location.pathname === "/" : location.pathname.startsWith(link.pathname);
  for (const nav of document.querySelectorAll("nav")) {
    const current = links(nav).find((link) => link.href === location.href) ?? links(nav).find(leads);
    for (const link of links(nav)) link.ariaCurrent = link === current ? "page" : null;
  }
}

// The maintenance board: a column for each status.

import { clone, fill, h } from "../core/dom.js";
import { time, words } from "../core/format.js";
import { every } from "../core/live.js";
import { go, remember } from "../core/router.js";
import { may } from "../core/user.js";
import { setValues, valuesOf } from "../parts/dialogs.js";
import { Listing, onFilter } from "../parts/lists.js";
import { openRequest, setStatus } from "./forms.js";
import { money } from "./money.js";
import { REFRESH_MS, STATUSES, byUrgency, named, placeOf, priorityBadge, titleOf } from "./summary.js";

export async function board({ query, signal, show }) {
  const view = clone("board");
  const entity = (type, id) => id && { type, id };
  setValues(view.form, {
    ...query,
    property: entity("property", query.propertyId),
    assignee: entity("party", query.assignedPartyId),
  });
  let dragged = null;

  function card(request) {
    const cost = request.finalCost ?? request.estimatedCost;
    const ondragstart = () => {
      dragged = request;
      for (const { status, element } of columns)
        element.classList.toggle("accepts", dragged.nextStatuses.includes(status));
    };
    const ondragend = () => columns.forEach(({ element }) => element.classList.remove("accepts"));
    return h(
      "li.card",
      may("editor") ? { ondragstart, ondragend } : {},
      h(
        "div.row",
        priorityBadge(request),
        h("span.grow"),
        h("span.muted", time(request.closedAt ?? request.createdAt)),
      ),
      h("a.cover", { href: `/app/maintenance/${request.requestId}` }, titleOf(request)),
      h("p.muted", placeOf(request)),
      h(
        "div.row.muted",
        h("span.grow.clip", named(request, "assignedPartyId") ?? "Not assigned"),
        cost && money(cost, request.currency),
      ),
    );
  }

  const columns = STATUSES.map((status) => {
    const [list, total] = [h("div"), h("span.muted")];
    const element = h("section.column", { "aria-label": words(status) }, h("h2", words(status), " ", total), list);
    const draw = (requests) => {
      total.textContent = requests.length + (listing.more.hidden ? "" : "+");
      return requests.length
        ? h("ul.stack", requests.toSorted(byUrgency).map(card))
        : h("p.muted.blank", status === "OPEN" ? "Nothing is waiting for work" : "None");
    };
    const listing = new Listing(list, "/maintenance-requests", draw, 20);
    element.ondragover = (event) => void (element.classList.contains("accepts") && event.preventDefault());
    element.ondrop = (event) => {
      if (!element.classList.contains("accepts")) return;
      event.preventDefault();
      setStatus(dragged, status).then(refresh);
    };
    return { status, element, listing };
  });
  const refresh = () => Promise.all(columns.map(({ listing }) => listing.refresh()));

  function update() {
    const { property, assignee, priority } = valuesOf(view.form);
    const wanted = { propertyId: property?.id, assignedPartyId: assignee?.id, priority };
    remember(wanted);
    return Promise.all(columns.map(({ status, listing }) => listing.load({ ...wanted, status })));
  }

  view.open.onclick = async () => {
    const opened = await openRequest({ propertyId: valuesOf(view.form).property?.id });
    if (opened) await go(`/app/maintenance/${opened.requestId}`);
  };
  fill(
    view.columns,
    columns.map(({ element }) => element),
  );
  onFilter(view.form, update, signal);
  await update();
  show(view.root, "Maintenance");
  every(REFRESH_MS, refresh, signal);
}

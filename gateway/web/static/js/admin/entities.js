// The entities that documents link to.

import { url } from "../core/api.js";
import { clone, h } from "../core/dom.js";
import { words } from "../core/format.js";
import { remember } from "../core/router.js";
import { confirm, setValues, valuesOf } from "../parts/dialogs.js";
import { asFilter, editEntity, entityName, eraseEntity } from "../parts/entities.js";
import { Listing, empty, onFilter, table } from "../parts/lists.js";

export async function entities({ query, signal, show }) {
  const view = clone("entities");
  const listing = new Listing(view.list, "/entities", draw);

  async function row(entity) {
    const erase = () =>
      confirm({
        title: `Erase ${entity.name}?`,
        text: "Its name and its place under a parent are forgotten. Its documents stay.",
        action: "Erase",
        danger: true,
        send: () => eraseEntity(entity),
      }).then(listing.refresh);
    return [
      h("a", { href: url("/app/documents", asFilter(entity)) }, entity.name),
      words(entity.type),
      h("code", entity.id),
      entity.parent && h("span", { title: entity.parent.id }, await entityName(entity.parent)),
      h(
        "div.row.end",
        h("button.small", { onclick: () => editEntity(entity).then(listing.refresh) }, "Edit"),
        h("button.small", { onclick: erase }, "Erase"),
      ),
    ];
  }

  async function draw(items) {
    if (items.length) return table(["Name", "Type", "Id", "Under", ""], await Promise.all(items.map(row)));
    return empty(
      "home",
      "No entities found",
      "Entities are the properties, units, parties and contracts that documents link to.",
    );
  }

  function update() {
    const { q, type } = valuesOf(view.form);
    remember({ q, type });
    return listing.load({ q: q.trim(), type });
  }

  setValues(view.form, query);
  view.add.onclick = () => editEntity().then(listing.refresh);
  onFilter(view.form, update, signal);
  await update();
  show(view.root, "Entities");
}

// Naming, adding and erasing entities.

import { Problem, get, orMissing, put, remove } from "../core/api.js";
import { ask } from "./dialogs.js";

const names = new Map();

export const entityPath = ({ type, id }) => `/entities/${encodeURIComponent(type)}/${encodeURIComponent(id)}`;
export const asFilter = (entity) => ({ entityType: entity?.type ?? null, entityId: entity?.id ?? null });
export const asEntity = ({ entityType, entityId }) => (entityId ? { type: entityType, id: entityId } : null);

/** An entity that was linked to but never named goes by its id. */
export function entityName(entity) {
  const path = entityPath(entity);
  if (!names.has(path)) {
    const lookup = get(path).catch(orMissing);
    names.set(
      path,
      lookup.then((found) => found?.name ?? entity.id),
    );
    lookup.catch(() => names.delete(path));
  }
  return names.get(path);
}

/** Edits `entity`, or with null adds one, starting from `values`. Resolves to the entity, or to null if cancelled. */
export function editEntity(entity = null, values = entity ?? {}) {
  return ask("entity", {
    values,
    prepare(view) {
      view.identity.disabled = Boolean(entity);
      if (entity) [view.heading.textContent, view.submit.textContent] = ["Edit the entity", "Save"];
    },
    async send({ name, parent, ...identity }) {
      const path = entityPath(entity ?? { ...identity, id: identity.id.trim() });
      const taken = !entity && (await get(path).catch(orMissing));
      if (taken)
        throw new Problem(409, { detail: `${taken.name} has this id already. Choose another, or edit that one.` });
      names.delete(path);
      return put(path, { name, parent });
    },
  });
}

export async function eraseEntity(entity) {
  await remove(entityPath(entity));
  names.delete(entityPath(entity));
}

/** Whole entities: which components they have, and copies of them. */

import { isEntityList, type DataPlan } from '../define/plan.ts';
import { encodeFields } from '../define/values.ts';
import type { Engine, Part } from '../engines/interface/engine.ts';
import { withDefaults } from '../engines/js-rule/updates.ts';
import { PreceptError } from '../errors.ts';
import type { Registry } from './registry.ts';

/** In the order of their names, since when a world met them is no part of its state. */
const componentsIn = (registry: Registry) =>
  registry
    .all()
    .filter(({ kind }) => kind === 'component')
    .sort((a, b) => (a.name < b.name ? -1 : 1));

export function componentsHeld(engine: Engine, registry: Registry, id: number): DataPlan[] {
  return componentsIn(registry).filter((component) => engine.access(component).has(id));
}

/** `root`, and all that would be destroyed with it, breadth first. */
function familyOf(engine: Engine, components: readonly DataPlan[], root: number): number[] {
  const cascading = components.flatMap((component) => {
    const fields = component.fields.flatMap(({ cascade }, field) => (cascade ? field : []));
    return fields.length > 0 ? { component, fields } : [];
  });
  const family = new Set([root]);
  for (const id of family) {
    for (const { component, fields } of cascading) {
      for (const child of engine.referrers(id, component, fields)) family.add(child);
    }
  }
  return [...family];
}

/** The entity fields of a plain value, with each id that has a copy replaced by that. */
function redirected(
  { properties, fields }: DataPlan,
  value: Readonly<Record<string, unknown>>,
  copies: ReadonlyMap<unknown, number>,
): Record<string, unknown> {
  const redirect = (id: unknown) => copies.get(id) ?? id;
  return Object.fromEntries(
    properties
      .filter(({ first }) => fields[first].kind === 'entity' || isEntityList(fields[first]))
      .map(({ name }) => {
        const held = value[name];
        return [name, Array.isArray(held) ? held.map(redirect) : redirect(held)];
      }),
  );
}

export function clone(engine: Engine, registry: Registry, root: number): number {
  if (!engine.alive(root)) {
    throw new PreceptError('dead-entity', `cannot clone entity ${String(root)}, which is dead`);
  }
  const components = componentsIn(registry);
  const family = familyOf(engine, components, root).map((id) => ({
    id,
    held: components.flatMap((component) => {
      const value = engine.access(component).get(id);
      return value ? { component, value } : [];
    }),
  }));
  engine.checkRoom(family.length);

  const copies = new Map<unknown, number>();
  try {
    for (const { id, held } of family) {
      const parts = held.map(({ component, value }): Part => ({
        component,
        values: withDefaults(component, encodeFields(component, value)),
      }));
      copies.set(id, engine.spawn(parts));
    }
    for (const { id, held } of family) {
      for (const { component, value } of held) {
        const fields = redirected(component, value, copies);
        if (Object.keys(fields).length === 0) continue;
        engine.access(component).set(copies.get(id) as number, encodeFields(component, fields));
      }
    }
  } catch (error) {
    for (const copy of copies.values()) engine.destroy(copy);
    throw error;
  }
  return copies.get(root) as number;
}

import type { DataPlan } from '../define/plan.ts';
import type { StoredBatch, StoredList, Watched } from '../engines/interface/engine.ts';
import type { Command } from './command.ts';
import { toJsonFields } from './json-fields.ts';

function listCommands(
  plan: DataPlan,
  list: StoredList,
  typeOf: (entity: number) => 'add' | 'update',
): Command[] {
  return Array.from(list.entities, (entity, index) => {
    const row = list.columns.map((column) => column[index]);
    return { type: typeOf(entity), entity, component: plan.name, fields: toJsonFields(plan, row) };
  });
}

/** Destructions, then spawns, each component's changes, the resources' and the records. */
export function toCommands(batch: StoredBatch, watched: Watched, isFirst: boolean): Command[] {
  const destroyed = new Set(batch.destroyed);
  return [
    ...Array.from(destroyed, (entity): Command => ({ type: 'destroy', entity })),
    ...Array.from(batch.introduced, (entity): Command => ({ type: 'spawn', entity })),
    ...watched.component.flatMap((plan, index) => {
      const { added, changed, removed } = batch.components[index];
      const renewed = new Set(batch.components[index].renewed);
      return [
        ...[...removed, ...renewed]
          .filter((entity) => !destroyed.has(entity))
          .map((entity): Command => ({ type: 'remove', entity, component: plan.name })),
        ...listCommands(plan, added, () => 'add'),
        ...listCommands(plan, changed, (entity) => (renewed.has(entity) ? 'add' : 'update')),
      ];
    }),
    ...watched.resource.flatMap((plan, index): Command[] => {
      const row = batch.resources[index];
      if (row) return [{ type: 'update', resource: plan.name, fields: toJsonFields(plan, row) }];
      // A replica starts with every resource, so it must hear of one that is absent from the start.
      return row === null || isFirst ? [{ type: 'remove', resource: plan.name }] : [];
    }),
    ...watched.event.flatMap((plan, index) =>
      batch.events[index].map((row): Command => ({
        type: 'emit',
        event: plan.name,
        fields: toJsonFields(plan, row),
      })),
    ),
  ];
}

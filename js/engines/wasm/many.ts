/** One component of many entities, as columns that cross in one call. */

import type { DataPlan } from '../../define/plan.ts';
import type { Column } from '../../define/values.ts';
import type { StoredColumn } from '../interface/engine.ts';
import type { Bridge } from './bridge.ts';
import { DOUBLE_BYTES } from './channel.ts';
import { columnDoubles, packColumn, readColumns } from './packed.ts';

export function getMany(bridge: Bridge, ids: Float64Array, component: DataPlan): StoredColumn[] {
  const { channel, definitions } = bridge;
  const { core, heap, world } = channel;
  try {
    const start = channel.request(ids.length);
    heap.doubles.set(ids, start);
    const result = core._precept_get_many(world, definitions.of(component).number, ids.length);
    return readColumns(bridge, component, result);
  } finally {
    channel.trim();
  }
}

export function setMany(
  { channel, handles, definitions }: Bridge,
  ids: Float64Array,
  component: DataPlan,
  columns: readonly (StoredColumn | undefined)[],
): void {
  const { number, hasHandles } = definitions.of(component);
  if (hasHandles) handles.sweep();
  // Making a handle uses the request, so all are made before it is written.
  const packed = hasHandles
    ? columns.map((column) => column && packColumn(handles, column))
    : (columns as readonly (Column | undefined)[]);
  const { fields } = component;
  const header = ids.length + fields.length;
  let length = header;
  for (let field = 0; field < fields.length; field++) {
    if (packed[field]) length += columnDoubles(fields[field].storage, ids.length);
  }

  const { core, heap, world } = channel;
  try {
    const start = channel.request(length);
    heap.doubles.set(ids, start);
    for (let field = 0, offset = header; field < fields.length; field++) {
      const column = packed[field];
      heap.doubles[start + ids.length + field] = column ? offset : 0;
      if (!column) continue;
      heap.putColumn(fields[field].storage, column, (start + offset) * DOUBLE_BYTES);
      offset += columnDoubles(fields[field].storage, ids.length);
    }
    channel.check(core._precept_set_many(world, number, ids.length));
  } finally {
    channel.trim();
  }
}

/** One component of many entities, as columns that cross in one call. */

import type { DataPlan } from '../../define/plan.ts';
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
  const packed = columns.map((column) => column && packColumn(handles, column));
  let length = ids.length + columns.length;
  const offsets = component.fields.map(({ storage }, field) => {
    const offset = packed[field] ? length : 0;
    if (packed[field]) length += columnDoubles(storage, ids.length);
    return offset;
  });

  const { core, heap, world } = channel;
  try {
    const start = channel.request(length);
    heap.doubles.set(ids, start);
    heap.doubles.set(offsets, start + ids.length);
    packed.forEach((bytes, field) => {
      if (bytes) heap.bytes.set(bytes, (start + offsets[field]) * DOUBLE_BYTES);
    });
    channel.check(core._precept_set_many(world, number, ids.length));
  } finally {
    channel.trim();
  }
}

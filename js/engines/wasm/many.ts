/** One component of many entities, as columns that cross in one call. */

import type { DataPlan, Stored } from '../../define/plan.ts';
import type { Column } from '../../define/values.ts';
import type { StoredColumn } from '../interface/engine.ts';
import type { Bridge } from './bridge.ts';
import { DOUBLE_BYTES } from './channel.ts';
import { columnDoubles, readColumns } from './packed.ts';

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
  const typed = columns.map((column) =>
    Array.isArray(column)
      ? Uint32Array.from(column as Stored[], (value) => handles.encode(value))
      : (column as Column | undefined),
  );
  let length = ids.length + columns.length;
  const offsets = component.fields.map(({ storage }, field) => {
    const offset = typed[field] ? length : 0;
    if (typed[field]) length += columnDoubles(storage, ids.length);
    return offset;
  });

  const { core, heap, world } = channel;
  try {
    const start = channel.request(length);
    heap.doubles.set(ids, start);
    heap.doubles.set(offsets, start + ids.length);
    typed.forEach((column, field) => {
      if (!column) return;
      const bytes = new Uint8Array(column.buffer, column.byteOffset, column.byteLength);
      heap.bytes.set(bytes, (start + offsets[field]) * DOUBLE_BYTES);
    });
    channel.check(core._precept_set_many(world, number, ids.length));
  } finally {
    channel.trim();
  }
}

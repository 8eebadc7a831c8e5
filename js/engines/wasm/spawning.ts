import type { Storage, Stored } from '../../define/plan.ts';
import { isColumnLike, type Column } from '../../define/values.ts';
import type { Part, StoredColumn } from '../interface/engine.ts';
import { DOUBLE_BYTES } from './channel.ts';
import type { Bridge } from './bridge.ts';
import { columnDoubles, copyColumn, packColumn } from './packed.ts';

export function spawn({ channel, handles, definitions }: Bridge, parts: readonly Part[]): number {
  let length = 0;
  let hasHandles = false;
  for (let at = 0; at < parts.length; at++) {
    const { component, values } = parts[at];
    length += 1 + values.length;
    hasHandles ||= !component.hasOnlyNumbers && definitions.of(component).hasHandles;
  }
  if (hasHandles) {
    handles.sweep();
    // Making a handle uses the request, so all are made before it is written.
    for (const { values } of parts) handles.prepare(values);
  }

  const start = channel.request(length);
  const { doubles } = channel.heap;
  for (let at = 0, next = start + parts.length; at < parts.length; at++) {
    const { component, values } = parts[at];
    doubles[start + at] = definitions.of(component).number;
    handles.put(values, doubles, next);
    next += values.length;
  }
  return channel.check(channel.core._precept_spawn(channel.world, parts.length, length));
}

export function spawnMany(
  { channel, handles, definitions }: Bridge,
  count: number,
  parts: readonly Part<Stored | StoredColumn>[],
): Float64Array {
  handles.sweep();
  // The request is the header, then room for the ids, then the columns.
  const idsOffset = parts.reduce((length, part) => length + 1 + 2 * part.values.length, 1);
  let length = idsOffset + count;
  const header = [parts.length];
  const columns: { offset: number; storage: Storage; column: Column }[] = [];
  for (const { component, values } of parts) {
    header.push(definitions.of(component).number);
    values.forEach((source, field) => {
      if (!isColumnLike(source)) {
        header.push(0, handles.encode(source));
        return;
      }
      header.push(length, 0);
      const { storage } = component.fields[field];
      columns.push({
        offset: length,
        storage,
        column: packColumn(handles, source as StoredColumn),
      });
      length += columnDoubles(storage, count);
    });
  }

  const { core, heap, world } = channel;
  try {
    const start = channel.request(length);
    const ids = new Float64Array(count);
    heap.doubles.set(header, start);
    for (const { offset, storage, column } of columns) {
      heap.putColumn(storage, column, (start + offset) * DOUBLE_BYTES);
    }
    channel.check(core._precept_spawn_many(world, count, idsOffset));
    const address = (start + idsOffset) * DOUBLE_BYTES;
    copyColumn(heap, { storage: 'f64', address, count }, ids.buffer);
    return ids;
  } finally {
    channel.trim();
  }
}

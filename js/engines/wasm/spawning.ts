import type { Stored } from '../../define/plan.ts';
import { isColumnLike } from '../../define/values.ts';
import type { Part, StoredColumn } from '../interface/engine.ts';
import { DOUBLE_BYTES } from './channel.ts';
import type { Bridge } from './bridge.ts';
import { columnDoubles, copyColumn, packColumn } from './packed.ts';

export function spawn({ channel, handles, definitions }: Bridge, parts: readonly Part[]): number {
  let length = 1;
  let hasHandles = false;
  for (const { component, values } of parts) {
    length += 1 + values.length;
    hasHandles ||= definitions.of(component).hasHandles;
  }
  if (hasHandles) {
    handles.sweep();
    // Making a handle uses the request, so all are made before it is written.
    for (const { values } of parts) for (const value of values) handles.encode(value);
  }

  let index = channel.request(length);
  const { doubles } = channel.heap;
  doubles[index++] = parts.length;
  for (const { component, values } of parts) {
    doubles[index++] = definitions.of(component).number;
    // These arrays hold numbers in several ways, and an iterator over them would not be inlined.
    for (let field = 0; field < values.length; field++) {
      const value = values[field];
      doubles[index + field] = typeof value === 'number' ? value : handles.encode(value);
    }
    index += values.length;
  }
  return channel.check(channel.core._precept_spawn(channel.world));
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
  const columns: { offset: number; bytes: Uint8Array }[] = [];
  for (const { component, values } of parts) {
    header.push(definitions.of(component).number);
    values.forEach((source, field) => {
      if (!isColumnLike(source)) {
        header.push(0, handles.encode(source));
        return;
      }
      header.push(length, 0);
      columns.push({ offset: length, bytes: packColumn(handles, source as StoredColumn) });
      length += columnDoubles(component.fields[field].storage, count);
    });
  }

  const { core, heap, world } = channel;
  try {
    const start = channel.request(length);
    const ids = new Float64Array(count);
    heap.doubles.set(header, start);
    for (const { offset, bytes } of columns) heap.bytes.set(bytes, (start + offset) * DOUBLE_BYTES);
    channel.check(core._precept_spawn_many(world, count, idsOffset));
    const address = (start + idsOffset) * DOUBLE_BYTES;
    copyColumn(heap, { storage: 'f64', address, count }, ids.buffer);
    return ids;
  } finally {
    channel.trim();
  }
}

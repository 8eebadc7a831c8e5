import { spawnManyParts, spawnParts } from '../define/spawn.ts';
import { DOUBLE_BYTES, type Channel } from './channel.ts';
import { badArgument } from './options.ts';
import { columnDoubles, copyColumn } from './packed.ts';
import type { Registry } from './registry.ts';

/** From this count, the entity limit is checked before any memory is taken for the call. */
const LARGE_COUNT = 1 << 20;

export function spawn(channel: Channel, registry: Registry, values: readonly unknown[]): number {
  const parts = spawnParts(values);
  const world = channel.enter();
  const numbers = registry.numbersOf(parts.map((part) => part.component));
  const request = [parts.length];
  parts.forEach((part, index) => {
    request.push(numbers[index] as number);
    for (const value of part.values) request.push(value);
  });
  channel.send(request);
  return channel.check(channel.core._precept_spawn(world));
}

export function spawnMany(
  channel: Channel,
  registry: Registry,
  count: number,
  values: readonly unknown[],
): Float64Array {
  if (!Number.isSafeInteger(count) || count < 0) {
    throw badArgument('spawnMany', 'a whole number of entities, 0 or more, first', count);
  }
  const { core, heap } = channel;
  if (count >= LARGE_COUNT) channel.check(core._precept_check_room(channel.enter(), count));
  const parts = spawnManyParts(count, values);
  const world = channel.enter();
  const numbers = registry.numbersOf(parts.map((part) => part.component));

  // The request is the header, then room for the ids, then the columns.
  const idsOffset = parts.reduce((length, part) => length + 1 + 2 * part.values.length, 1);
  let length = idsOffset + count;
  const header = [parts.length];
  const columns: { offset: number; bytes: Uint8Array }[] = [];
  parts.forEach(({ component, values: sources }, index) => {
    header.push(numbers[index] as number);
    component.fields.forEach(({ storage }, field) => {
      const source = sources[field] ?? 0;
      if (typeof source === 'number') {
        header.push(0, source);
        return;
      }
      header.push(length, 0);
      const bytes = new Uint8Array(source.buffer, source.byteOffset, source.byteLength);
      columns.push({ offset: length, bytes });
      length += columnDoubles(storage, count);
    });
  });

  const ids = new Float64Array(count);
  try {
    const start = channel.request(length);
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

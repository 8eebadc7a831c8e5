/** Carries another world's changes into the core. */

import { isBuffer, type Elements } from '../../define/plan.ts';
import type { Applied } from '../interface/results.ts';
import type { Occupant, Patch } from '../interface/engine.ts';
import { slotOf } from '../interface/ids.ts';
import { STEP_TYPES } from '../../generated/enums.ts';
import { DOUBLE_BYTES } from './channel.ts';
import type { Bridge } from './bridge.ts';
import { ReplyReader } from './packed.ts';

export function applyBytes(
  { channel, handles }: Bridge,
  bytes: Uint8Array,
  maxBytes: number,
): Applied {
  handles.sweep();
  try {
    const address = channel.request(Math.ceil(bytes.length / DOUBLE_BYTES)) * DOUBLE_BYTES;
    channel.heap.bytes.set(bytes, address);
    const result = channel.core._precept_apply(channel.world, bytes.length, maxBytes);
    const reply = new ReplyReader(channel, result);
    return { tick: reply.number(), number: reply.number(), full: reply.number() === 1 };
  } finally {
    channel.trim();
  }
}

export function applyPatch({ channel, handles, definitions }: Bridge, patch: Patch): void {
  const { destroyed, adopted, steps } = patch;
  handles.sweep();
  const request = [
    destroyed.length,
    ...destroyed.map(slotOf),
    adopted.length,
    ...adopted,
    steps.length,
  ];
  for (const { type, entity, data, update } of steps) {
    const counter =
      request.push(STEP_TYPES.indexOf(type), entity, definitions.of(data).number, 0) - 1;
    (type === 'remove' ? [] : update).forEach((value, field) => {
      if (value === undefined) return;
      request[counter]++;
      if (!isBuffer(data.fields[field])) return void request.push(field, handles.encode(value));
      const { indices = [], values } = value as Elements;
      request.push(field, values.length);
      for (const index of values.length === data.fields[field].length ? [] : indices)
        request.push(index);
      for (const element of values) request.push(element);
    });
  }
  try {
    channel.send(request);
    channel.check(channel.core._precept_patch(channel.world));
  } finally {
    channel.trim();
  }
}

export function occupantOf({ channel }: Bridge, id: number): Occupant | undefined {
  const found = channel.core._precept_occupant(channel.world, slotOf(id));
  return found === 0 ? undefined : { id: Math.abs(found), isOwn: found > 0 };
}

/** Does what a compiled kernel leaves to JavaScript: see js/compiler/language/messages.ts. */
import { TOKENS, TOO_LONG } from '../../compiler/language/messages.ts';
import type { KernelHost } from './core/bindings.ts';
import { LIMITS } from '../../define/limits.ts';
import type { FieldPlan } from '../../define/plan.ts';
import type { Bridge } from './bridge.ts';
import { DOUBLE_BYTES } from './channel.ts';

type Constructor = ObjectConstructor | { from(values: unknown[]): unknown };
type Line = readonly [method: 'log', values: unknown[]];

const TEXT = { kind: 'string' } as FieldPlan;
const NO_MEMORY = -1;

function construct(type: Constructor, values: unknown[]): unknown {
  if ('from' in type) return type.from(values);
  const pairs = values.flatMap((key, at) => (at % 2 === 0 ? [[key, values[at + 1]]] : []));
  return Object.fromEntries(pairs);
}

export function kernelHost(
  { channel, handles }: Bridge,
  constants: readonly unknown[],
): KernelHost {
  const lines: Line[] = [];

  function read(message: Float64Array): number {
    const outer: [Constructor, unknown[]][] = [];
    let values: unknown[] = [];
    for (let at = 0; at < message.length; at += 2) {
      const [token, operand] = [message[at], message[at + 1]];
      if (token === TOKENS.number) values.push(operand);
      else if (token === TOKENS.text) values.push(handles.decode(TEXT, operand));
      else if (token === TOKENS.constant) values.push(constants[operand]);
      else if (token === TOKENS.print) lines.push([constants[operand] as 'log', values]);
      else if (token === TOKENS.join) {
        const parts = values.map(String);
        if (parts.reduce((sum, it) => sum + it.length, 0) > LIMITS.stringUnits) return TOO_LONG;
        handles.inUse = true;
        return handles.encode(parts.join(''));
      } else if (token === TOKENS.fixed) values.push(Number(values.pop()).toFixed(operand));
      else if (token === TOKENS.open) {
        outer.push([constants[operand] as Constructor, values]);
        values = [];
      } else {
        const [type, others] = outer.pop() as [Constructor, unknown[]];
        others.push(construct(type, values));
        values = others;
      }
    }
    return 0;
  }

  return {
    answer(address, count) {
      try {
        const { doubles } = channel.heap.upTo(address + count * DOUBLE_BYTES);
        return read(doubles.subarray(address / DOUBLE_BYTES, address / DOUBLE_BYTES + count));
      } catch {
        // The world has no room for the string.
        return NO_MEMORY;
      }
    },
    finish() {
      for (const [method, values] of lines.splice(0)) {
        try {
          console[method](...values);
        } catch {
          // A console that has been replaced must not break the tick.
        }
      }
    },
  };
}

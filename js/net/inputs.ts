/** What a client may send. Both ends check it: the client to explain, and the server to be safe. */

import { dataPlan, type EventDefinition } from '../define/data.ts';
import { describe } from '../define/describe.ts';
import { defaultsOf, type DataPlan, type FieldPlan, type Stored } from '../define/plan.ts';
import { checkFieldNames, decodeFields, tryEncodeHostField } from '../define/values.ts';
import { tryEncodeProperty } from '../define/values.ts';
import { typeName } from '../define/versions.ts';
import { PreceptError } from '../errors.ts';
import type { World } from '../world/world.ts';
import { fnv1a } from './fnv1a.ts';

export interface Input {
  readonly event: EventDefinition;
  readonly fields: Record<string, unknown>;
  /** The earliest step in which it may take effect. */
  step: number;
}

export const emitInput = (world: World, { event, fields }: Input, sender: string) =>
  world.emit(event, { ...fields, sender });

export function inputPlan(call: string, event: unknown): DataPlan {
  const plan = dataPlan(event, call, 'event');
  const problem = !('input' in plan.purpose && plan.purpose.input)
    ? 'lacks { input: true }'
    : plan.fields.some((field) => field.kind === 'object') && 'has an object field';
  if (!problem) return plan;
  throw new PreceptError(
    'invalid-argument',
    `${call}() cannot take ${plan.name}, which ${problem}`,
  );
}

const hashes = /* @__PURE__ */ new WeakMap<DataPlan, number>();

/** Equal for definitions that take the same records. */
export function schemaHash(plan: DataPlan): number {
  let hash = hashes.get(plan);
  if (hash !== undefined) return hash;
  const fields = plan.fields.map((field) => {
    const { name, storage, options, quantising } = field;
    const kind = field.element ? typeName(field) : field.kind;
    return JSON.stringify([name, kind, storage, options, quantising?.min, quantising?.max]);
  });
  hashes.set(plan, (hash = fnv1a(fields.join(''))));
  return hash;
}

/** What a number field wants, if not this. `emit` would wrap it round or keep it. */
function wantedInstead(field: FieldPlan, value: number, stored: number): string | undefined {
  const { storage, quantising } = field;
  if (storage !== 'f32' && storage !== 'f64') {
    return stored === value ? undefined : `a whole number that fits ${storage}`;
  }
  if (quantising === undefined) return Number.isFinite(stored) ? undefined : 'a finite number';
  const { min, max } = quantising;
  return value >= min && value <= max ? undefined : `${String(min)} to ${String(max)}`;
}

/** A plain copy of an input's record, with every field but `sender`. Throws if it is not fit. */
export function checkInput(plan: DataPlan, record: unknown): Record<string, unknown> {
  const refuse = (problem: string) => new PreceptError('invalid-value', `${plan.name}.${problem}`);
  const given = checkFieldNames(plan, record);
  if (given.sender !== undefined) throw refuse('sender is set by the server');

  const values = defaultsOf(plan);
  const put = (field: number, stored: Stored) => (values[field] = stored);
  const encode = (field: FieldPlan, value: unknown) => {
    const stored = tryEncodeHostField(field, value);
    if (field.kind !== 'number' || stored === undefined) return stored;
    const wanted = wantedInstead(field, value as number, stored as number);
    if (wanted) throw refuse(`${field.name} takes ${wanted}, but got ${describe(value)}`);
    // Not rounded, which could take it out of a quantised range before the server checks it.
    return value as number;
  };
  for (const property of plan.properties) {
    const problem = tryEncodeProperty(plan, property, given[property.name], put, encode);
    if (problem !== undefined) throw refuse(problem);
  }
  const { sender, ...fields } = decodeFields(plan, values);
  return fields;
}

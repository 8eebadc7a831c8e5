/** The field types `list` and `buffer`. */

import { MAX_BUFFER_LENGTH } from '../generated/constants.ts';
import { branded, FIELD, type TYPES } from './brand.ts';
import { describe } from './describe.ts';
import { definitionRefusal, sealField, type Field } from './fields.ts';
import { withCommas } from './limits.ts';
import type { FieldPlan } from './plan.ts';
import { tryEncodeProperty } from './values.ts';

/** A field that holds any number of `Element`s. Its column has an array for each entity. */
export interface ListField<Element = unknown> extends Field<Element[], Element[][]> {
  readonly [TYPES]: {
    readonly value: Element[];
    readonly column: Element[][];
    readonly item: Element;
  };
}

/** A list that is empty by default. Call it to give another default. */
export interface ListFieldType<Element> extends ListField<Element> {
  (initial: ArrayLike<Element>): ListField<Element>;
}

/** A list of ids, which `referrers` can search. */
export interface EntityListField extends ListField<number> {
  readonly [TYPES]: ListField<number>[typeof TYPES] & { readonly entities: true };
}

/** A field that holds a fixed number of numbers, as the typed array `Typed`. */
export interface BufferField<Typed = unknown> extends Field<Typed, never> {
  readonly [TYPES]: { readonly value: Typed; readonly column: never; readonly buffer: Typed };
}

/** A typed array that a rule may read, but not write. */
export type ReadonlyBuffer<Typed> = Omit<
  Typed,
  number | 'buffer' | 'copyWithin' | 'fill' | 'reverse' | 'set' | 'sort' | 'subarray'
> & {
  readonly [index: number]: number;
  /** A part of it, in place. */
  subarray(begin?: number, end?: number): ReadonlyBuffer<Typed>;
};

/** The elements of a buffer that differ from a feed's last batch, by rising index. */
export interface BufferChanges<Typed = unknown> {
  readonly indices: Uint32Array;
  /** One for each index. */
  readonly values: Typed;
}

function containerPlan(kind: 'list' | 'buffer', type: unknown, kinds: string[], wanted: string) {
  const element = branded<Field, typeof FIELD>(type, FIELD);
  const refuse = definitionRefusal(`${kind}()`);
  if (element === undefined || Array.isArray(element) || !kinds.includes(element.kind)) {
    throw refuse(`takes ${wanted} for its elements, but got ${describe(type)}`);
  }
  if (element.cascade || element.quantising) {
    throw refuse(`cannot have elements that ${element.cascade ? 'cascade' : 'are quantised'}`);
  }
  const { options } = element;
  const initial = kind === 'list' ? '' : element.initial;
  const plan: FieldPlan = {
    name: kind,
    kind,
    storage: 'u32',
    options,
    cascade: false,
    initial,
    element,
  };
  return { plan, refuse };
}

/**
 * From 0 to 65,536 numbers, booleans, options or entities: `list(u16)`. An update gives a whole
 * array. In a component or resource, an entity drops out of a `list(entity)` when it is destroyed.
 *
 * @example
 * const Route = component('Route', { steps: list(u16) });
 * const scout = world.spawn(Route({ steps: [4, 5] }));
 * world.set(scout, Route, { steps: [4, 5, 6] });
 * world.get(scout, Route); // { steps: [4, 5, 6] }
 */
export function list<Element extends number | boolean | string | null>(
  element: Field<Element>,
): null extends Element ? EntityListField : ListFieldType<Element> {
  const kinds = ['number', 'bool', 'oneOf', 'entity'];
  const wanted = 'a number type, bool, oneOf or entity';
  const { plan, refuse } = containerPlan('list', element, kinds, wanted);
  return sealField('list', plan, (value: unknown) => {
    if (plan.element?.kind === 'entity') throw refuse('of entities takes no default');
    let { initial } = plan;
    const problem = tryEncodeProperty(
      { fields: [plan] },
      { name: 'list', first: 0, length: undefined },
      value,
      (_, stored) => (initial = stored),
    );
    if (problem !== undefined) throw definitionRefusal('the default of')(problem);
    return sealField('list', { ...plan, initial });
  });
}

/**
 * From 1 to 16,777,216 numbers in a resource or a `local`, such as a map: `buffer(u8, 256 * 256)`.
 * Each starts at its type's default. An update gives some as `{ [index]: value }`, or all of them.
 *
 * @example
 * const Level = resource('Level', { tiles: buffer(u8, 64 * 64) });
 * world.set(Level, { tiles: { 2: 7 } });
 * world.getRange(Level, 'tiles', 0, 4); // [0, 0, 7, 0]
 */
export function buffer<Typed extends ArrayBufferView>(
  element: Field<number, Typed>,
  length: number,
): BufferField<Typed> {
  const { plan, refuse } = containerPlan('buffer', element, ['number'], 'a number type');
  if (!Number.isInteger(length) || length < 1 || length > MAX_BUFFER_LENGTH) {
    const most = withCommas(MAX_BUFFER_LENGTH);
    throw refuse(`takes a length from 1 to ${most}, but got ${describe(length)}`);
  }
  return sealField('buffer', { ...plan, length });
}

import { expectTypeOf } from 'vitest';
import { array, entity, event, f32, object, oneOf, read, resource, rule } from 'precept-ecr';
import { string, write, type Columns, type Spawnable, type ValueOf } from 'precept-ecr';
import { Bag, Hit, Mesh, Owner, Steer, Target } from './definitions.ts';

expectTypeOf<ValueOf<typeof Target>>().toEqualTypeOf<{ id: number | null; range: number }>();
expectTypeOf<ValueOf<typeof Bag>>().toEqualTypeOf<{
  weights: number[];
  items: (number | null)[];
}>();
expectTypeOf<ValueOf<typeof Mesh>>().toEqualTypeOf<{ ref: { vertices: number } | undefined }>();
expectTypeOf<ValueOf<typeof Steer>>().toEqualTypeOf<{ turn: number; sender: string }>();
expectTypeOf<keyof ValueOf<typeof Hit>>().toEqualTypeOf<'target' | 'kind' | 'x' | 'y'>();

export const fields = {
  a: array(f32, 2)([1, 2]),
  b: array(string, 2),
  c: entity,
  d: object<Date>(),
};
expectTypeOf<Columns<typeof fields>>().toEqualTypeOf<{
  readonly a: Float32Array;
  readonly b: string[];
  readonly c: Float64Array;
  readonly d: Date[];
}>();

expectTypeOf(Bag({ weights: [1, 2, 3, 4], items: { 1: null } })).toExtend<Spawnable>();
expectTypeOf(Bag({ weights: new Float32Array(4) })).toExtend<Spawnable>();
expectTypeOf(Owner({ name: ['a', 'b'] })).not.toExtend<Spawnable>();
expectTypeOf(Target({ id: new Float64Array(2) })).not.toExtend<Spawnable>();
expectTypeOf(Mesh({ ref: [{ vertices: 3 }] })).not.toExtend<Spawnable>();

// @ts-expect-error -- an array takes no single number
Bag({ weights: 1 });
// @ts-expect-error -- arrays do not nest
array(array(f32, 2), 2);
// @ts-expect-error -- nor hold objects
array(object<Date>(), 2);
// @ts-expect-error -- not one of the strings
array(oneOf('a', 'b'), 2)(['a', 'c']);
// @ts-expect-error -- an event is read through a list
read(Hit);
// @ts-expect-error -- not a scope
event('E', {}, { scope: 'shared' });

resource('Mouse', { x: f32 }, { scope: 'managed', provide: () => ({ x: 1 }) });
// @ts-expect-error -- nothing provides it
resource('Mouse', { x: f32 }, { scope: 'managed' });
// @ts-expect-error -- a string for a number
resource('Mouse', { x: f32 }, { scope: 'managed', provide: () => ({ x: '1' }) });

const query = { target: write(Target), owner: write(Owner), bag: write(Bag), mesh: write(Mesh) };
declare const i: number;
declare const anyString: string;

rule('copies', { query, body: (input) => input });
rule('values', {
  query,
  body: ({ bag, target }) => {
    expectTypeOf(bag.weights).toEqualTypeOf<readonly number[]>();
    return {
      target: { id: i > 0 ? null : bag.items[0] },
      owner: { name: anyString },
      bag: { weights: { [i]: 1, 0: 2 }, items: [target.id, null] },
      mesh: { ref: { vertices: 3 } },
    };
  },
});
rule('typed array', { query, body: () => ({ bag: { weights: new Float32Array(4) } }) });

// @ts-expect-error -- a number for a string
rule('bad', { query, body: () => ({ owner: { name: 1 } }) });
// @ts-expect-error -- a string for an entity
rule('bad', { query, body: () => ({ target: { id: 'me' } }) });
// @ts-expect-error -- an entity may be null, and a number may not
rule('bad', { query, body: ({ target }) => ({ target: { range: target.id } }) });
// @ts-expect-error -- one number for an array
rule('bad', { query, body: () => ({ bag: { weights: 1 } }) });
// @ts-expect-error -- an element of the wrong kind
rule('bad', { query, body: () => ({ bag: { weights: [1, 2, 3, null] } }) });
// @ts-expect-error -- the same by index
rule('bad', { query, body: () => ({ bag: { weights: { [i]: 'heavy' } } }) });
// @ts-expect-error -- not an index
rule('bad', { query, body: () => ({ bag: { weights: { first: 1 } } }) });
// @ts-expect-error -- not the object's type
rule('bad', { query, body: () => ({ mesh: { ref: { edges: 3 } } }) });

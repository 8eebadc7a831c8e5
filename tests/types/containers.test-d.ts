import { expectTypeOf } from 'vitest';
import {
  bool,
  buffer,
  component,
  entity,
  f32,
  list,
  oneOf,
  read,
  resource,
  rule,
  u16,
  u8,
  write,
} from 'precept-ecr';
import type { BufferChanges, Spawnable, ValueOf, World } from 'precept-ecr';

const Level = resource('Level', { depth: u8, tiles: buffer(u8, 16), heat: buffer(f32(1), 16) });
const Unit = component('Unit', {
  steps: list(u16),
  pals: list(entity),
  goods: list(oneOf('wood', 'ore')),
});

expectTypeOf<ValueOf<typeof Level>>().toEqualTypeOf<{
  depth: number;
  tiles: Uint8Array;
  heat: Float32Array;
}>();
expectTypeOf<ValueOf<typeof Unit>>().toEqualTypeOf<{
  steps: number[];
  pals: number[];
  goods: ('wood' | 'ore')[];
}>();
expectTypeOf(Unit({ steps: new Uint16Array(2), goods: ['ore'] })).toExtend<Spawnable>();
expectTypeOf(Unit({ steps: [[1], []] })).not.toExtend<Spawnable>();

// @ts-expect-error A buffer holds numbers.
buffer(bool, 2);

declare const world: World;
expectTypeOf(world.getRange(Level, 'heat', 1)).toEqualTypeOf<Float32Array | undefined>();
expectTypeOf(world.query(Unit).columns(Unit).pals).toEqualTypeOf<number[][]>();
expectTypeOf(world.watch([Level]).take().of(Level)?.tiles).toEqualTypeOf<
  BufferChanges<Uint8Array> | undefined
>();
world.referrers(1, Unit, 'pals');
// @ts-expect-error It is no buffer.
world.getRange(Level, 'depth');

const query = { unit: write(Unit), level: write(Level) };

rule('good', {
  query,
  body: ({ unit, level }) => {
    expectTypeOf(unit.steps).toEqualTypeOf<readonly number[]>();
    const tiles: Record<number, number> = { 1: level.tiles[0] };
    const pals = unit.pals.filter((id) => id > 1);
    return {
      level: { tiles, heat: level.heat },
      unit: { steps: [], pals, goods: [...unit.goods, 'ore'] },
    };
  },
});

rule('gives its indices as strings', {
  query,
  body: () => ({ level: { tiles: Object.fromEntries([[1, 2]]) } }),
});

rule('writes in place', {
  query: { level: read(Level) },
  body: ({ level }) => {
    // @ts-expect-error A rule's buffer is read-only.
    level.tiles[0] = 1;
    expectTypeOf(level.tiles.subarray(1)).not.toHaveProperty('fill');
  },
});

// @ts-expect-error A list takes a whole array.
rule('by index', { query, body: () => ({ unit: { steps: { 0: 1 } } }) });
// @ts-expect-error A list has no null.
rule('null', { query, body: () => ({ unit: { pals: [null] } }) });
// @ts-expect-error It is not an option.
rule('option', { query, body: () => ({ unit: { goods: ['gold'] } }) });
// @ts-expect-error A buffer holds numbers.
rule('text', { query, body: () => ({ level: { tiles: { 0: 'wall' } } }) });

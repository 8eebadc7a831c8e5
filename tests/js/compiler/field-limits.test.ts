/** Fields at the edges of what compiled code holds: the longest arrays, and ids in fast precision. */
import { all, array, component, createWorld, entity, Entity, f32, object } from 'precept-ecr';
import { read, rule, string, u16, write, type Rule, type WorldOptions } from 'precept-ecr';
import { expect, onTestFinished, test } from 'vitest';
import { runSource } from './scene.ts';

async function worldWith(one: Rule, options: WorldOptions = {}) {
  const world = await createWorld({ rules: [one], ...options });
  onTestFinished(() => world.dispose());
  return world;
}

const Trail = component('Trail', { at: u16, xs: array(f32, 1024) });

test.each([
  'xs.map((x, i) => x * 2 + i)',
  '[at, ...xs.slice(0, -1)]',
  'xs.with(at, -1)',
  '{ [at]: xs.reduce((u, v) => u + v) + xs[at + 1] }',
])('an array of 1,024 is updated with %s', async (update) => {
  const body = runSource(`return ({ trail: { at, xs } }) => ({ trail: { xs: ${update} } })`);
  const shift = rule('shift', { query: { trail: write(Trail) }, body } as never);
  const after = async (run: 'wasm' | 'js') => {
    const world = await worldWith(shift, { run });
    const id = world.spawn(Trail({ at: 1000, xs: Array.from({ length: 1024 }, (_, i) => i / 3) }));
    world.tick(1);
    return world.get(id, Trail);
  };
  expect(await after('wasm')).toEqual(await after('js'));
});

test('fast precision does not round an id that singles choose', async () => {
  const Aim = component('Aim', { x: f32, name: string, target: entity });
  const aim = rule('aim', {
    query: { aim: write(Aim), others: all({ id: read(Entity), aim: read(Aim) }) },
    precision: 'fast',
    body: ({ aim, others }) => {
      const next = others.find((it) => it.aim.x > aim.x);
      return { aim: { target: next?.id ?? null, name: next?.aim.name ?? 'last' } };
    },
  });
  const world = await worldWith(aim);
  // A slot that has been used before gives an id that no single holds.
  for (const id of world.spawnMany(4, Aim)) world.destroy(id);
  const ids = [1, 2, 3, 4].map((x) => world.spawn(Aim({ x, name: `at ${x}` })));
  expect(ids.some((id) => Math.fround(id) !== id)).toBe(true);
  world.tick(1);
  for (const id of ids) {
    const { x, target, name } = world.get(id, Aim)!;
    if (x === 4) expect([target, name]).toEqual([null, 'last']);
    else expect(name).toBe(`at ${world.get(target!, Aim)?.x}`);
  }
});

test("a compiled rule leaves an object field as it is, beside the component's others", async () => {
  const Look = component('Look', { size: f32, mesh: object<object>() });
  const grow = rule('grow', {
    query: { look: write(Look) },
    body: ({ look }) => ({ look: { size: look.size + 1 } }),
  });
  const world = await worldWith(grow);
  const mesh = {};
  const id = world.spawn(Look({ mesh }));
  world.tick(1);
  expect(world.get(id, Look)?.size).toBe(1);
  expect(world.get(id, Look)?.mesh).toBe(mesh);
});

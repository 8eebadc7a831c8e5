import { added, anyOf, archetype, changed, component, each, emits, Entity } from 'precept-ecr';
import { entity, f32, follow, has, list, local, lookup, maybe, not, object } from 'precept-ecr';
import { read, removed, rule, spawns, string, syncTest, write, type World } from 'precept-ecr';
import { describe, expect, test } from 'vitest';
import { Health, Note, Position, refusal, Score, Target, testWorld } from '../world/fixtures.ts';
import { untyped } from '../world/fixtures.ts';
import { ENGINES } from './garden.ts';

const presentation = { presentation: true };
const Mesh = component('Mesh', { mesh: object<Map<string, number>>() }, presentation);
const Glow = component('Glow', { level: f32, name: string }, presentation);
const Picked = component('Picked', {}, presentation);
const Shot = archetype('Shot', { pos: Position, glow: Glow({ level: 1 }) });

const fire = rule('fire', { query: { shot: spawns(Shot) }, body: () => ({ shot: {} }) });
const fly = rule('fly', {
  query: { self: write(Entity), pos: write(Position) },
  body: ({ pos }) => (pos.x < 3 ? { pos: { x: pos.x + 1 } } : { self: null }),
});
const brighten = rule('brighten', {
  query: { pos: read(Position), glow: write(Glow) },
  body: ({ glow }) => ({ glow: { level: glow.level + 1 } }),
});

/** Gives each entity with a position a mesh, as a renderer would. */
function render(world: World) {
  const scene = new Set<unknown>();
  world.query(Position).subscribe({
    enter(id) {
      const mesh = new Map([['id', id]]);
      scene.add(mesh);
      world.set(id, Mesh, { mesh });
      return () => scene.delete(mesh);
    },
  });
  return () => {
    const meshes = [...world.query(Position)].map((id) => world.get(id, Mesh)?.mesh);
    expect([meshes.length, meshes.every((mesh) => scene.has(mesh))]).toEqual([scene.size, true]);
  };
}

describe.each(ENGINES)('on $engine', ({ options }) => {
  test('it changes no hash, id or save, among few mixes or many', async () => {
    const [plain, shown] = [await testWorld(options()), await testWorld(options())];
    const tags = Array.from({ length: 7 }, (_, bit) => component(`Tag${String(bit)}`));
    for (let count = 0; count < 600; count++) {
      const mix = tags.filter((_, bit) => (count % 100) & (1 << bit));
      const id = shown.spawn(...mix, ...(count % 3 === 0 ? [Glow({ level: count })] : []));
      expect(id).toBe(plain.spawn(...mix));
      if (count % 7 === 0) shown.set(id, Mesh, { mesh: new Map() });
    }
    expect(shown.hash()).toBe(plain.hash());
    expect(shown.save()).toEqual(plain.save());
    shown.load(shown.save());
    expect([shown.query(Glow).count, shown.query(Mesh).count]).toEqual([0, 0]);
  });

  test('an entity that lives on both sides of a restore keeps it as it is', async () => {
    const world = await testWorld(options());
    const [altered, stripped, dressed, doomed] = [1, 2, 3, 4].map((level) =>
      world.spawn(Position, Glow({ level, name: `glow ${String(level)}` })),
    );
    const checkpoint = world.checkpoint();
    world.set(altered, Glow, { level: 10 });
    world.set(altered, Position, { x: 5 });
    world.remove(stripped, Glow);
    world.set(dressed, Picked);
    world.destroy(doomed);
    world.spawn(Position, Glow({ level: 20 }), Picked);
    const feed = world.watch([Glow]);
    feed.take();
    const later = world.checkpoint();

    world.restore(checkpoint);
    expect(world.get(altered, Position)?.x).toBe(0);
    expect([...world.query(Picked)]).toEqual([dressed]);
    expect([altered, stripped, doomed].map((id) => world.get(id, Glow))).toEqual([
      { level: 10, name: 'glow 1' },
      undefined,
      { level: 4, name: 'glow 4' },
    ]);
    const { added, changed } = feed.take().of(Glow);
    expect([[...added.entities], [...changed.entities]]).toEqual([[doomed], []]);

    // A checkpoint that is made after a restore has what that spared.
    const again = world.checkpoint();
    world.restore(later);
    world.destroy(altered);
    world.restore(again);
    expect(world.get(altered, Glow)?.level).toBe(10);
  });

  test('meshes neither leak nor double as rollbacks remove and bring back entities', async () => {
    const world = await testWorld({ ...options(), rules: [fire, fly] });
    const check = render(world);
    const tower = world.spawn(Health);
    const past = [];
    for (let frame = 0; frame < 12; frame++) {
      past.push(world.checkpoint());
      world.set(tower, Glow, { level: frame });
      const back = Math.min(frame, frame % 6);
      world.restore(past[frame - back]);
      check();
      for (let tick = 0; tick <= back; tick++) world.tick(1);
      check();
      expect(world.get(tower, Glow)?.level).toBe(frame);
    }
    expect(world.query(Mesh).count).toBe(3);
  });

  test('a sync test leaves it as plain ticks do', async () => {
    const rules = [fire, fly, brighten];
    const tested = await testWorld({ ...options(), rules });
    const ticked = await testWorld({ ...options(), rules });
    const check = render(tested);
    for (const world of [tested, ticked]) world.spawn(Position({ x: -100 }), Glow);
    for (let tick = 0; tick < 12; tick++) {
      syncTest(tested, 1);
      ticked.tick(1);
      check();
    }
    expect(tested.query(Glow).columns(Glow)).toEqual(ticked.query(Glow).columns(Glow));
    expect(tested.get(1, Glow)?.level).toBe(12);
  });

  test('a save from before it was marked gives its values, and the same ids as none', async () => {
    const Old = component('Glow', { level: f32, name: string });
    const watch = rule('watch', { query: { glow: added(read(Old)) }, body: () => false });
    const old = await testWorld({ ...options(), rules: [watch] });
    const id = old.spawn(Position, Old({ level: 7 }));
    const world = await testWorld({ ...options(), components: [Position, Glow] });
    world.load(old.save());
    expect(world.get(id, Glow)?.level).toBe(7);
    const fresh = await testWorld(options());
    fresh.spawn(Position);
    expect(world.hash()).toBe(fresh.hash());
    expect(refusal(() => old.setRules([brighten])).message).toMatch(/Glow .* `presentation`/);
  });
});

test.each([
  ['pos', { glow: read(Glow), pos: write(Position) }],
  ['pos', { glow: maybe(write(Glow)), pos: write(Position) }],
  ['self', { glow: not(Glow), self: write(Entity) }],
  ['score', { any: anyOf(Health, Glow), score: write(Score) }],
  ['memo', { glow: has(Glow), memo: local({ count: f32 }) }],
  ['note', { aim: read(Target), to: follow('aim.id', { glow: has(Glow) }), note: emits(Note) }],
  ['shot', { find: lookup({ glow: read(Glow) }), shot: spawns(Shot) }],
  ['find.pos', { glow: read(Glow), find: lookup({ pos: write(Position) }) }],
])('a rule that uses it cannot change the state through %s', (key, query) => {
  const { code, message } = refusal(() => rule('leak', untyped({ query, body: () => false })));
  expect(code).toBe('invalid-rule');
  expect(message).toContain(
    `uses the presentation component Glow, so it cannot also change the state, as "${key}" would`,
  );
});

test.each([
  ['added', added(read(Glow))],
  ['changed', changed(read(Glow))],
  ['removed', each(removed(Glow))],
])('a rule cannot use %s() on it', (name, term) => {
  const define = () => rule('leak', untyped({ query: { term }, body: () => false }));
  expect(refusal(define).message).toContain(`${name}() on the presentation component Glow`);
});

test.each([
  [{ to: entity }, presentation, 'field "to" cannot hold an entity'],
  [{ to: list(entity) }, presentation, 'field "to" cannot hold an entity'],
  [{ to: object({ save: () => new Uint8Array(), load: () => 0 }) }, presentation, 'never saved'],
  [{}, { presentation: 1 }, 'needs a boolean as `presentation`'],
  [{}, { presentaton: true }, 'presentaton'],
])('a definition that could not be kept apart is refused: %#', (fields, options, problem) => {
  const { code, message } = refusal(() => component('Bad', untyped(fields), untyped(options)));
  expect([code, message]).toEqual(['invalid-definition', expect.stringContaining(problem)]);
});

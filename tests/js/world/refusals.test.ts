import {
  archetype,
  changed,
  component,
  createWorld,
  Entity,
  f32,
  has,
  maybe,
  PreceptError,
  read,
  resource,
  rule,
  Time,
  write,
  type World,
} from 'precept-ecr';
import { expect, test } from 'vitest';
import {
  Frozen,
  Health,
  Mood,
  Note,
  Position,
  refusal,
  Score,
  Target,
  testWorld,
  untyped,
} from './fixtures.ts';

const Impostor = component('Position', { z: f32 });
const Rock = archetype('Rock', { pos: Position });
const idle = (name: string) =>
  rule(name, { query: { pos: read(Position) }, body: () => undefined });

interface Scene {
  world: World;
  id: number;
  dead: number;
}

const calls: Record<string, (scene: Scene) => unknown> = {
  'tick: no dt': ({ world }) => world.tick(untyped(undefined)),
  'tick: NaN': ({ world }) => world.tick(NaN),
  'tick: infinite': ({ world }) => world.tick(Infinity),
  'tick: negative': ({ world }) => world.tick(-1),
  'tick: string': ({ world }) => world.tick(untyped('1')),
  'run: not a rule': ({ world }) => world.run(untyped(Position)),
  'run: a namesake of a listed rule': ({ world }) => world.run(idle('listed')),
  'enable: a rule of no world': ({ world }) => world.enable(idle('stranger'), false),
  'enable: a namesake': ({ world }) => world.enable(idle('listed'), false),
  'enable: number': ({ world }) => world.enable(idle('listed'), untyped(0)),
  'setRules: no array': ({ world }) => world.setRules(untyped(idle('alone'))),
  'setRules: not a rule': ({ world }) => world.setRules([untyped(Position)]),
  'emit: component': ({ world }) => world.emit(untyped(Position)),
  'emit: unknown field': ({ world }) => world.emit(Note, untyped({ values: 1 })),
  'emit: array': ({ world }) => world.emit(Note, untyped([{ value: 1 }])),
  'events: resource': ({ world }) => world.events(untyped(Score)),
  'referrers: number field': ({ world, id }) => world.referrers(id, Position, untyped('x')),
  'referrers: no field': ({ world, id }) => world.referrers(id, Target, untyped(undefined)),
  'spawn: dead target': ({ world, dead }) => world.spawn(Target({ id: dead })),
  'spawn: plain object': ({ world }) => world.spawn(Health, untyped({ x: 1 })),
  'spawn: resource': ({ world }) => world.spawn(untyped(Score)),
  'spawn: component twice': ({ world }) => world.spawn(Position, Position({ x: 1 })),
  'spawn: component twice, by archetype': ({ world }) => world.spawn(Rock, Position),
  'spawn: column': ({ world }) => world.spawn(untyped(Position({ x: new Float32Array(1) }))),
  'spawn: namesake': ({ world }) => world.spawn(Impostor),
  'spawnMany: fraction': ({ world }) => world.spawnMany(1.5, Position),
  'spawnMany: negative': ({ world }) => world.spawnMany(-1, Position),
  'spawnMany: no count': ({ world }) => world.spawnMany(untyped(Position)),
  'spawnMany: short column': ({ world }) =>
    world.spawnMany(3, Position({ x: new Float32Array(2) })),
  'spawnMany: index outside a oneOf': ({ world }) =>
    world.spawnMany(2, Mood({ state: Uint8Array.of(0, 2) })),
  'spawnMany: one past the entity limit': ({ world }) => world.spawnMany(2 ** 26, Frozen),
  'spawnMany: far past the entity limit': ({ world }) => world.spawnMany(2 ** 32 + 1, Position),
  'destroy: undefined': ({ world }) => world.destroy(untyped(undefined)),
  'destroy: fraction': ({ world, id }) => world.destroy(id + 0.5),
  'alive: string': ({ world, id }) => world.alive(untyped(String(id))),
  'alive: zero': ({ world }) => world.alive(0),
  'get: no component': ({ world, id }) => world.get(untyped(id)),
  'get: no id': ({ world }) => world.get(untyped(Position)),
  'get: resource of an entity': ({ world, id }) => world.get(id, untyped(Score)),
  'get: initial value': ({ world, id }) => world.get(id, untyped(Position({ x: 1 }))),
  'get: namesake': ({ world, id }) => world.get(id, Impostor),
  'get: namesake of Time': ({ world }) => world.get(resource('Time', { now: f32 })),
  'has: archetype': ({ world, id }) => world.has(id, untyped(Rock)),
  'set: dead id': ({ world, dead }) => world.set(dead, Position, { x: 1 }),
  'set: unknown field': ({ world, id }) => world.set(id, Position, untyped({ x: 5, z: 1 })),
  'set: string for a number': ({ world, id }) => world.set(id, Position, { x: 5, y: untyped('1') }),
  'set: null for a number': ({ world, id }) => world.set(id, Health, { value: untyped(null) }),
  'set: number for a bool': ({ world, id }) => world.set(id, Mood, { awake: untyped(1) }),
  'set: unknown option': ({ world, id }) => world.set(id, Mood, { state: untyped('fly') }),
  'set: number for fields': ({ world, id }) => world.set(id, Health, untyped(5)),
  'set: initial value for fields': ({ world, id }) =>
    world.set(id, Health, untyped(Health({ value: 1 }))),
  'set: unknown field of a resource': ({ world }) => world.set(Score, untyped({ point: 1 })),
  'set: Time': ({ world }) => world.set(untyped(Time), untyped({ dt: 1 })),
  'remove: Time': ({ world }) => world.remove(untyped(Time)),
  'remove: two components': ({ world, id }) =>
    Reflect.apply(world.remove.bind(world), world, [id, Position, Health]) as unknown,
  'remove: no id': ({ world }) => world.remove(untyped(Position)),
  'query: resource': ({ world }) => world.query(untyped(Score)),
  'query: filter on a resource': ({ world }) => world.query(untyped(has(Score))),
  'query: maybe': ({ world }) => world.query(untyped(maybe(read(Position)))),
  'query: changed': ({ world }) => world.query(untyped(changed(read(Position)))),
  'query: Entity': ({ world }) => world.query(untyped(read(Entity))),
  'query: array': ({ world }) => world.query(untyped([Position])),
  'columns: component outside the query': ({ world }) => world.query(Position).columns(Health),
  'watch: no array': ({ world }) => world.watch(untyped(Position)),
  'watch: archetype': ({ world }) => world.watch([untyped(Rock)]),
  'watch: where': ({ world }) =>
    Reflect.apply(world.watch.bind(world), world, [[Position], { where: 1 }]),
};

test('a bad call is refused with its cause, and changes nothing', async () => {
  const world = await testWorld({ rules: [idle('listed')] });
  const [id, dead] = [world.spawn(Position), world.spawn()];
  world.destroy(dead);
  const before = world.hash();
  const messages = Object.entries(calls).map(([name, call]) => {
    const { code, message } = refusal(() => call({ world, id, dead }));
    expect(world.hash(), name).toBe(before);
    return `${name}\n    ${code}: ${message}`;
  });
  expect(messages.join('\n')).toMatchSnapshot();
});

test('bad options are refused with their cause', async () => {
  const listed = idle('twice');
  const options: unknown[] = [
    null,
    [listed],
    { rule: [] },
    { origin: 16 },
    { maxMemory: '1 GB' },
    { maxMemory: 0 },
    { maxMemory: 100 },
    { store: {} },
    { rules: listed },
    { rules: [undefined] },
    { rules: [listed, idle('twice')] },
    { rules: [listed], components: [Impostor] },
    { components: [Rock] },
    { threads: 0 },
    { threads: 1.5 },
    { threads: 65 },
    { threads: 'all' },
    { seed: 0.5 },
    { seed: 'lucky' },
    { run: 'native' },
    { precision: 'double' },
  ];
  const messages = [];
  for (const option of options) {
    const error: unknown = await createWorld(untyped(option)).catch((thrown: unknown) => thrown);
    messages.push(error instanceof PreceptError ? `${error.code}: ${error.message}` : 'accepted');
  }
  expect(messages).not.toContain('accepted');
  expect(messages.join('\n')).toMatchSnapshot();
});

test('a refused call claims none of the names in it', async () => {
  const world = await testWorld({ components: [Position] });
  const id = world.spawn();
  const First = component('Late', { a: f32 });
  const clash = rule('late', { query: { a: write(First), b: read(Impostor) }, body: () => false });
  refusal(() => world.spawn(First, Impostor));
  refusal(() => world.spawn(First, component('Late')));
  refusal(() => world.watch([First, Impostor]));
  refusal(() => world.query(First, Impostor));
  refusal(() => world.set(id, First, untyped({ b: 1 })));
  refusal(() => world.set(id + 1, First));
  refusal(() => world.spawnMany(2 ** 26, First));
  refusal(() => world.run(clash));

  const Second = component('Late', { b: f32(2) });
  expect(world.get(world.spawn(Second), Second)).toEqual({ b: 2 });
  world.run(idle('late'));
});

test('thousands of exceptions within the core leave it working', async () => {
  const world = await testWorld();
  const codes = new Set<string>();
  for (let round = 0; round < 20_000; round++) {
    codes.add(refusal(() => world.spawnMany(2 ** 27)).code);
  }
  expect([...codes]).toEqual(['entity-limit']);
  expect(world.get(world.spawn(Health), Health)).toEqual({ value: 100 });
});

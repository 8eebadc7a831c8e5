import {
  array,
  bool,
  component,
  event,
  f32,
  f64,
  i32,
  oneOf,
  resource,
  string,
  u8,
  type SavedWorld,
  type World,
  type WorldOptions,
} from 'precept-ecr';
import { objectStore } from 'precept-ecr/object-store';
import { describe, expect, test } from 'vitest';
import { Frozen, refusal, testWorld, untyped } from '../world/fixtures.ts';

const Old = component('Unit', { hp: f32, mode: oneOf('idle', 'run', 'fly'), bag: array(u8, 2) });

async function oldWorld(): Promise<World> {
  const world = await testWorld();
  world.spawn(Old({ hp: 1.5, mode: 'run', bag: [3, 4] }));
  return world;
}

const heroOf = (saved: SavedWorld) => saved.entities[0].components;

describe.each([
  { form: 'bytes', save: (world: World) => world.save(), options: () => ({}) },
  { form: 'JSON', save: (world: World) => world.toJSON(), options: () => ({}) },
  {
    form: 'JSON on the object store',
    save: (world: World) => world.toJSON(),
    options: () => ({ store: objectStore() }),
  },
])('from $form', ({ save, options }) => {
  const worldWith = (...components: NonNullable<WorldOptions['components']>) =>
    testWorld({ ...options(), components });

  test('fields and options match by name; new ones take defaults, and old ones go', async () => {
    const Unit = component('Unit', { name: string('Bo'), mode: oneOf('run', 'swim'), hp: f32 });
    const world = await worldWith(Unit);
    world.load(save(await oldWorld()));
    expect(world.get(1, Unit)).toEqual({ name: 'Bo', mode: 'run', hp: 1.5 });
  });

  test.each([
    [{ hp: f64 }, 'Unit.hp as f32, but it is now f64'],
    [{ mode: bool }, 'Unit.mode as oneOf, but it is now bool'],
    [{ bag: array(u8, 3) }, 'Unit.bag as u8[2], but it is now u8[3]'],
    [{ bag: u8 }, 'Unit.bag as u8[2], but it is now u8'],
  ])('a changed type needs `migrate`: %#', async (fields, change) => {
    const world = await worldWith(component('Unit', fields));
    const before = world.hash();
    const saved = save(await oldWorld());
    expect(refusal(() => world.load(saved))).toMatchObject({
      code: 'schema-mismatch',
      message: `the save has ${change}; load it with a \`migrate\` that converts it`,
    });
    expect(world.hash()).toBe(before);
  });

  test('so does an option that is gone, if anything holds it', async () => {
    const world = await worldWith(component('Unit', { mode: oneOf('idle', 'fly') }));
    const saved = save(await oldWorld());
    expect(refusal(() => world.load(saved)).message).toMatch(/(?=.*Unit\.mode).*"run".*`migrate`/);
  });

  test('`migrate` converts, renames and drops, on a copy', async () => {
    const Hero = component('Hero', { points: i32, bag: array(u8, 3) });
    const old = await oldWorld();
    old.set(1, Frozen);
    const saved = save(old);
    const world = await worldWith(Hero);
    world.load(saved, {
      migrate(json) {
        expect(json.types.Unit).toEqual({ hp: 'f32', mode: 'oneOf', bag: 'u8[2]' });
        const { hp, bag } = heroOf(json).Unit as { hp: number; bag: number[] };
        json.entities[0].components = { Hero: { points: hp * 10, bag: [...bag, 5] } };
      },
    });
    expect(world.get(1, Hero)).toEqual({ points: 15, bag: [3, 4, 5] });
    expect(saved).toEqual(save(old));
  });

  test('a `migrate` that changes nothing widens a number, but never cuts one', async () => {
    const saved = save(await oldWorld());
    const Wide = component('Unit', { hp: f64 });
    const wide = await worldWith(Wide);
    wide.load(saved, { migrate: (json) => json });
    expect(wide.get(1, Wide)).toEqual({ hp: 1.5 });
    const narrow = await worldWith(component('Unit', { hp: i32 }));
    expect(refusal(() => narrow.load(saved, { migrate: (json) => json })).message).toMatch(
      /^save.entities\[0\].components.Unit.hp takes a whole number that fits i32, but got 1.5/,
    );
  });

  const Level = resource('Level', { number: i32 });
  const Ping = event('Ping');
  test.each([
    ['component "Frozen"', (world: World) => world.set(1, Frozen)],
    ['component "Frozen"', (world: World) => world.remove(world.spawn(Frozen), Frozen)],
    ['resource "Level"', (world: World) => world.set(Level, { number: 2 })],
    ['resource "Level"', (world: World) => world.remove(Level)],
    ['event "Ping"', (world: World) => world.emit(Ping)],
  ])('the unknown %s is refused', async (subject, use) => {
    const old = await oldWorld();
    use(old);
    const world = await worldWith(Old);
    expect(refusal(() => world.load(save(old)))).toMatchObject({
      code: 'schema-mismatch',
      message:
        `the save has the ${subject}, which this world does not know; ` +
        "add it to createWorld's `components`, or drop it with `migrate`",
    });
  });

  test('definitions that hold nothing need not be known', async () => {
    const old = await oldWorld();
    expect([old.get(Level), old.events(Ping), old.has(1, Frozen)]).toHaveLength(3);
    const world = await worldWith(Old);
    world.load(save(old));
    expect(world.hash()).toBe(old.hash());
  });

  test('a resource keeps its saved value when its default changes', async () => {
    const old = await testWorld({ components: [Level] });
    const Raised = resource('Level', { number: i32(9) });
    const world = await worldWith(Raised);
    world.load(save(old));
    expect(world.get(Raised)).toEqual({ number: 0 });
  });

  test('a `migrate` that fails leaves the world alone', async () => {
    const world = await worldWith(Old);
    const before = world.hash();
    const saved = save(await oldWorld());
    const codes = [
      { migrate: () => JSON.parse('{') as SavedWorld },
      { migrate: (json: SavedWorld) => Promise.resolve(json) },
      { migrate: 1 },
      { migration: () => undefined },
    ].map((given) => refusal(() => world.load(saved, untyped(given))).code);
    expect(codes).toEqual(['callback-failed', ...Array<string>(3).fill('invalid-argument')]);
    expect(world.hash()).toBe(before);
  });
});

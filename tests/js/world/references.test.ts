import {
  archetype,
  array,
  changed,
  component,
  emits,
  entity,
  Entity,
  event,
  follow,
  has,
  parentsFirst,
  read,
  resource,
  rule,
  spawns,
  write,
} from 'precept-ecr';
import { describe, expect, test } from 'vitest';
import {
  ChildOf,
  Frozen,
  Health,
  MODES,
  Note,
  Position,
  refusal,
  Target,
  testWorld,
  tickNotes,
  untyped,
} from './fixtures.ts';

const Squad = component('Squad', { members: array(entity, 3) });
const Focus = resource('Focus', { id: entity });

test('a field becomes null when its target goes, which is a change, but a record keeps the id', async () => {
  const Seen = event('Seen', { id: entity });
  const world = await testWorld();
  const [target, other] = world.spawnMany(2);
  const holder = world.spawn(Target({ id: target }), Squad({ members: [target, other, target] }));
  world.set(Focus, { id: target });
  const feed = world.watch([Target, Focus, Seen]);
  feed.take();

  world.destroy(target);
  world.emit(Seen, { id: target });
  world.spawn();
  expect(world.get(holder, Target)).toEqual({ id: null });
  expect(world.get(holder, Squad)).toEqual({ members: [null, other, null] });
  const batch = feed.take();
  expect(batch.of(Target).changed).toEqual({
    entities: Float64Array.of(holder),
    fields: { id: Float64Array.of(0) },
  });
  expect([batch.of(Focus), batch.of(Seen)]).toEqual([{ id: null }, [{ id: target }]]);
});

test('a field cannot be given a dead id', async () => {
  const world = await testWorld();
  const [id, dead] = world.spawnMany(2);
  world.destroy(dead);
  const before = world.hash();
  for (const call of [
    () => world.spawn(Target({ id: dead })),
    () => world.spawnMany(2, Target({ id: dead })),
    () => world.spawnMany(2, Target({ id: Float64Array.of(id, dead) })),
    () => world.set(id, Squad, { members: { 2: dead } }),
    () => world.set(Focus, { id: dead }),
  ]) {
    expect(refusal(call).code).toBe('dead-entity');
  }
  expect(world.hash()).toBe(before);
});

test('referrers lists each holder once, as the fields are now', async () => {
  const world = await testWorld();
  const [leader, other] = world.spawnMany(2);
  const first = world.spawn(Squad({ members: [leader, leader, null] }));
  const second = world.spawn(Squad({ members: [other, null, leader] }));
  expect(world.referrers(leader, Squad, 'members')).toEqual(Float64Array.of(first, second));
  world.set(first, Squad, { members: [other, null, null] });
  world.remove(second, Squad);
  expect([...world.referrers(leader, Squad, 'members')]).toEqual([]);
  expect([...world.referrers(other, Squad, 'members')]).toEqual([first]);
  world.destroy(other);
  expect([...world.referrers(other, Squad, 'members')]).toEqual([]);
  expect(refusal(() => world.referrers(leader, Position, untyped('x'))).code).toBe('unknown-field');
});

test('a middle node takes its descendants with it, and its parent no longer lists it', async () => {
  const world = await testWorld();
  const root = world.spawn();
  const [middle, sibling] = world.spawnMany(2, ChildOf({ parent: root }));
  const leaf = world.spawn(ChildOf({ parent: world.spawn(ChildOf({ parent: middle })) }));
  const watcher = world.spawn(Target({ id: leaf }));
  world.destroy(middle);
  expect([...world.query()]).toEqual([root, sibling, watcher]);
  expect([...world.referrers(root, ChildOf, 'parent')]).toEqual([sibling]);
  expect(world.get(watcher, Target)).toEqual({ id: null });
});

const inherit = rule('inherit', {
  query: {
    health: write(Health),
    link: read(ChildOf),
    parent: follow('link.parent', { health: read(Health) }),
  },
  order: parentsFirst('link.parent'),
  body: ({ parent }) => ({ health: { value: parent ? parent.health.value + 1 : 0 } }),
});

const shatter = rule('shatter', {
  query: { self: write(Entity), ice: has(Frozen) },
  body: () => ({ self: null }),
});

test.each(['a call', 'a rule'])(
  'a hierarchy 100,000 deep is walked, and destroyed by %s',
  async (by) => {
    const world = await testWorld({ rules: [inherit, shatter] });
    const ids = world.spawnMany(100_000, Health, ChildOf);
    // Children come first in slot order, which is the hard way round.
    for (let index = 1; index < ids.length; index++) {
      world.set(ids[index - 1], ChildOf, { parent: ids[index] });
    }
    world.tick(1);
    expect(world.get(ids[0], Health)).toEqual({ value: 99_999 });
    if (by === 'a call') world.destroy(ids[99_999]);
    else world.set(ids[99_999], Frozen);
    world.tick(1);
    expect(world.query().count).toBe(0);
  },
);

describe.each(MODES)('as $run on $threads', (mode) => {
  test('parents are visited first, and a cycle fails only its tick', async () => {
    const world = await testWorld({ ...mode, rules: [inherit] });
    const [leaf, root, middle] = world.spawnMany(3, Health, ChildOf);
    world.set(leaf, ChildOf, { parent: middle });
    world.set(middle, ChildOf, { parent: root });
    world.set(root, ChildOf, { parent: leaf });
    const error = refusal(() => world.tick(1));
    expect(error).toMatchObject({ name: 'RuleError', rule: 'inherit' });
    expect(error.message).toMatch(/cycle/);
    world.set(root, ChildOf, { parent: null });
    world.tick(1);
    expect([...world.query(Health).columns(Health).value]).toEqual([2, 0, 1]);
  });

  test('a follow gives undefined for no match, and carries commands to its target', async () => {
    const bite = rule('bite', {
      query: {
        target: read(Target),
        prey: follow('target.id', { health: write(Health) }),
        note: emits(Note),
      },
      body: ({ prey }) => ({
        prey: { health: { value: (prey?.health.value ?? 0) - 10 } },
        note: { value: prey ? prey.health.value : -1 },
      }),
    });
    const world = await testWorld({ ...mode, rules: [bite] });
    const [prey, rock] = [world.spawn(Health), world.spawn()];
    world.spawnMany(4, Target({ id: [prey, null, rock, prey] }));
    expect(tickNotes(world)).toEqual([100, -1, -1, 90]);
    expect([world.get(prey, Health), world.has(rock, Health)]).toEqual([{ value: 80 }, false]);
  });

  test('a result may name the entities that it spawns', async () => {
    const Link = archetype('Link', { next: Target, child: ChildOf });
    const forge = rule('forge', {
      query: { self: read(Entity), squad: write(Squad), link: spawns(Link) },
      body: ({ self, link }) => ({
        squad: { members: [link.id(1), link.id(), link.id(2)] },
        link: [{ next: { id: link.id(1) } }, { child: { parent: self } }],
      }),
    });
    const world = await testWorld({ ...mode, rules: [forge] });
    const smiths = world.spawnMany(2, Squad);
    world.tick(1);
    const links = world.query(Target).entities();
    smiths.forEach((smith, index) => {
      const [first, second] = links.subarray(2 * index);
      expect(world.get(smith, Squad)).toEqual({ members: [second, first, null] });
      expect(world.get(first, Target)).toEqual({ id: second });
      expect([...world.referrers(smith, ChildOf, 'parent')]).toEqual([second]);
    });
  });

  test("the next rule finds a rule's cascades done, and nulling as a change", async () => {
    const report = rule('report', {
      query: { target: changed(read(Target)), note: emits(Note) },
      body: ({ target }) => ({ note: { value: target.id ?? -1 } }),
    });
    const world = await testWorld({ ...mode, rules: [shatter, report] });
    const root = world.spawn();
    const child = world.spawn(ChildOf({ parent: root }));
    world.spawn(Target({ id: child }));
    expect([tickNotes(world), tickNotes(world)]).toEqual([[child], []]);
    world.set(root, Frozen);
    expect([tickNotes(world), world.alive(child)]).toEqual([[-1], false]);
  });
});

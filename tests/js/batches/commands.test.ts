import { each, Entity, read, rule, write, type Command } from 'precept-ecr';
import { describe, expect, test } from 'vitest';
import { ChildOf, Frozen, Position, refusal, Score, Target, untyped } from '../world/fixtures.ts';
import { Bag, DEFINITIONS, Hit, STORES, worldOn } from './pairs.ts';

describe.each(STORES)('on %s', (store) => {
  const pair = async () => [await worldOn(store), await worldOn(store, { origin: 1 })] as const;

  test('a batch is commands that JSON can carry', async () => {
    const world = await worldOn(store);
    const [gone, kept] = world.spawnMany(2, Position, Frozen);
    world.remove(Score);
    const feed = world.watch(DEFINITIONS);
    expect(feed.take().commands()).toContainEqual({ type: 'remove', resource: 'Score' });
    expect(feed.take().commands()).toEqual([]);

    world.destroy(gone);
    world.remove(kept, Frozen);
    world.set(kept, Position, { x: -Infinity });
    const fresh = world.spawn(Bag({ slots: [NaN, -0, 1], mesh: {} }));
    world.set(Score, { points: 2 });
    world.emit(Hit, { victim: gone });
    expect(feed.take().commands()).toEqual([
      { type: 'destroy', entity: gone },
      { type: 'spawn', entity: fresh },
      { type: 'update', entity: kept, component: 'Position', fields: { x: '-Infinity', y: 0 } },
      { type: 'remove', entity: kept, component: 'Frozen' },
      { type: 'add', entity: fresh, component: 'Bag', fields: { slots: ['NaN', '-0', 1] } },
      { type: 'update', resource: 'Score', fields: { points: 2, best: 10 } },
      { type: 'emit', event: 'Hit', fields: { victim: gone, sound: '' } },
    ]);
  });

  test('a first take has the records since the feed was opened, expired or not', async () => {
    const world = await worldOn(store);
    const say = (sound: string) => world.emit(Hit, { sound });
    say('expired');
    world.tick(1);
    say('waiting');
    const feed = world.watch([Hit]);
    say('later');
    world.tick(1);
    expect(
      feed
        .take()
        .of(Hit)
        .map(({ sound }) => sound),
    ).toEqual(['waiting', 'later']);
  });

  test('commands take effect in order, and cascade at the end', async () => {
    const world = await worldOn(store);
    const parent = world.spawn();
    const [moved, orphan] = world.spawnMany(2, ChildOf({ parent }));
    world.apply([
      { type: 'add', entity: parent, component: 'Frozen' },
      { type: 'destroy', entity: parent },
      { type: 'destroy', entity: parent },
      { type: 'spawn', entity: parent + 2 ** 30 },
      { type: 'update', entity: moved, component: 'ChildOf', fields: { parent: parent + 2 ** 30 } },
      { type: 'update', entity: moved, component: 'Bag', fields: { slots: { 2: 7 } } },
      { type: 'spawn', entity: 5000 },
      { type: 'add', entity: moved, component: 'Target', fields: { id: 5000 } },
      { type: 'destroy', entity: 5000 },
    ]);
    expect([...world.query()]).toEqual([parent + 2 ** 30, moved]);
    expect(world.alive(orphan)).toBe(false);
    expect(world.query(Frozen).count).toBe(0);
    expect(world.get(moved, Bag)?.slots).toEqual([0, 0, 7]);
    expect(world.get(moved, Target)).toEqual({ id: null });
  });

  test('one bad command refuses them all, and is named', async () => {
    const world = await worldOn(store);
    const entity = world.spawn();
    const before = world.hash();
    const cases: [unknown, string][] = [
      [null, 'invalid-command'],
      [{ type: 'toString' }, 'invalid-command'],
      [{ type: 'spawn', entity: 2 ** 27 }, 'invalid-command'],
      [{ type: 'destroy' }, 'invalid-command'],
      [{ type: 'update', entity, component: 'Position', feilds: {} }, 'invalid-command'],
      [{ type: 'update', entity, resource: 'Score' }, 'invalid-command'],
      [{ type: 'remove', resource: 'Time' }, 'invalid-command'],
      [{ type: 'update', resource: 'Time', fields: { tick: 'NaN' } }, 'invalid-command'],
      [{ type: 'add', entity, component: 'Score' }, 'schema-mismatch'],
      [{ type: 'add', entity, component: 'Position', fields: { z: 1 } }, 'unknown-field'],
      [{ type: 'add', entity, component: 'Position', fields: { x: '1' } }, 'invalid-value'],
      [{ type: 'add', entity: 9, component: 'Position' }, 'dead-entity'],
      [{ type: 'add', entity, component: 'Target', fields: { id: 9 } }, 'dead-entity'],
      [{ type: 'spawn', entity }, 'id-collision'],
    ];
    for (const [bad, code] of cases) {
      const good: Command = { type: 'add', entity, component: 'Frozen' };
      const error = refusal(() => world.apply([good, untyped(bad)]));
      expect([error.code, error.message.split(':')[0]]).toEqual([code, 'command 1']);
    }
    expect(refusal(() => world.apply(untyped('bytes'))).code).toBe('invalid-argument');
    expect(world.hash()).toBe(before);
  });

  test('a batch out of turn is refused', async () => {
    const [source, replica] = await pair();
    const feed = source.watch([Position]);
    const first = feed.take();
    replica.apply(first);
    expect(refusal(() => replica.apply(first)).code).toBe('batch-repeat');
    feed.take();
    expect(refusal(() => replica.apply(feed.take())).code).toBe('batch-gap');
  });

  test('a replica’s rules see what is applied, beside its own entities', async () => {
    const kill = rule('kill', {
      query: { hit: each(Hit), victim: each({ id: read(Entity), at: write(Position) }) },
      when: ({ hit, victim }) => hit.victim === victim.id,
      body: () => ({ victim: { at: { y: -1 } } }),
    });
    const source = await worldOn(store);
    const replica = await worldOn(store, { origin: 15, rules: [kill] });
    const [theirs, own] = [source.spawn(Position), replica.spawn(Position)];
    const entered: number[] = [];
    replica.query(Position).subscribe({ enter: (id) => entered.push(id) });
    source.emit(Hit, { victim: theirs });
    replica.apply(source.watch(DEFINITIONS).take());
    expect(entered).toEqual([theirs]);
    replica.emit(Hit, { victim: own });
    replica.tick(1);
    expect([...replica.query(Position).columns(Position).y]).toEqual([-1, -1]);
  });

  test('a replica without an origin of its own refuses a collision', async () => {
    const [source, replica] = [await worldOn(store), await worldOn(store)];
    source.spawn(Position);
    replica.spawn(Frozen);
    const error = refusal(() => replica.apply(source.watch([Position]).take()));
    expect([error.code, error.message]).toEqual([
      'id-collision',
      expect.stringContaining('`origin`'),
    ]);
    await expect(worldOn(store, { origin: 16 })).rejects.toThrow('`origin`');
  });

  test('an entity that leaves a query is removed, and comes back under its id', async () => {
    const [source, replica] = await pair();
    const id = source.spawn(Position({ x: 3 }), Frozen);
    const feed = source.watch([Position], { where: source.query(Frozen) });
    replica.apply(feed.take());
    source.remove(id, Frozen);
    const left = feed.take();
    expect([...left.of(Position).removed, left.destroyed.length]).toEqual([id, 0]);
    replica.apply(left);
    expect(replica.has(id, Position)).toBe(false);
    source.set(id, Frozen);
    replica.apply(feed.take());
    expect(replica.get(id, Position)).toEqual({ x: 3, y: 0 });
  });

  test('a box can be moved, and a region that makes no sense is refused', async () => {
    const world = await worldOn(store);
    const [near, far] = world.spawnMany(2, Position({ x: [1, 10] }));
    const box = { min: { x: 0, y: 0 }, max: { y: 0, x: 1 } };
    const feed = world.watch([Position], { where: { within: Position, ...box } });
    expect([...feed.take().of(Position).added.entities]).toEqual([near]);
    feed.move({ min: { x: 2 }, max: { x: Infinity } });
    const { added, removed } = feed.take().of(Position);
    expect([...added.entities, ...removed]).toEqual([far, near]);

    const center = { x: 0 };
    const bad = [
      {},
      { center },
      { center, radius: -1 },
      { ...box, radius: 1 },
      { ...box, max: center },
    ];
    for (const bounds of [
      ...bad,
      { center: { x: NaN }, radius: 1 },
      { min: { x: 1 }, max: center },
    ]) {
      expect(refusal(() => feed.move(untyped(bounds))).code).toBe('invalid-argument');
    }
    expect(refusal(() => feed.move({ center: { z: 0 }, radius: 1 })).code).toBe('unknown-field');
    expect(refusal(() => world.watch([]).move(box)).message).toContain('no region');
    for (const where of [box, Position, 1, [Score]]) {
      expect(refusal(() => world.watch([], { where: untyped(where) })).code).toBe(
        'invalid-argument',
      );
    }
  });
});

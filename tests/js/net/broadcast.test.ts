/** What each client is sent, with no connections in between. */
import { added, component, each, entity, event, f32, i32, not, oneOf } from 'precept-ecr';
import { read, removed, resource, rule, string, write, type World } from 'precept-ecr';
import { describe, expect, onTestFinished, test } from 'vitest';
import { Broadcast, type BroadcastOptions } from '../../../js/net/server/broadcast.ts';
import { Replica } from '../../../js/net/client/replica.ts';
import { addressed, ownerOnly } from '../../../js/net/server/watch-list.ts';
import { seededNumbers } from '../../../scenes/seeded-numbers.ts';
import { testWorld } from '../world/fixtures.ts';

const Place = component('Place', { x: f32, y: f32 });
const Player = component('Player', { name: string });
const Purse = component('Purse', { gold: i32 });
const Aim = component('Aim', { at: entity });
const Hidden = component('Hidden');
const Shot = event('Shot', { by: entity, number: i32 });
const Told = event('Told', { to: string, about: entity });
const Paid = event('Paid', { payer: entity, gold: i32 });

const around = (x: number, radius = 10) => ({ within: Place, center: { x, y: 0 }, radius });

async function serve(options: BroadcastOptions) {
  const world = await testWorld();
  const broadcast = new Broadcast(world, options, { tickRate: 60, sendRate: 20 });
  onTestFinished(() => broadcast.close());
  let step = 0;
  return {
    world,
    broadcast,
    async join(sender: string, own?: World) {
      const replica =
        own ?? (await testWorld({ components: [Place, Player, Purse, Aim, Shot, Told, Paid] }));
      const link = new Replica(replica);
      const viewer = {
        sender,
        replica,
        link,
        wanted: 'changes' as 'nothing' | 'changes' | 'state',
        steps: [] as number[],
        bytes: [] as Uint8Array[],
        errors: [] as string[],
        wants: () => viewer.wanted,
        deliver(at: number, batches: readonly Uint8Array[], _: boolean, records?: Uint8Array) {
          viewer.steps.push(at);
          for (const bytes of records ? [...batches, records] : batches) {
            viewer.bytes.push(bytes);
            link.apply(bytes);
          }
        },
        viewFailed: ({ message }: Error) => void viewer.errors.push(message),
      };
      broadcast.add(viewer);
      return viewer;
    },
    /** Runs the steps in which every viewer is served once. */
    play() {
      for (let tick = 0; tick < 3; tick++) {
        world.tick(1 / 60);
        broadcast.send(++step);
      }
    },
  };
}

const living = (world: World) => [...world.query()];

describe('a view', () => {
  test('leaves nothing on the replica of an entity that goes out, but an id that a field holds', async () => {
    const { world, join, play } = await serve({ watch: [Place, Aim], view: () => around(0) });
    const { replica } = await join('ann');
    const [scout, prey] = [world.spawn(Place), world.spawn(Place)];
    const hunter = world.spawn(Place, Aim({ at: prey }));
    play();
    for (const id of [scout, prey]) world.set(id, Place, { x: 500 });
    play();
    expect(living(replica)).toEqual([prey, hunter]);
    expect([replica.has(prey, Place), replica.get(hunter, Aim)]).toEqual([false, { at: prey }]);
    world.set(hunter, Aim, { at: null });
    world.set(scout, Place, { x: 1 });
    play();
    expect(living(replica)).toEqual([scout, hunter]);
  });

  test.each([
    ['undefined', undefined, 0],
    ['no terms', [], 0],
    ['an empty always', { ...around(0), always: [] }, 1],
    ['an always', { ...around(0), always: [Hidden] }, 2],
    ['a not', [not(Hidden)], 2],
    ['everything', 'everything' as const, 3],
  ])('of %s shows no more than it asks for', async (_, answer, count) => {
    const { world, join, play } = await serve({ watch: [Place], view: () => answer });
    const { replica } = await join('ann');
    world.spawnMany(2, Place({ x: [0, 500] }));
    world.spawn(Place({ x: 500 }), Hidden);
    play();
    expect(living(replica)).toHaveLength(count);
  });

  test.each([
    [() => around(NaN), /a number as the coordinate "x"/],
    [() => around(0, Infinity), /not finite/],
    [() => ({ ...around(0), center: { x: '0', y: 0 } }), /a number as the coordinate "x"/],
    [() => 'all', /'everything'/],
    [() => JSON.parse('{'), /JSON/],
  ])(
    'that fails blinds its own client until it mends, and is reported once: %#',
    async (bad, message) => {
      let isBroken = false;
      const view = (sender: string) =>
        isBroken && sender === 'ann' ? (bad() as never) : around(0);
      const { world, join, play } = await serve({ watch: [Place], view });
      const viewers = [await join('ann'), await join('bob')];
      world.spawn(Place);
      const counts = [false, true, true, false].map((broken) => {
        isBroken = broken;
        play();
        return viewers.map(({ replica }) => living(replica).length).join();
      });
      expect(counts).toEqual(['1,1', '0,1', '0,1', '1,1']);
      expect(viewers.map(({ errors }) => errors)).toEqual([[expect.stringMatching(message)], []]);
    },
  );

  test('lets through the records about what it shows, or showed until it died', async () => {
    const { world, join, play } = await serve({ watch: [Place, Shot], view: () => around(0) });
    const viewer = await join('ann');
    const feed = viewer.replica.watch([Shot]);
    const [seen, doomed, leaving, hidden] = world.spawnMany(4, Place({ x: [0, 0, 0, 500] }));
    play();
    world.destroy(doomed);
    world.set(leaving, Place, { x: 500 });
    [seen, doomed, leaving, hidden, null].forEach((by, number) => world.emit(Shot, { by, number }));
    viewer.wanted = 'nothing';
    play();
    expect(
      feed
        .take()
        .of(Shot)
        .map(({ number }) => number),
    ).toEqual([0, 1, 4]);
    viewer.wanted = 'changes';
    play();
    expect(living(viewer.replica)).toEqual([seen]);
  });

  test('that wanders through a changing world is always what the replica has', async () => {
    const random = seededNumbers(3);
    const spot = () => ({ x: random() * 200, y: random() * 200 });
    let view: { min: { x: number; y: number }; max: { x: number; y: number } };
    const { world, join, play } = await serve({
      watch: [Place, Purse, Aim],
      view: () => ({ within: Place, ...view, query: [not(Hidden)] }),
    });
    const { replica } = await join('ann');
    const ids = Array.from({ length: 1500 }, () => world.spawn(Place(spot())));
    const any = () => ids[Math.floor(random() * ids.length)];
    const changes = [
      () => world.set(any(), Place, spot()),
      () => world.set(any(), Purse, { gold: random() * 100 }),
      () => world.remove(any(), Purse),
      () => world.set(any(), Aim, { at: any() }),
      () => (random() < 0.3 ? world.set(any(), Hidden) : world.remove(any(), Hidden)),
      (at = ids.indexOf(any())) => world.destroy(ids[at]) && (ids[at] = world.spawn(Place(spot()))),
    ];
    for (let round = 0; round < 60; round++) {
      for (let count = 0; count < 120; count++) changes[count % changes.length]();
      const [x, side] = [round * 3, round % 20 === 19 ? 400 : 50];
      view = { min: { x, y: 60 }, max: { x: x + side, y: 60 + side } };
      play();
      const inside = ids.filter((id) => {
        const at = world.get(id, Place)!;
        return (
          !world.has(id, Hidden) && at.x >= x && at.x <= x + side && at.y >= 60 && at.y <= 60 + side
        );
      });
      const rows = (of: World) =>
        inside.map((id) => [Place, Purse, Aim].map((part) => of.get(id, part as typeof Purse)));
      expect(rows(replica)).toEqual(rows(world));
      const named = inside.flatMap((id) => world.get(id, Aim)?.at ?? []);
      expect(new Set(living(replica))).toEqual(new Set([...inside, ...named]));
      expect(replica.query(Place).count).toBe(inside.length);
    }
  });

  test('takes memory by what it sees, not by the world', async () => {
    const bytesIn = async (count: number) => {
      const side = Math.sqrt(count) * 10;
      const random = seededNumbers(1);
      const column = () => Float32Array.from({ length: count }, () => random() * side);
      const world = await testWorld();
      world.spawnMany(count, Place({ x: column(), y: column() }), Purse);
      const open = () => {
        const where = { within: Place, center: { x: side / 2, y: side / 2 }, radius: 100 };
        world.watch([Place, Purse], { where }).take().encode();
        return world.stats().bytes!;
      };
      const before = open();
      return open() - before;
    };
    const [small, large] = [await bytesIn(5000), await bytesIn(200_000)];
    expect(large).toBeLessThan(Math.min(1.3 * small, 64_000));
  });

  test('spreads the sends over the steps, and gives each viewer all of its own', async () => {
    const { join, play } = await serve({ watch: [Place], view: () => around(0) });
    const viewers = await Promise.all(Array.from({ length: 12 }, (_, index) => join(`p${index}`)));
    for (let round = 0; round < 3; round++) play();
    expect(new Set(viewers.map(({ steps }) => steps.join()))).toEqual(
      new Set(['1,4,7', '2,5,8', '3,6,9']),
    );
  });
});

describe('owners', () => {
  const owner = [Player, 'name'] as const;

  test.each([undefined, () => around(0)])(
    'alone get a private component, view %#',
    async (view) => {
      const { world, join, play } = await serve({ watch: [Place, ownerOnly(Purse)], owner, view });
      const viewers = [await join('ann'), await join('bob')];
      const hero = world.spawn(Place, Player({ name: 'ann' }), Purse({ gold: 5 }));
      world.spawn(Place, Purse({ gold: 9 }));
      const seen = () => {
        play();
        return viewers.map(({ replica }) => [
          replica.query(Place).count,
          ...replica.query(Purse).columns(Purse).gold,
        ]);
      };
      expect(seen()).toEqual([[2, 5], [2]]);
      world.set(hero, Purse, { gold: 6 });
      expect(seen()).toEqual([[2, 6], [2]]);
      world.set(hero, Player, { name: 'bob' });
      expect(seen()).toEqual([[2], [2, 6]]);
    },
  );

  test('alone get an addressed record, which names nothing that they cannot see', async () => {
    const watch = [Place, addressed(Told, 'to'), addressed(Paid, 'payer')];
    const { world, join, play } = await serve({ watch, owner, view: () => around(0) });
    const feeds = [await join('ann'), await join('bob')].map(({ replica }) =>
      replica.watch([Told, Paid]),
    );
    const [hero, doomed] = [0, 1].map(() => world.spawn(Place, Player({ name: 'ann' })));
    const spy = world.spawn(Place({ x: 500 }));
    play();
    world.destroy(doomed);
    for (const about of [hero, spy]) world.emit(Told, { to: 'bob', about });
    for (const payer of [hero, doomed, spy, null]) world.emit(Paid, { payer, gold: 1 });
    play();
    const heard = feeds
      .map((feed) => feed.take())
      .map((batch) => [
        batch.of(Told).map(({ about }) => about),
        batch.of(Paid).map(({ payer }) => payer),
      ]);
    expect(heard).toEqual([
      [[], [hero, doomed]],
      [[hero, null], []],
    ]);
  });

  test('what cannot be kept secret is refused by name', async () => {
    await expect(serve({ watch: [ownerOnly(Purse)] })).rejects.toThrow(/`owner`.*Purse/);
    await expect(serve({ watch: [addressed(Paid, 'payer')] })).rejects.toThrow(/`owner`.*Paid/);
    await expect(serve({ watch: [Purse, ownerOnly(Purse)], owner })).rejects.toThrow(/Purse twice/);
    await expect(serve({ watch: [], owner: [Purse, 'gold'] })).rejects.toThrow(
      /string field "gold"/,
    );
    expect(() => addressed(Paid, 'gold' as never)).toThrow(/string or entity field "gold"/);
  });
});

describe('a client of another version', () => {
  const moods = ['calm', 'cross'] as const;
  const Old = component('Unit', {
    health: i32,
    mood: oneOf(...moods),
    lost: string('none'),
    x: f32,
  });
  const OldHit = event('Hit', { damage: i32, lost: string('none') });
  const OldRules = resource('Rules', { limit: i32 });

  test('plays on with the definitions and fields that it knows, by name', async () => {
    const x = f32.quantised({ min: 0, max: 10, step: 0.5 });
    const Unit = component('Unit', {
      x,
      speed: f32,
      mood: oneOf('cross', 'glad', 'calm'),
      health: i32,
    });
    const Hit = event('Hit', { by: entity, damage: i32 });
    const Rules = resource('Rules', { title: string, limit: i32 });
    const { world, join, play } = await serve({ watch: [Player, Unit, Told, Hit, Rules] });
    const { replica } = await join('ann', await testWorld({ components: [Old, OldHit, OldRules] }));
    const feed = replica.watch([OldHit]);
    const id = world.spawn(Player({ name: 'ann' }), Unit({ health: 5, mood: 'calm', x: 2 }));
    play();
    expect(replica.get(id, Old)).toEqual({ health: 5, mood: 'calm', lost: 'none', x: 2 });
    world.set(id, Unit, { speed: 1, mood: 'cross', x: 3 });
    world.set(id, Player, { name: 'anne' });
    world.set(Rules, { title: 'duel', limit: 2 });
    world.emit(Told, { to: 'ann' });
    world.emit(Hit, { by: id, damage: 7 });
    play();
    expect(replica.get(id, Old)).toEqual({ health: 5, mood: 'cross', lost: 'none', x: 3 });
    expect([replica.get(OldRules), feed.take().of(OldHit)]).toEqual([
      { limit: 2 },
      [{ damage: 7, lost: 'none' }],
    ]);

    world.set(id, Unit, { mood: 'glad' });
    expect(play).toThrow(/Unit.mood with an option that this world lacks/);
  });

  test.each([
    [{ health: f32 }, /Unit.health, which has another type/],
    [{ life: i32 }, /Unit.life, which may be a new name for Unit.health/],
  ])('is refused where a load would be', async (fields, message) => {
    const { join, play } = await serve({ watch: [component('Unit', fields)] });
    await join('ann', await testWorld({ components: [Old] }));
    expect(play).toThrow(
      expect.objectContaining({ code: 'schema-mismatch', message: expect.stringMatching(message) }),
    );
  });

  test('needs a full state once it meets a definition that it had passed over', async () => {
    const { world, join, play } = await serve({ watch: [Purse] });
    const viewer = await join('ann', await testWorld());
    world.spawn(Purse);
    play();
    expect(viewer.replica.query(Purse).count).toBe(0);
    expect(play).toThrow(expect.objectContaining({ code: 'batch-gap' }));
    viewer.wanted = 'state';
    play();
    expect(viewer.replica.query(Purse).count).toBe(1);
  });
});

test('entities stay through a full state, and go and come after a restart', async () => {
  const { world, join, play } = await serve({ watch: [Place] });
  const viewer = await join('ann');
  const log: string[] = [];
  viewer.replica
    .query(Place)
    .subscribe({ enter: () => void log.push('enter'), exit: () => log.push('exit') });
  world.spawn(Place);
  viewer.wanted = 'state';
  play();
  play();
  viewer.link.restart();
  play();
  expect(log).toEqual(['enter', 'exit', 'enter']);
});

describe.each([
  ['all entities', undefined],
  ['a view', [Place]],
])('a replica of %s', (_, where) => {
  test.each(['bytes', 'commands'])('sees a component go and come again, by %s', async (way) => {
    const Seen = resource('Seen', { added: i32, removed: i32 });
    const rules = [
      rule('comes', {
        query: { purse: added(read(Purse)), seen: write(Seen) },
        body: ({ seen }) => ({ seen: { added: seen.added + 1 } }),
      }),
      rule('goes', {
        query: { purse: each(removed(Purse)), seen: write(Seen) },
        body: ({ seen }) => ({ seen: { removed: seen.removed + 1 } }),
      }),
    ];
    const [world, replica] = [await testWorld(), await testWorld({ rules })];
    const feed = world.watch([Purse], { where });
    const id = world.spawn(Place, Purse({ gold: 1 }));
    const seen = [
      () => undefined,
      () => world.set(id, Purse, { gold: 2 }),
      () => world.remove(id, Purse) && world.set(id, Purse, { gold: 2 }),
      () => world.remove(id, Purse) && world.set(id, Purse, { gold: 3 }),
    ].map((change) => {
      change();
      replica.apply(way === 'bytes' ? feed.take().encode() : feed.take().commands());
      replica.tick(1);
      return [...Object.values(replica.get(Seen)!), replica.get(id, Purse)!.gold].join();
    });
    expect(seen).toEqual(['1,0,1', '1,0,2', '2,1,2', '3,2,3']);
  });

  test('gets a quantised value outside its range exactly', async () => {
    const x = f32.quantised({ min: -10, max: 10, step: 0.5 });
    const [Rough, Mark, Ping] = [
      component('Rough', { x }),
      resource('Mark', { x }),
      event('Ping', { x }),
    ];
    const [world, replica] = [
      await testWorld(),
      await testWorld({ components: [Rough, Mark, Ping] }),
    ];
    const [feed, heard] = [world.watch([Rough, Mark, Ping], { where }), replica.watch([Ping])];
    const [still, id] = world.spawnMany(2, Place, Rough({ x: [1.1, 99.25] }));
    for (const value of [99.25, 100.125, 10, 10.25, NaN, -10, -Infinity, 3]) {
      world.set(id, Rough, { x: value });
      world.set(still, Rough, { x: value > 10 ? 1.1 : 0.9 });
      world.set(Mark, { x: value });
      world.emit(Ping, { x: value });
      replica.apply(feed.take().encode());
      const got = [
        replica.get(id, Rough),
        replica.get(Mark),
        ...heard.take().of(Ping),
        replica.get(still, Rough),
      ];
      expect(got).toEqual([{ x: value }, { x: value }, { x: value }, { x: 1 }]);
    }
  });
});

/**
 * Costs that could grow out of proportion, each as a ratio between two cases, with its limit. They
 * are in processor time, which other programs disturb less than they do the clock.
 */

import { changed, component, createWorld, each, Entity, entity, f32, has, i32 } from 'precept-ecr';
import { buffer, near, read, resource, rule, string, Time, u8, write } from 'precept-ecr';
import type { Resource, World } from 'precept-ecr';
import { Position, Velocity } from '../../scenes/motion.ts';
import { seededNumbers } from '../../scenes/seeded-numbers.ts';
import { randomPoints } from '../shapes/places.ts';

export interface Cliff {
  /** The two cases. */
  readonly measure: string;
  readonly limit: number;
  /** @param sized gives the count to use for one that the case names. Tests pass a smaller one. */
  ratio(sized: (count: number) => number): Promise<number>;
}

const Health = component('Health', { value: i32 });
const Bullet = component('Bullet');
const Label = component('Label', { text: string });

const ATTEMPTS = 4;

/** The microseconds of so many calls, and at least 1. */
function costOf(calls: number, work: (call: number) => unknown): number {
  const before = process.cpuUsage();
  for (let call = 0; call < calls; call++) work(call);
  const { user, system } = process.cpuUsage(before);
  return Math.max(user + system, 1);
}

const costOfTicks = (world: World, ticks: number) => costOf(ticks, () => world.tick(1));

/** The least that some attempts give. It disposes of the world. */
function leastIn(world: World, attempt: () => number): number {
  const least = Math.min(...Array.from({ length: ATTEMPTS }, attempt));
  world.dispose();
  return least;
}

/** The cost at the larger count against the smaller, after a run that warms the code up. */
function growth(small: number, large: number, cost: (count: number) => Promise<number>) {
  return async (sized: (count: number) => number): Promise<number> => {
    await cost(sized(large));
    const base = await cost(sized(small));
    return (await cost(sized(large))) / base;
  };
}

async function shootPile(count: number): Promise<number> {
  const hit = rule('hit', {
    query: {
      bullet: each({ self: write(Entity), pos: read(Position), tag: has(Bullet) }),
      enemy: each({ pos: read(Position), health: write(Health) }),
    },
    combine: near('bullet.pos', 'enemy.pos', 8),
    body: ({ enemy }) => ({
      bullet: { self: null },
      enemy: { health: { value: enemy.health.value - 1 } },
    }),
  });
  const world = await createWorld({ rules: [hit] });
  return leastIn(world, () => {
    const enemies = world.spawnMany(count, Position, Health);
    world.spawnMany(count, Position, Bullet);
    const cost = costOfTicks(world, 1);
    for (const id of enemies) world.destroy(id);
    return cost;
  });
}

/** So thinly spread that few have a neighbour. A spawn before each tick outdates any index. */
async function healNeighbours(count: number, options: { nearest?: number }): Promise<number> {
  const heal = rule('heal', {
    query: {
      healer: each({ pos: read(Position) }),
      patient: each({ pos: read(Position), health: write(Health) }),
    },
    combine: near('healer.pos', 'patient.pos', 12, options),
    body: ({ patient }) => ({ patient: { health: { value: patient.health.value + 1 } } }),
  });
  const world = await createWorld({ rules: [heal] });
  const places = randomPoints(count, seededNumbers(1), 0, 60 * Math.sqrt(count));
  world.spawnMany(count, Position(places), Health);
  return leastIn(world, () =>
    costOf(10, () => {
      world.spawn(Position, Health);
      world.tick(1);
    }),
  );
}

async function reopenFeed(ruleCount: number): Promise<number> {
  const rules = Array.from({ length: ruleCount }, (_, phase) =>
    rule(`sway${phase}`, {
      query: { pos: write(Position), time: read(Time) },
      uses: { phase },
      body: ({ pos, time }, { phase }) => ({
        pos: { x: pos.x + Math.sin(pos.y + phase) * time.dt },
      }),
    }),
  );
  const world = await createWorld({ rules });
  world.spawnMany(1000, Position);
  const ticks = 100;
  return leastIn(world, () => {
    const feed = world.watch([Position]);
    const first = costOfTicks(world, 1);
    costOfTicks(world, ticks);
    const steady = costOfTicks(world, ticks) / ticks;
    feed.close();
    // Long enough for the world to stop tracking changes, if it ever does.
    costOfTicks(world, 2 * ticks);
    return first / steady;
  });
}

async function takeFirst(count: number): Promise<number> {
  const world = await createWorld();
  const living = world.query(Health);
  world.spawnMany(count, Health);
  return leastIn(world, () =>
    costOf(Math.min(200, count / ATTEMPTS - 1), () => {
      const [first] = living;
      world.remove(first, Health);
    }),
  );
}

async function destroyAmongReferences(types: number): Promise<number> {
  const world = await createWorld();
  for (let type = 0; type < types; type++) world.spawn(component(`Link${type}`, { to: entity }));
  return leastIn(world, () => {
    const ids = world.spawnMany(10_000, Health);
    return costOf(ids.length, (call) => world.destroy(ids[call]));
  });
}

async function keepCheckpoints(count: number): Promise<number> {
  let least = Infinity;
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const world = await createWorld();
    const id = world.spawn(Label);
    const cost = costOf(count, (call) => {
      world.set(id, Label, { text: `label ${call}` });
      world.tick(1);
      world.checkpoint();
    });
    world.dispose();
    least = Math.min(least, cost);
  }
  return least;
}

/**
 * The median time of what `start` gives, after each change of 100 cells anywhere in a buffer. It goes
 * by the clock, since reading the processor time can take as long as one such call.
 */
async function afterPainting(
  length: number,
  start: (world: World, level: Resource) => () => unknown,
): Promise<number> {
  const Level = resource('Level', { tiles: buffer(u8, length) });
  const world = await createWorld({ components: [Level] });
  const work = start(world, Level);
  const random = seededNumbers(1);
  return leastIn(world, () => {
    const times = Float64Array.from({ length: 1001 }, () => {
      const tiles: Record<number, number> = {};
      for (let cell = 0; cell < 100; cell++) tiles[Math.floor(random() * length)] = random() * 256;
      world.set(Level, { tiles });
      const before = performance.now();
      work();
      return performance.now() - before;
    });
    return times.sort()[times.length >> 1];
  });
}

const checkpointBuffer = (length: number) =>
  afterPainting(length, (world) => {
    const ring = Array.from({ length: 8 }, () => world.checkpoint());
    return () => {
      ring.shift()?.release();
      ring.push(world.checkpoint());
    };
  });

const encodeBuffer = (length: number) =>
  afterPainting(length, (world, level) => {
    const feed = world.watch([level]);
    return () => feed.take().encode();
  });

/** The least cost of a hash after a hundredth of the entities have moved, against a first hash's. */
async function rehash(count: number, scattered: boolean): Promise<number> {
  const random = seededNumbers(1);
  let [first, later] = [Infinity, Infinity];
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const world = await createWorld();
    const ids = world.spawnMany(count, Position, Velocity);
    const costOfHash = () => costOf(1, () => world.hash());
    first = Math.min(first, costOfHash());
    const costAfterMoves = () => {
      const x = random();
      for (let moved = 0; moved < count / 100; moved++) {
        world.set(ids[scattered ? Math.floor(random() * count) : moved], Position, { x });
      }
      return costOfHash();
    };
    later = Math.min(later, leastIn(world, costAfterMoves));
  }
  return later / first;
}

/** No two rules share a component, so the explanation grows only as the list does. */
async function explainRules(count: number): Promise<number> {
  const rules = Array.from({ length: count }, (_, index) => {
    const [Total, Gain] = ['Total', 'Gain'].map((name) => component(name + index, { value: f32 }));
    return rule(`add${index}`, {
      query: { total: write(Total), gain: index % 2 ? changed(read(Gain)) : read(Gain) },
      body: ({ total, gain }) => ({ total: { value: total.value + gain.value } }),
    });
  });
  const world = await createWorld({ rules });
  return leastIn(world, () => costOf(1, () => world.explain()));
}

export const CLIFFS: Readonly<Record<string, Cliff>> = {
  'a pile under near': {
    measure: '10,000 bullets and enemies on one spot, against 1,000',
    limit: 20,
    ratio: growth(1000, 10_000, shootPile),
  },
  'nearest in a sparse world': {
    measure: 'the nearest one, against every pair in range',
    limit: 1.5,
    async ratio(sized) {
      const costOfNearest = () => healNeighbours(sized(20_000), { nearest: 1 });
      // Processor time takes in V8's compiler, which is at work throughout the first runs.
      for (let run = 0; run < 3; run++) await costOfNearest();
      return (await costOfNearest()) / (await healNeighbours(sized(20_000), {}));
    },
  },
  'opening a feed': {
    measure: 'the next tick of 100 rules, against a steady one',
    limit: 4,
    ratio: (sized) => reopenFeed(sized(100)),
  },
  "a query's first entity": {
    measure: 'among 1,000,000, against 10,000',
    limit: 8,
    ratio: growth(10_000, 1_000_000, takeFirst),
  },
  'destroy among references': {
    measure: '1,000 types that hold references, against 20',
    limit: 4,
    ratio: growth(20, 1000, destroyAmongReferences),
  },
  'strings under checkpoints': {
    measure: '30,000 checkpoints with a new string each, against 3,000',
    limit: 15,
    ratio: growth(3000, 30_000, keepCheckpoints),
  },
  'a checkpoint of a buffer': {
    measure: '100 changed cells of 1,048,576, against 100 of 65,536',
    limit: 2,
    ratio: growth(65_536, 1_048_576, checkpointBuffer),
  },
  'a batch of a buffer': {
    measure: '100 changed cells of 1,048,576, against 100 of 65,536',
    limit: 2,
    ratio: growth(65_536, 1_048_576, encodeBuffer),
  },
  'a hash after changes side by side': {
    measure: '1% of 1,000,000 entities, against a first hash',
    limit: 0.1,
    ratio: (sized) => rehash(sized(1_000_000), false),
  },
  'a hash after scattered changes': {
    measure: 'a random 1% of 1,000,000 entities, against a first hash',
    limit: 0.1,
    ratio: (sized) => rehash(sized(1_000_000), true),
  },
  explain: {
    measure: '2,000 rules, against 500',
    limit: 8,
    ratio: growth(500, 2000, explainRules),
  },
};

import { not, type Batch, type Command, type World } from 'precept-ecr';
import { expect, test } from 'vitest';
import { seededNumbers } from '../../../scenes/seeded-numbers.ts';
import { ChildOf, Frozen, Mood, Name, Position, Score, Target } from '../world/fixtures.ts';
import { Bag, COMPONENTS, contents, DEFINITIONS, Hit, STORES, worldOn } from './pairs.ts';
import { setting } from '../settings.ts';

const SEEDS = setting('VITE_BATCH_SEEDS', 4);
const RADIUS = 6;

/** One random change, which it makes to any world that is in the same state. */
function chooseChange(
  below: (limit: number) => number,
  ids: Float64Array,
): (world: World) => unknown {
  const [id, other] = [0, 1].map(() => ids.at(below(ids.length)));
  const [n, x] = [below(10), [NaN, -0, Infinity, 0.1][below(16)] ?? below(10)];
  const changes: ((world: World) => unknown)[] = [
    (world) => world.spawnMany(n === 0 ? 70 : 2, Position({ x })),
    (world) => world.spawn(),
    (world) => world.set(Score, { points: n }),
    (world) => world.remove(Score),
    (world) => world.emit(Hit, { victim: other, sound: `é${String(n)}` }),
    (world) => world.tick(1),
  ];
  if (id === undefined) return changes[0];
  changes.push(
    (world) => world.destroy(id),
    (world) => world.remove(id, COMPONENTS[n % COMPONENTS.length]),
    (world) => world.set(id, Position, { x }),
    (world) => world.set(id, Position, { y: n }),
    (world) => world.set(id, Frozen),
    (world) => world.set(id, Mood, { state: 'run', awake: n > 4 }),
    (world) => world.set(id, Name, { text: ['NaN', '\ud800', ''][n] ?? String(n) }),
    (world) => world.set(id, Target, { id: other }),
    (world) => world.set(id, ChildOf, { parent: other }),
    (world) => world.set(id, Bag, { slots: { [n % 3]: x } }),
  );
  return changes[below(changes.length)];
}

const throughJson = (batch: Batch) => JSON.parse(JSON.stringify(batch.commands())) as Command[];

test.each(Array.from({ length: SEEDS }, (_, seed) => seed))(
  'replicas on either store equal the view, by bytes, batches or commands (seed %i)',
  async (seed) => {
    const next = seededNumbers(seed + 1);
    const below = (limit: number) => Math.floor(next() * limit);
    const origin = seed % 3;
    const sources = [await worldOn('wasm', { origin }), await worldOn('objects', { origin })];
    const [source] = sources;
    // In every third history the replicas have the sender's origin.
    const replicas = await Promise.all(
      (['wasm', 'wasm', 'objects', 'objects'] as const).map((store) =>
        worldOn(store, { origin: 2 }),
      ),
    );
    const center = { x: 0, y: 0 };
    const where = {
      within: Position,
      center,
      radius: RADIUS,
      query: [not(Frozen)],
      always: [Name],
    };
    const limited = seed % 2 === 1;
    const feeds = sources.map((world) => world.watch(DEFINITIONS, limited ? { where } : {}));
    const heard = replicas.map((world) => world.watch([Hit]));
    const inView = (id: number) => {
      const at = source.get(id, Position) ?? { x: NaN, y: NaN };
      const isNear = (at.x - center.x) ** 2 + at.y ** 2 <= RADIUS ** 2;
      return !limited || (!source.has(id, Frozen) && (isNear || source.has(id, Name)));
    };

    let checkpoints = sources.map((world) => world.checkpoint());
    for (let take = 0; take < 20; take++) {
      for (let left = below(25); left > 0; left--) {
        sources.forEach(chooseChange(below, source.query().entities()));
      }
      const detour = below(6);
      if (detour === 0) checkpoints = sources.map((world) => world.checkpoint());
      if (detour === 1) sources.forEach((world, index) => world.restore(checkpoints[index]));
      if (limited && below(4) === 0) {
        center.x = below(10);
        for (const feed of feeds) feed.move({ center, radius: RADIUS });
      }
      const [batch, objectBatch] = feeds.map((feed) => feed.take());
      expect(objectBatch.commands()).toEqual(batch.commands());
      [batch.encode(), objectBatch, batch, throughJson(batch)].forEach((changes, index) => {
        replicas[index].apply(changes);
        expect(heard[index].take().of(Hit)).toEqual(batch.of(Hit));
      });
      expect(contents(replicas[0])).toEqual(contents(source, inView));
      expect(new Set(replicas.map((world) => world.hash())).size).toBe(1);
    }
    const saved = replicas.map((world) => world.toJSON());
    const hash = replicas[0].hash();
    for (const store of STORES) {
      const loaded = await worldOn(store, { origin: 2 });
      loaded.load(saved[store === 'wasm' ? 2 : 0]);
      expect(loaded.hash()).toBe(hash);
    }
    expect(sources[1].hash()).toBe(source.hash());
    const spawned = replicas.map((world) => [...world.spawnMany(70, Frozen), world.hash()]);
    for (const ids of spawned) expect(ids).toEqual(spawned[0]);
  },
);

/**
 * One rule whose condition holds for 1% of the entities, cached and not. Between ticks, and outside
 * the timer, the host changes an input of 0.1% of them. Both sets are scattered at random.
 */

import { check, component, createWorld, f32, read, rule, Time, write } from 'precept-ecr';
import { Position } from '../../scenes/motion.ts';
import { DT } from '../../scenes/scene.ts';
import { seededNumbers } from '../../scenes/seeded-numbers.ts';
import type { Contestant, Scene } from '../contest.ts';

const Health = component('Health', { value: f32, most: f32(100) });
const Blessing = component('Blessing', { seconds: f32 });

const SIZE = 1000;
const CHANGING_SHARE = 0.001;
/** A tenth of the entities are this badly hurt, and a tenth of the map is this near the shrine. */
const SHRINE = { HURT: 0.1, X: SIZE / 2, Y: SIZE / 2, RADIUS: SIZE * Math.sqrt(0.1 / Math.PI) };

async function blessTheWounded(entities: number, impure?: true): Promise<Contestant> {
  const bless = rule('bless', {
    query: {
      pos: check(Position),
      health: check(Health),
      blessing: write(Blessing),
      time: read(Time),
    },
    uses: SHRINE,
    when: ({ pos, health }, { HURT, X, Y, RADIUS }) => {
      const [dx, dy] = [pos.x - X, pos.y - Y];
      return health.value < health.most * HURT && dx * dx + dy * dy < RADIUS * RADIUS;
    },
    body: ({ blessing, time }) => ({ blessing: { seconds: blessing.seconds + time.dt } }),
    impure,
  });
  const world = await createWorld({ rules: [bless] });
  const random = seededNumbers(1);
  const upTo = (most: number) => Float32Array.from({ length: entities }, () => random() * most);
  const pos = Position({ x: upTo(SIZE), y: upTo(SIZE) });
  const ids = world.spawnMany(entities, pos, Health({ value: upTo(100) }), Blessing);
  return {
    prepare() {
      for (let changed = 0; changed < entities * CHANGING_SHARE; changed++) {
        world.set(ids[Math.floor(random() * entities)], Health, { value: random() * 100 });
      }
    },
    tick: () => world.tick(DT),
    result: () => [world.query(Blessing).columns(Blessing).seconds],
  };
}

export const condition: Scene = {
  about:
    'A condition holds for 1% of the entities, and its inputs change for 0.1% between ticks. Precept races itself, with and without caching it.',
  sources: ['bench/scenes/condition.ts'],
  sizes: [100_000, 1_000_000],
  contestants: {
    impure: (entities) => blessTheWounded(entities, true),
    cached: (entities) => blessTheWounded(entities),
  },
};

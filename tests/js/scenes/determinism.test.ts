import type { World } from 'precept-ecr';
import { describe, expect, test } from 'vitest';
import { objectStore } from 'precept-ecr/object-store';
import { createBoids } from '../../../scenes/boids.ts';
import { createColony } from '../../../scenes/colony/index.ts';
import { createPong, Join } from '../../../scenes/pong.ts';
import type { SceneOptions } from '../../../scenes/scene.ts';
import { createShooter, playOneTick } from '../../../scenes/shooter/index.ts';
import { playScript } from './colony-script.ts';
import { followBall, play, played } from './playing.ts';

interface Game {
  create: (options: SceneOptions) => Promise<World>;
  run: (world: World) => void;
  hash: string;
}

const patrolFor = (ticks: number) => (world: World) => {
  for (let tick = 0; tick < ticks; tick++) playOneTick(world, tick);
};

const GAMES: Record<string, Game> = {
  boids: {
    create: (options) => createBoids(250, options),
    run: (world) => play(world, 10),
    hash: '6b4f9cabb4ae33d1',
  },
  shooter: {
    create: (options) => createShooter(100, options),
    run: patrolFor(240),
    hash: '0a8a0690b6e1bfd5',
  },
  pong: {
    create: createPong,
    run(world) {
      const players = ['ann', 'bob'];
      for (const sender of players) world.emit(Join, { sender });
      play(world, 500, () => players.forEach((sender) => followBall(world, sender)));
    },
    hash: '80f91123b4950ca9',
  },
  colony: {
    create: (options) => createColony(80, options),
    run: (world) => playScript(world, 0, 240),
    hash: 'b84df537f8ff0b4d',
  },
};

/** Large enough to be split across threads, and so too slow for the object store. */
const LARGE_GAMES: Record<string, Game> = {
  'many boids': {
    create: (options) => createBoids(5000, options),
    run: (world) => play(world, 5),
    hash: '659f2cc289a89f08',
  },
  'a large shooter': {
    create: (options) => createShooter(10_000, options),
    run: patrolFor(30),
    hash: '738087571b6e7751',
  },
  'a large colony': {
    create: (options) => createColony(2000, options),
    run: (world) => playScript(world, 0, 120),
    hash: 'd17813d9d113ed3b',
  },
};

type Ways = Record<string, () => SceneOptions>;

const COMPILED: Ways = {
  'compiled on 1 thread': () => ({ threads: 1 }),
  'compiled on 4 threads': () => ({ threads: 4 }),
};
const AS_JS: Ways = {
  'as JS': () => ({ run: 'js' }),
  'on the object store': () => ({ store: objectStore() }),
};

function testPinned(games: Record<string, Game>, ways: Ways): void {
  describe.each(Object.entries(games))('%s', (_, { create, run, hash }) => {
    test.each(Object.entries(ways))('reaches the pinned state %s', async (_, way) => {
      const options = way();
      const world = await played(create({ seed: 7, ...options }));
      expect(world.info.threads).toBe(options.threads ?? 1);
      run(world);
      expect(world.hash()).toBe(hash);
    });
  });
}

testPinned(GAMES, { ...COMPILED, ...AS_JS });
testPinned(LARGE_GAMES, COMPILED);

/** Work that stays in JavaScript: a rule that is not compiled, and poses from a physics library. */

import { component, createWorld, f32 } from 'precept-ecr';
import { move, Position, Velocity } from '../../scenes/motion.ts';
import { DT } from '../../scenes/scene.ts';
import type { Contestant, Scene } from '../contest.ts';
import { BY_HAND, KOOTA_UPDATE_EACH } from '../contestant-names.ts';
import { inRuns } from '../runs.ts';

/** Small multiples of a half, which every engine stores exactly. */
const halves = (count: number, step: number) =>
  Float32Array.from({ length: count }, (_, i) => ((i * step) % 64) / 2);

async function moveInKoota(count: number): Promise<Contestant> {
  const koota = await import('koota');
  const [pos, vel] = [0, 1].map(() => koota.trait({ x: 0, y: 0 }));
  const world = koota.createWorld();
  const [xs, ys] = [halves(count, 1), halves(count, 3)];
  const entities = Array.from(xs, (x, i) => world.spawn(pos, vel({ x, y: ys[i] })));
  const query = koota.createQuery(pos, vel);
  return {
    tick: () =>
      world.query(query).updateEach(([at, by]) => {
        at.x = Math.fround(at.x + by.x * DT);
        at.y = Math.fround(at.y + by.y * DT);
      }),
    result: () =>
      (['x', 'y'] as const).map((axis) => entities.map((it) => it.get(pos)?.[axis] ?? NaN)),
  };
}

async function moveAsJs(count: number): Promise<Contestant> {
  const world = await createWorld({ rules: [move], run: 'js' });
  world.spawnMany(count, Position, Velocity({ x: halves(count, 1), y: halves(count, 3) }));
  return {
    tick: () => world.tick(DT),
    result: () => Object.values(world.query(Position).columns(Position)),
  };
}

const Pose = component('Pose', { x: f32, y: f32, angle: f32 });

/** Stands for a library whose bodies are objects. A real one takes longer to read. */
function posesByHand(count: number) {
  const bodies = Array.from(halves(count, 5), (at) => ({ x: at + 0.5, y: 0.5, angle: 0.25 }));
  const [x, y, angle] = [0, 1, 2].map(() => new Float32Array(count));
  const copy = (first: number, last: number) => {
    for (let i = first; i < last; i++) {
      const body = bodies[i];
      x[i] = body.x;
      y[i] = body.y;
      angle[i] = body.angle;
    }
  };
  return {
    columns: { x, y, angle },
    prepare() {
      for (const body of bodies) body.y += 0.5;
    },
    tick: () => inRuns(count, copy),
    result: () => [x, y, angle],
  };
}

async function posesIntoWorld(count: number): Promise<Contestant> {
  const byHand = posesByHand(count);
  const world = await createWorld();
  const ids = world.spawnMany(count, Pose);
  return {
    ...byHand,
    tick() {
      byHand.tick();
      world.setMany(ids, Pose, byHand.columns);
    },
    result: () => Object.values(world.getMany(ids, Pose)),
  };
}

const sources = ['bench/scenes/from-js.ts'];

export const fromJs: Readonly<Record<string, Scene>> = {
  'move-js': {
    about: 'Adds velocity to position, in a function that is given one entity as objects.',
    sources,
    sizes: [10_000],
    contestants: { [KOOTA_UPDATE_EACH]: moveInKoota, js: moveAsJs },
  },
  poses: {
    about: "Copies each body's pose from objects into columns. Precept then takes them by setMany.",
    sources,
    sizes: [2000],
    fixed: true,
    contestants: { [BY_HAND]: posesByHand, exact: posesIntoWorld },
  },
};

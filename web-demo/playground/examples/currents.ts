// A rule is compiled with the helpers and constants that it uses.
import { Random, read, rule, Time, write } from 'precept-ecr';
import type { World } from 'precept-ecr';
import { Dot, View } from '../stage.ts';

const SPEED = 0.3;
const EDDIES = 3; // Try 8.

function current(x: number, y: number, t: number) {
  return {
    x: Math.sin(EDDIES * y + t) + 0.5 * Math.cos(5 * y - t),
    y: Math.cos(EDDIES * x - t) + 0.5 * Math.sin(4 * x + t),
  };
}

const drift = rule('drift', {
  query: { dot: write(Dot), time: read(Time) },
  body: ({ dot, time }) => {
    const flow = current(dot.x, dot.y, time.elapsed / 4);
    const step = SPEED * time.dt;
    return {
      dot: { x: dot.x + flow.x * step, y: dot.y + flow.y * step },
    };
  },
});

// Dots start again in stripes, which the current then folds.
const renew = rule('renew', {
  query: {
    dot: write(Dot),
    view: read(View),
    random: read(Random),
    time: read(Time),
  },
  when: ({ random, time }) =>
    time.tick === 1 || random.next() < time.dt / 2,
  body: ({ view, random }) => {
    const stripes = 2; // Try 12.
    const x = view.right * (2 * random.next() - 1);
    const y = view.top * (2 * random.next() - 1);
    return { dot: { x, y, hue: (1 + Math.sin(stripes * y)) / 2 } };
  },
});

export const rules = [renew, drift];

// This runs once. Press Restart to run it again.
export function setup(world: World) {
  world.spawnMany(50_000, Dot({ glow: 0.8 }));
}

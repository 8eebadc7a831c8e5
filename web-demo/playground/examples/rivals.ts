// Rock, paper, scissors: each dot looks at those around it.
import { all, component, near, Random, read } from 'precept-ecr';
import { rule, Time, u8, write, type World } from 'precept-ecr';
import { Dot } from '../stage.ts';

const HUES = [0, 0.45, 0.9];

const Team = component('Team', { index: u8 });

const convert = rule('convert', {
  query: {
    dot: read(Dot),
    team: write(Team),
    others: all({ dot: read(Dot), team: read(Team) }),
    random: read(Random),
    time: read(Time),
  },
  combine: near('dot', 'others.dot', 0.035),
  when: ({ random, time }) => random.next() < 10 * time.dt,
  body: ({ team, others }) => {
    const share = 0.3; // Try 0.15, or 0.45.

    const stronger = (team.index + 1) % 3;
    const foes = others.filter((it) => it.team.index === stronger);
    const beaten = foes.length > share * others.length;
    return beaten && { team: { index: stronger } };
  },
});

const paint = rule('paint', {
  query: { dot: write(Dot), team: read(Team) },
  body: ({ dot, team }) => ({
    dot: { hue: dot.hue + 0.2 * (HUES[team.index] - dot.hue) },
  }),
});

export const rules = [convert, paint];

// This runs once. Press Restart to run it again.
export function setup(world: World) {
  const count = 14_000;
  for (let i = 0; i < count; i++) {
    const radius = 0.92 * Math.sqrt(i / count);
    const x = radius * Math.cos(2.39996 * i);
    const y = radius * Math.sin(2.39996 * i);
    const index = Math.floor(3 * Math.random());
    world.spawn(Dot({ x, y, size: 1.9 }), Team({ index }));
  }
}

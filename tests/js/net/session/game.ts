/** A small game in which every input leaves a trace, and its order and tick matter. */

import { archetype, component, createWorld, each, emits, Entity, event, f32 } from 'precept-ecr';
import { i32, i8, list, Random, read, resource, rule, same, spawns, string } from 'precept-ecr';
import { Time, u32, u8, write, type Rule, type WorldOptions } from 'precept-ecr';
import { onTestFinished } from 'vitest';

export const Ship = component('Ship', { name: string, x: f32, speed: i8, shots: u32 });
export const Bullet = component('Bullet', { x: f32, ticksLeft: i32 });
export const Rock = component('Rock', { x: f32 });
/** `digest` depends on every note, its order and its tick. */
export const Log = resource('Log', { digest: u32, notes: u32 });

export const Steer = event('Steer', { speed: i8 }, { input: true });
export const Fire = event('Fire', { number: u32 }, { input: true });
export const Note = event('Note', { bytes: list(u8), weight: f32 }, { input: true });
export const [Join, Leave, Drop, Resume] = ['Join', 'Leave', 'Drop', 'Resume'].map((name) =>
  event(name, { sender: string }),
);
export const Fired = event('Fired', { sender: string, number: u32 });
export const Told = event('Told', { sender: string, what: string });

const tell = (news: typeof Join, what: string) =>
  rule(`tell of a ${what}`, {
    query: { news: each(news), told: emits(Told) },
    uses: { what },
    body: ({ news }, { what }) => ({ told: { sender: news.sender, what } }),
  });

export const sail = (factor: number) =>
  rule('sail', {
    query: { ship: write(Ship), time: read(Time) },
    uses: { factor },
    body: ({ ship, time }, { factor }) => ({ ship: { x: ship.x + factor * ship.speed * time.dt } }),
  });

export const RULES: readonly Rule[] = [
  rule('join', {
    query: { join: each(Join), ship: spawns(archetype('Newcomer', { ship: Ship })) },
    body: ({ join }) => ({ ship: { ship: { name: join.sender } } }),
  }),
  rule('leave', {
    query: { leave: each(Leave), self: write(Entity), ship: read(Ship) },
    combine: same('leave.sender', 'ship.name'),
    body: () => ({ self: null }),
  }),
  rule('steer', {
    query: { steer: each(Steer), ship: write(Ship) },
    combine: same('steer.sender', 'ship.name'),
    body: ({ steer }) => ({ ship: { speed: steer.speed } }),
  }),
  rule('fire', {
    query: {
      fire: each(Fire),
      ship: write(Ship),
      bullet: spawns(archetype('Shot', { bullet: Bullet })),
      fired: emits(Fired),
    },
    combine: same('fire.sender', 'ship.name'),
    body: ({ fire, ship }) => ({
      ship: { shots: ship.shots + 1 },
      bullet: { bullet: { x: ship.x, ticksLeft: 30 } },
      fired: { sender: fire.sender, number: fire.number },
    }),
  }),
  rule('note', {
    query: { note: each(Note), log: write(Log), time: read(Time) },
    body: ({ note, log, time }) => ({
      log: { digest: log.digest * 31 + note.bytes.length + time.tick, notes: log.notes + 1 },
    }),
  }),
  rule('fly', {
    query: { self: write(Entity), bullet: write(Bullet), random: read(Random) },
    body: ({ bullet, random }) =>
      bullet.ticksLeft > 0
        ? { bullet: { x: bullet.x + random.next(), ticksLeft: bullet.ticksLeft - 1 } }
        : { self: null },
  }),
  tell(Join, 'join'),
  tell(Leave, 'leave'),
  tell(Drop, 'drop'),
  tell(Resume, 'resume'),
];

const SAIL = sail(1);

export const TERMS = {
  inputs: [Steer, Fire, Note],
  join: Join,
  leave: Leave,
  drop: Drop,
  resume: Resume,
};

export async function gameWorld(options: WorldOptions = {}) {
  const world = await createWorld({ rules: [...RULES, SAIL], components: [Rock], ...options });
  onTestFinished(() => world.dispose());
  return world;
}

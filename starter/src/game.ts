// The data and the rules. They know nothing of the screen, so they also run in a test or on a server.
import { archetype, component, f32, i32, resource } from 'precept-ecr';
import { each, Entity, has, near, Random, read, rule, spawns, Time, write } from 'precept-ecr';
import { clamp, mix } from './math.ts';

export const SIZE = 400;
export const REACH = 30;
const TICKS_BETWEEN_STARS = 20;

// Components belong to entities. One with no fields is a tag.
export const Position = component('Position', { x: f32, y: f32 });
export const Falling = component('Falling', { speed: f32 });
export const Paddle = component('Paddle');

// An archetype is a template for entities.
export const Star = archetype('Star', { pos: Position, falling: Falling });

// A resource is one value for the whole world.
export const Pointer = resource('Pointer', { x: f32(SIZE / 2) });
export const Score = resource('Score', { caught: i32, missed: i32 });

// A rule's query lists all that it may see and change. Its body returns the changes.
export const fall = rule('fall', {
  query: { pos: write(Position), falling: read(Falling), time: read(Time) },
  body: ({ pos, falling, time }) => ({ pos: { y: pos.y + falling.speed * time.dt } }),
});

// Constants and helpers are compiled with the rule that uses them.
const steer = rule('steer', {
  query: { pos: write(Position), paddle: has(Paddle), pointer: read(Pointer) },
  body: ({ pos, pointer }) => ({
    pos: { x: mix(pos.x, clamp(pointer.x, REACH, SIZE - REACH), 0.25) },
  }),
});

// With no component in its query, a rule runs once a tick.
const drop = rule('drop', {
  query: { star: spawns(Star), random: read(Random), time: read(Time) },
  when: ({ time }) => time.tick % TICKS_BETWEEN_STARS === 0,
  body: ({ random }) => ({
    star: { pos: { x: random.next() * SIZE }, falling: { speed: mix(100, 200, random.next()) } },
  }),
});

// This one runs for each paddle and star that are close. `self: null` destroys the star.
const collect = rule('collect', {
  query: {
    paddle: each({ pos: read(Position), tag: has(Paddle) }),
    star: each({ self: write(Entity), pos: read(Position), tag: has(Falling) }),
    score: write(Score),
  },
  combine: near('paddle.pos', 'star.pos', REACH),
  body: ({ score }) => ({ star: { self: null }, score: { caught: score.caught + 1 } }),
});

const miss = rule('miss', {
  query: { self: write(Entity), pos: read(Position), tag: has(Falling), score: write(Score) },
  when: ({ pos }) => pos.y > SIZE,
  body: ({ score }) => ({ self: null, score: { missed: score.missed + 1 } }),
});

// Each tick runs them in this order.
export const rules = [steer, fall, drop, collect, miss];

/** A `when` that fails on resources alone ends a run at once, and its matches still count in full. */
import { changed, each, follow, not, read, rule, write } from 'precept-ecr';
import { objectStore } from 'precept-ecr/object-store';
import { expect, test } from 'vitest';
import { Frozen, Health, Note, Position, Score, Target, testWorld } from './fixtures.ts';

/** More than one page. */
const COUNT = 4500;
const score = read(Score);
const when = (input: { score: { points: number } }) => input.score.points > 0;
const nudge = ({ pos }: { pos: { x: number } }) => ({ pos: { x: pos.x + 1 } });
const pos = write(Position);

const rules = [
  rule('fused', { query: { pos }, body: nudge }),
  rule('plain', { query: { pos, score }, when, body: nudge }),
  rule('filtered', { query: { pos, score, ice: not(Frozen) }, when, body: nudge }),
  rule('sifted', { query: { pos, score, health: changed(read(Health)) }, when, body: nudge }),
  rule('scattered', { query: { pos, score, ice: read(Frozen) }, when, body: nudge }),
  rule('following', {
    query: { pos, score, target: read(Target), other: follow('target.id', { hp: read(Health) }) },
    when,
    body: nudge,
  }),
  rule('records', { query: { note: each(Note), score }, when, body: () => undefined }),
];

test.each([1, 2])('on %i threads, they are those of the object store', async (threads) => {
  const worlds = [
    await testWorld({ rules, threads }),
    await testWorld({ rules, store: objectStore() }),
  ];
  const [actual, expected] = worlds.map((world) => {
    const ids = world.spawnMany(COUNT, Position, Health);
    for (let i = 0; i < COUNT; i += 20) world.set(ids[i], Frozen);
    for (let i = 0; i < COUNT; i += 3) world.set(ids[i], Target, { id: i % 2 ? ids[1] : null });
    return [2, 3, 4, 5].map((tick) => {
      if (tick === 4) world.destroy(ids[tick]);
      for (let i = 0; i < 300; i++) world.emit(Note);
      world.tick(1);
      return world.stats().rules.map(({ name, matches }) => `${name} ${String(matches)}`);
    });
  });
  expect(expected[0]).toContain(`plain ${String(COUNT)}`);
  expect(actual).toEqual(expected);
});

import { expect, test } from 'vitest';
import { checkResult } from '../../../bench/check.ts';
import { BY_HAND } from '../../../bench/contestant-names.ts';
import { SCENES } from '../../../bench/scenes/index.ts';

const PLAYERS = 8;

test('eight players score, die and meet as they do by hand', async () => {
  const { contestants } = SCENES['shooter-8'];
  const [loops, rules] = [await contestants[BY_HAND](1000), await contestants.exact(1000)];
  for (let tick = 1; tick <= 900; tick++) {
    loops.tick();
    rules.tick();
    if (tick % 30 > 0) continue;
    checkResult(`after tick ${tick}, exact`, rules.result(), BY_HAND, loops.result());
  }
  const [, ...tallies] = Array.from(loops.result().at(-1) ?? []);
  const [points, deaths] = [tallies.slice(0, PLAYERS), tallies.slice(PLAYERS, 2 * PLAYERS)];
  expect(points.filter(Boolean)).toHaveLength(PLAYERS);
  expect(deaths.filter(Boolean).length).toBeGreaterThan(1);
});

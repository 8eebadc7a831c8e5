import { existsSync } from 'node:fs';
import { universe } from 'koota';
import { expect, test } from 'vitest';
import { CHECKED_TICKS, checkResult } from '../../../bench/check.ts';
import { SitsOut, type Start } from '../../../bench/contest.ts';
import { suitsMachine } from '../../../bench/contestant-names.ts';
import { SCENES } from '../../../bench/scenes/index.ts';

/** Several blocks, and a part of one. */
const ENTITIES = 333;

async function resultOf(start: Start, ticks: number) {
  const contestant = await start(ENTITIES);
  for (let tick = 0; tick < ticks; tick++) {
    contestant.prepare?.();
    await contestant.tick();
  }
  return contestant.result().map((column) => Array.from(column));
}

test.each(Object.keys(SCENES))('the contestants of %s agree', async (scene) => {
  // Koota allows 16 worlds at a time.
  universe.reset();
  const { contestants, sources } = SCENES[scene];
  const [baseline, ...others] = Object.keys(contestants).filter((name) => suitsMachine(name, 2));
  const wanted = await resultOf(contestants[baseline], CHECKED_TICKS);
  for (const name of others) {
    checkResult(name, await resultOf(contestants[name], CHECKED_TICKS), baseline, wanted);
  }
  // A contestant that did nothing would be found out. Single calls that repeat one state cannot be.
  if (scene !== 'spawn' && scene !== 'get' && scene !== 'destroy') {
    expect(await resultOf(contestants[baseline], 0)).not.toEqual(wanted);
  }
  expect(sources.filter((path) => !existsSync(path))).toEqual([]);
});

test('a peer that cannot hold a scene sits out, and says why', async () => {
  const start = SCENES['entity-cycle'].contestants.Koota(1_000_000);
  await expect(start).rejects.toThrow(new SitsOut('it holds at most 1,048,575 entities'));
});

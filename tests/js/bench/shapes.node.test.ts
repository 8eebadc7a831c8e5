import { expect, test } from 'vitest';
import { checkResult } from '../../../bench/check.ts';
import { BY_HAND } from '../../../bench/contestant-names.ts';
import { Turn } from '../../../bench/shapes/churn.ts';
import { CHURNING_SHAPES, SHAPE_SCENES, SHAPE_WORLDS } from '../../../bench/shapes/index.ts';
import { DT } from '../../../scenes/scene.ts';

const ENTITIES = 1000;
/** Long enough that every entity is replaced, and some twice. */
const TICKS = 220;

test.each(Object.keys(SHAPE_SCENES))('%s agrees with its loops after every tick', async (scene) => {
  const { contestants } = SHAPE_SCENES[scene];
  const [loops, rules] = [await contestants[BY_HAND](ENTITIES), await contestants.exact(ENTITIES)];
  for (let tick = 1; tick <= TICKS; tick++) {
    loops.tick();
    rules.tick();
    checkResult(`after tick ${tick}, exact`, rules.result(), BY_HAND, loops.result());
  }
  for (const column of loops.result()) expect(Array.from(column).some(Boolean)).toBe(true);
});

test.each(Object.keys(SHAPE_WORLDS))('entities come and go only if %s churns', async (scene) => {
  const world = await SHAPE_WORLDS[scene](ENTITIES);
  const counted = world.query(Turn);
  const first = counted.entities();
  for (let tick = 0; tick < 20; tick++) world.tick(DT);
  const gone = first.filter((id) => !world.alive(id)).length;
  expect(counted.count).toBe(ENTITIES);
  expect(gone / ENTITIES).toBeCloseTo(CHURNING_SHAPES.includes(scene) ? 0.1 : 0, 1);
  world.dispose();
});

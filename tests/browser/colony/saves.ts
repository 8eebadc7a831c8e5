/** Makes and reads the page's saves and replays in Node. */

import { createWorld } from 'precept-ecr';
import { openReplay } from 'precept-ecr/net';
import {
  Held,
  Job,
  Level,
  MAP,
  Miner,
  Route,
  Step,
  Team,
  Unit,
} from '../../../scenes/colony/data.ts';
import { populate } from '../../../scenes/colony/index.ts';
import { columnOf, rowOf } from '../../../scenes/colony/layout.ts';
import { DT } from '../../../scenes/scene.ts';
import { cellAt, centreOf } from '../../../web-demo/colony/cells.ts';
import { gameRules } from '../../../web-demo/colony/rules.ts';

const world = await createWorld({ rules: gameRules });

const empty = world.checkpoint();
populate(world, 80);
world.tick(DT);
/** The usual cave, with few enough units for three tabs on a busy machine. */
export const small = world.save();

world.restore(empty);
populate(world, 0);
for (const job of world.query(Job)) world.destroy(job);
const [amber, , rose] = world.query(Team).sortedBy(Team, 'index');
[rose, ...Array<number>(7).fill(amber)].forEach((team, number) => {
  const cell = cellAt(62, 68 - number);
  world.spawn(Miner({ unit: { team, number }, pos: centreOf(cell), step: { cell, speed: 6 } }));
});
world.tick(DT);
/** The usual cave with no jobs. Seven of amber's workers and one of rose's stand left of the depot. */
export const idle = world.save();

const placeOf = (cell: number) => ({ x: columnOf(cell), y: rowOf(cell) });

/** The units that are under the player's orders, and the tiles that are walls. */
export function read(save: Uint8Array) {
  world.load(save);
  const ordered = world.query(Held, Unit, Step, Route);
  const { team } = ordered.columns(Unit);
  const { cell } = ordered.columns(Step);
  const { goal, steps } = ordered.columns(Route);
  const tiles = world.getRange(Level, 'tiles');
  return {
    isWall: ({ x, y }: { x: number; y: number }) => tiles?.[y * MAP.SIDE + x] === MAP.WALL,
    units: steps.map((way, i) => ({
      team: world.get(team[i], Team)?.name,
      at: placeOf(cell[i]),
      goal: placeOf(goal[i]),
      way: way.map(placeOf),
    })),
  };
}

/** Plays replays up to the last tick that all have, and gives each one's hash and what was ordered. */
export function playTogether(files: readonly Uint8Array[]) {
  const tick = Math.min(...files.map((file) => openReplay(world, file).lastTick));
  return files.map((file) => {
    const replay = openReplay(world, file);
    replay.seek(tick);
    replay.close();
    const { team } = world.query(Held, Unit).columns(Unit);
    const ordered = new Set(Array.from(team, (id) => world.get(id, Team)?.name));
    return { tick: replay.tick, hash: world.hash(), ordered: [...ordered].sort() };
  });
}

/** npm run bench [-- --scene move --entities 100000 --rounds 15] */

import { cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { MODES } from './contest.ts';
import { type Lane, serveLane, startLane } from './lane.ts';
import { SCENES } from './scenes/index.ts';

const WARM_UP_ROUNDS = 3;
/** Fast precision rounds differently. After this many ticks it must still be close. */
const CHECKED_TICKS = 10;

function quantile(values: readonly number[], fraction: number): number {
  return [...values].sort((a, b) => a - b)[Math.round((values.length - 1) * fraction)];
}

/** The median of the ratios within each round, and their middle half. */
function ratio(slower: readonly number[], quicker: readonly number[]): string {
  const ratios = slower.map((time, round) => time / quicker[round]);
  const [low, median, high] = [0.25, 0.5, 0.75].map((at) => quantile(ratios, at).toFixed(2));
  return `${median}x (${low}-${high})`;
}

const isExact = (name: string) => MODES[name]?.precision !== 'fast';

function checkResult(name: string, got: ArrayLike<number>[], wanted: ArrayLike<number>[]): void {
  const exact = isExact(name);
  let wrong = 0;
  wanted.forEach((column, field) => {
    wrong += Math.max(got[field].length - column.length, 0);
    for (let i = 0; i < column.length; i++) {
      const value = got[field][i];
      if (!(exact ? Object.is(value, column[i]) : Math.abs(value - column[i]) < 0.01)) wrong++;
    }
  });
  // In fast precision a particle that lands within a rounding error of a wall may bounce a tick late.
  const allowed = exact ? 0 : wanted[0].length / 10_000;
  if (wrong > allowed) throw new Error(`${name} differs from the baseline in ${wrong} values`);
}

async function race(scene: string, entities: number, rounds: number): Promise<void> {
  const { contestants, workPerRound } = SCENES[scene];
  const names = Object.keys(contestants);
  const lanes: Lane[] = [];
  for (const name of names) lanes.push(await startLane({ scene, entities, name }));
  const check = async (among: (name: string) => boolean): Promise<void> => {
    const wanted = await lanes[0].result();
    for (const name of names.slice(1).filter(among)) {
      checkResult(name, await lanes[names.indexOf(name)].result(), wanted);
    }
  };

  for (const lane of lanes) await lane.time(CHECKED_TICKS);
  await check(() => true);

  const ticks = Math.ceil(workPerRound / entities);
  const times = names.map((): number[] => []);
  for (let round = 0; round < WARM_UP_ROUNDS + rounds; round++) {
    for (let turn = 0; turn < lanes.length; turn++) {
      const lane = (round + turn) % lanes.length;
      const median = quantile(await lanes[lane].time(ticks), 0.5);
      if (round >= WARM_UP_ROUNDS) times[lane].push(median);
    }
  }
  await check(isExact);
  for (const lane of lanes) lane.stop();

  console.log(`\n${scene}, ${entities.toLocaleString('en')} entities`);
  const rows = names.map((name, lane) => {
    const alone = names.indexOf(name.replace(/, \d+ threads$/, ''));
    const row = {
      'ns an entity': Number(((quantile(times[lane], 0.5) * 1e6) / entities).toFixed(3)),
      [`against ${names[0]}`]: ratio(times[0], times[lane]),
      ...(alone !== lane && { 'against 1 thread': ratio(times[alone], times[lane]) }),
    };
    return [name, row];
  });
  console.table(Object.fromEntries(rows));
}

function positive(option: string, text: string): number {
  const value = Number(text);
  if (Number.isInteger(value) && value > 0) return value;
  throw new Error(`--${option} takes a positive integer, not "${text}"`);
}

async function main(): Promise<void> {
  const { values } = parseArgs({
    options: {
      scene: { type: 'string', multiple: true, default: Object.keys(SCENES) },
      entities: { type: 'string', multiple: true },
      rounds: { type: 'string', default: '25' },
    },
  });
  const unknown = values.scene.find((scene) => !Object.hasOwn(SCENES, scene));
  if (unknown !== undefined) {
    throw new Error(
      `there is no scene "${unknown}"; choose from ${Object.keys(SCENES).join(', ')}`,
    );
  }
  const sizes = values.entities?.map((text) => positive('entities', text));
  const rounds = positive('rounds', values.rounds);
  console.log(`Node ${process.version}, ${cpus().length} cores of ${cpus()[0].model}`);
  console.log(`Ratios are medians of ${rounds} interleaved rounds, with their middle half.`);
  for (const scene of values.scene) {
    for (const entities of sizes ?? SCENES[scene].sizes) await race(scene, entities, rounds);
  }
}

await (process.send ? serveLane(process.send.bind(process)) : main());

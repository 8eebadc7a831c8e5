/** One scene at one size: sets the contestants up, checks them, and times them in turns. */

import { CHECKED_TICKS, checkResult } from './check.ts';
import type { Sandbox, Request, Turn } from './sandbox.ts';
import { roundsDifferently } from './contestant-names.ts';
import { SCENES } from './scenes/index.ts';
import { type Race, summarise } from './standings.ts';

/** What one race is: a scene, a size and the names of the contestants. */
export interface Lineup {
  readonly scene: string;
  readonly entities: number;
  readonly names: readonly string[];
}

export interface Pace {
  readonly rounds: number;
  readonly turnMilliseconds: number;
}

export const USUAL_PACE: Pace = { rounds: 15, turnMilliseconds: 10 };

export interface RaceOptions extends Pace {
  readonly openSandbox: () => Sandbox;
  /** How many sandboxes may be set up at once. */
  readonly cores: number;
  /** Told what happens next, and the share of the race that is done. */
  readonly onProgress?: (doing: string, done: number) => void;
}

const WARM_UP_ROUNDS = 3;
/** Turns by time are this much longer while the compilers of JS and WebAssembly settle. */
const WARM_UP_STRETCH = 3;
const MOST_TICKS_IN_STEP = 100;
/** Rules run as JS take only one round in this many, if a tick lasts as many turns. */
const SLOW = 5;

interface Runner {
  readonly name: string;
  readonly sandbox: Sandbox;
  readonly samples: number[][];
  bytes?: number;
  slow?: boolean;
}

async function ask({ name, sandbox }: Runner, request: Request) {
  const reply = await sandbox.ask(request);
  if (reply.error !== undefined) throw new Error(`${name} failed: ${reply.error}`);
  return reply;
}

async function check(runners: readonly Runner[]): Promise<void> {
  let wanted: ArrayLike<number>[] | undefined;
  for (const runner of runners) {
    const { result = [], bytes } = await ask(runner, 'result');
    runner.bytes = bytes;
    checkResult(runner.name, result, runners[0].name, (wanted ??= result));
  }
}

/** The turn that keeps a contestant in step. Rules run as JS are too slow for that. */
function turnInStep({ scene, entities }: Lineup, name: string, pace: Pace): Turn | undefined {
  const { workPerRound } = SCENES[scene];
  if (workPerRound === undefined || name === 'js') return undefined;
  const stretch = pace.turnMilliseconds / USUAL_PACE.turnMilliseconds;
  return { ticks: Math.ceil(Math.min(workPerRound / entities, MOST_TICKS_IN_STEP) * stretch) };
}

export async function race(lineup: Lineup, options: RaceOptions): Promise<Race> {
  const { scene, entities, names } = lineup;
  const opened: Runner[] = [];
  const satOut: Record<string, string> = {};
  const waiting = [...names];
  let steps = 0;
  const report = (doing: string) =>
    options.onProgress?.(doing, steps++ / (names.length + WARM_UP_ROUNDS + options.rounds));

  async function setUpWaiting(): Promise<void> {
    for (let name; (name = waiting.shift()) !== undefined;) {
      report('setting up');
      const runner: Runner = { name, sandbox: options.openSandbox(), samples: [] };
      opened.push(runner);
      const { sitsOut } = await ask(runner, { setUp: { scene, entities, name } });
      if (sitsOut !== undefined) {
        satOut[name] = sitsOut;
        continue;
      }
      const { samples = [] } = await ask(runner, { turn: { ticks: CHECKED_TICKS } });
      runner.slow = name === 'js' && Math.min(...samples) > SLOW * options.turnMilliseconds;
    }
  }

  try {
    await Promise.all(Array.from({ length: options.cores }, setUpWaiting));
    const runners = opened.filter(({ name }) => !(name in satOut));
    await check(runners);

    for (let round = -WARM_UP_ROUNDS; round < options.rounds; round++) {
      report(round < 0 ? 'warming up' : `round ${round + 1} of ${options.rounds}`);
      const milliseconds = options.turnMilliseconds * (round < 0 ? WARM_UP_STRETCH : 1);
      for (let place = 0; place < runners.length; place++) {
        const runner = runners[(WARM_UP_ROUNDS + round + place) % runners.length];
        if (runner.slow && round % SLOW !== 0) continue;
        const turn = turnInStep(lineup, runner.name, options) ?? { milliseconds };
        const { samples = [] } = await ask(runner, { turn });
        if (round >= 0) runner.samples.push(samples);
      }
    }

    await check(
      runners.filter(({ name }) => turnInStep(lineup, name, options) && !roundsDifferently(name)),
    );
    const standings = runners.map(({ name, samples, bytes }) => ({
      ...summarise(name, samples),
      bytes,
    }));
    return { scene, entities, standings, satOut };
  } finally {
    waiting.length = 0;
    for (const { sandbox } of opened) sandbox.stop();
  }
}

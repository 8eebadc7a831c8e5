/** One contestant in a process of its own, so that none disturbs another's JIT state or heap. */

import { fork } from 'node:child_process';
import { once } from 'node:events';
import { SCENES } from './scenes/index.ts';

export interface Entry {
  readonly scene: string;
  readonly entities: number;
  /** One of the scene's contestants. */
  readonly name: string;
}

type Request = { setUp: Entry } | { ticks: number } | 'result';

export interface Lane {
  /** Runs that many ticks, and gives each one's milliseconds. */
  time(ticks: number): Promise<number[]>;
  result(): Promise<ArrayLike<number>[]>;
  stop(): void;
}

export async function startLane(entry: Entry): Promise<Lane> {
  const child = fork(process.argv[1], [], { serialization: 'advanced' });
  child.on('exit', (code) => {
    if (code !== 0) throw new Error(`${entry.name} failed on ${entry.scene}`);
  });
  const ask = async <Reply>(request: Request): Promise<Reply> => {
    child.send(request);
    return (await once(child, 'message'))[0] as Reply;
  };
  await ask({ setUp: entry });
  return {
    time: (ticks) => ask({ ticks }),
    result: () => ask('result'),
    stop: () => child.disconnect(),
  };
}

/** The other end of `startLane`. */
export async function serveLane(reply: (message: unknown) => void): Promise<void> {
  const [{ setUp }] = (await once(process, 'message')) as [{ setUp: Entry }];
  const contestant = await SCENES[setUp.scene].contestants[setUp.name](setUp.entities);
  const timeTick = (): number => {
    contestant.prepare?.();
    const start = performance.now();
    contestant.tick();
    return performance.now() - start;
  };
  process.on('message', (request: Exclude<Request, { setUp: Entry }>) => {
    reply(
      request === 'result' ? contestant.result() : Array.from({ length: request.ticks }, timeTick),
    );
  });
  reply('ready');
}

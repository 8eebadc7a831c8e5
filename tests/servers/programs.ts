import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { vi } from 'vitest';
import { root } from '../../scripts/commands.js';
import { serverTools } from '../../scripts/toolchain.js';
import { freePort } from '../free-port.ts';

export const HOST = '127.0.0.1';

/** Waits for a check to pass or give something, for as long as a very busy machine may need. */
export const eventually = <T>(check: () => T) =>
  vi.waitFor(check, { timeout: 45_000, interval: 20 });

export class Program {
  output = '';
  readonly #process: ChildProcess;
  readonly #ended: Promise<unknown>;

  constructor(path: string, args: string[]) {
    // Nothing in the environment may send a server elsewhere.
    const child = spawn(path, args, { cwd: root, env: {} });
    for (const stream of [child.stdout, child.stderr]) {
      stream.on('data', (text) => (this.output += String(text)));
    }
    this.#process = child;
    this.#ended = once(child, 'exit');
  }

  /** Waits for it to print this, and gives the match. */
  prints(pattern: RegExp): Promise<string> {
    return eventually(() => {
      const match = pattern.exec(this.output);
      if (!match) throw new Error(`no ${String(pattern)} in the output:\n${this.output}`);
      return match[0];
    });
  }

  signal(signal: NodeJS.Signals): void {
    this.#process.kill(signal);
  }

  async kill(signal: NodeJS.Signals = 'SIGKILL'): Promise<void> {
    this.signal(signal);
    await this.#ended;
  }
}

/** The programs that some tests have started. */
export class Programs {
  readonly #started: Program[] = [];

  /** Runs a TypeScript file, which imports the package as it was last built. */
  async script(file: string, ...args: string[]): Promise<Program> {
    return this.#start((await serverTools()).node, ['--experimental-strip-types', file, ...args]);
  }

  /** Gives its URL. */
  async valkey(): Promise<string> {
    const port = await freePort();
    const args = ['--bind', HOST, '--port', port, '--save', ''];
    await this.#start((await serverTools()).valkey, args).prints(/Ready to accept/);
    return `redis://${HOST}:${port}`;
  }

  async killAll(): Promise<void> {
    await Promise.all(this.#started.splice(0).map((program) => program.kill()));
  }

  #start(path: string, args: string[]): Program {
    const program = new Program(path, args);
    this.#started.push(program);
    return program;
  }
}

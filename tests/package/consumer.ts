import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, mkdtempSync, readFileSync, realpathSync } from 'node:fs';
import { rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { transformSync } from 'esbuild';
import { onTestFinished } from 'vitest';
import { root } from '../../scripts/commands.js';
import { freshInstall, tarball } from './packed.ts';

/** The first example in the README, as it stands there. */
export function readmeExample(): string {
  const example = /^```[tj]s\n(.*?)^```/ms.exec(readFileSync(join(root, 'README.md'), 'utf8'));
  if (!example) throw new Error('README.md has no example');
  return example[1];
}

/** Vitest's mode is not the user's. */
const userEnv = (env: object) => ({ ...process.env, NODE_ENV: undefined, ...env });

/** A user's project outside the checkout, with the files of ./app. */
export class Consumer {
  readonly folder = realpathSync(mkdtempSync(join(tmpdir(), 'precept-consumer-')));

  constructor() {
    cpSync(join(root, 'tests/package/app'), this.folder, { recursive: true });
    this.write('package.json', '{ "private": true, "type": "module" }');
  }

  write(file: string, text: string): void {
    writeFileSync(join(this.folder, file), text);
  }

  /** Runs a program to its end, and gives what it printed. Rejects if it fails. */
  async run(program: string, args: string[], { cwd = this.folder, env = {}, timeout = 0 } = {}) {
    const options = { cwd, env: userEnv(env), timeout };
    return promisify(execFile)(program, args, options).catch((error) => {
      throw new Error(`${error.message}\n${error.stdout}`, { cause: error });
    });
  }

  /** Runs Node with no other program in reach. Rejects if it does not exit by itself. */
  node(...args: string[]) {
    return this.run(process.execPath, args, { env: { PATH: '' }, timeout: 90_000 });
  }

  /** Runs a script that serves on loopback until the test ends, and gives the URL that it prints. */
  start(args: string[], env = {}): Promise<string> {
    const options = { cwd: this.folder, env: userEnv({ NO_COLOR: '1', ...env }) };
    const server = spawn(process.execPath, args, options);
    const exit = once(server, 'exit');
    onTestFinished(async () => {
      server.kill();
      await exit;
    });
    return new Promise((resolve, reject) => {
      let printed = '';
      server.stderr.on('data', (text) => (printed += text));
      server.stdout.on('data', (text) => {
        const url = /http:\/\/127\.0\.0\.1:\d+(?=\D)/.exec((printed += text));
        if (url) resolve(`${url[0]}/`);
      });
      exit.then(() => reject(new Error(`The server ended:\n${printed}`)), reject);
    });
  }

  npmInstall(spec: string, env = {}) {
    return this.run('npm', ['install', '--prefer-offline', '--no-audit', spec], { env });
  }

  /** Adds a package. Where the tarball is to be the only one, an earlier install is copied. */
  async install(spec: string, env = {}): Promise<void> {
    const isAlone = spec === tarball && !existsSync(join(this.folder, 'package-lock.json'));
    if (!isAlone) return void (await this.npmInstall(spec, env));
    await this.run('cp', ['-R', `${freshInstall}/.`, this.folder]);
  }

  runReadmeExample() {
    this.write('readme.js', transformSync(readmeExample(), { loader: 'ts' }).code);
    return this.node('--import', 'precept-ecr/register', 'readme.js');
  }

  /** Runs the text of a module in Node, and parses the JSON that it prints. */
  async evaluate(code: string) {
    return JSON.parse((await this.node('--input-type=module', '--eval', code)).stdout);
  }

  /** Runs app/simulate.js in a script that leaves its world undisposed. */
  async simulate(threads: number): Promise<unknown> {
    const { stdout } = await this.node('main-node.js', String(threads));
    return JSON.parse(stdout);
  }

  remove(): void {
    rmSync(this.folder, { recursive: true, force: true });
  }
}

/** What app/simulate.js gives on that many threads. One hash holds for every tool and host. */
export const simulated = (threads: number) => ({ threads, wrecks: 6512, hash: '86c3be99db7ceaef' });

import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import manifest from '../../../package.json' with { type: 'json' };
import starter from '../../../starter/package.json' with { type: 'json' };
import { root } from '../../../scripts/commands.js';

const TARBALL = `${manifest.name}-${manifest.version}.tgz`;

/** Programs whose arguments are the reader's own. */
const STANDARD = ['cd', 'mkdir', 'cmake', 'emcmake'];

const REPOSITORY_PATH = /^(bench|core|docs|examples|js|scenes|scripts|tests|web-demo)\//;

const exists = (path: string) => existsSync(join(root, path));

const usage = String(spawnSync(process.execPath, ['scripts/run.js'], { cwd: root }).stderr);
const steps = /<(.*)>/.exec(usage)?.[1].split('|') ?? [];

function isKnownToNpm([command, ...args]: string[]): boolean {
  const names = args.filter((word) => !word.startsWith('-'));
  if (command === 'run')
    return Object.hasOwn({ ...manifest.scripts, ...starter.scripts }, names[0]);
  if (command !== 'install') return ['init', 'pack', 'pkg', 'start', 'test'].includes(command);
  return names.every((name) => name.endsWith(TARBALL) || exists(`node_modules/${name}`));
}

function isKnown([program, ...args]: string[]): boolean {
  if (program === 'npm') return isKnownToNpm(args);
  if (program === 'npx' && [manifest.name, `./${TARBALL}`].includes(args[0]))
    return args[1] === 'init';
  if (program === 'npx') return exists(`node_modules/.bin/${args[0]}`);
  if (program === 'node') return args[0] !== 'scripts/run.js' || steps.includes(args[1]);
  return STANDARD.includes(program);
}

/** Throws if a command names a program, a script, a step, a package or a file that is not there. */
export function checkCommands(code: string): void {
  const commands = code.replace(/#.*|\\\n/g, '').split(/\n|&&/);
  for (const command of commands.map((text) => text.trim()).filter(Boolean)) {
    const words = command.replace(/^(\w+=\S+\s+)*/, '').split(/\s+/);
    const missing = words.find((word) => REPOSITORY_PATH.test(word) && !exists(word));
    if (missing) throw new Error(`there is no ${missing}`);
    if (!isKnown(words)) throw new Error(`"${command}" is not a known command`);
  }
}

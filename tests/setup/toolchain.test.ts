import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { root } from '../../scripts/commands.js';

// Each test has a PATH of nothing but mock programs, and an empty cache.
let home: string;

beforeEach(() => {
  home = mkdtempSync(join(tmpdir(), 'precept-toolchain-'));
  writeFileSync(join(home, 'calls'), '');
  mock('bin/cmake');
  mock('bin/em-config', 'echo "$HOME/binaryen"');
  mock('binaryen/bin/wasm-opt', 'echo wasm-opt version 123');
});

afterEach(() => rmSync(home, { recursive: true }));

function mock(path: string, script = ''): void {
  mkdirSync(dirname(join(home, path)), { recursive: true });
  writeFileSync(join(home, path), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
}

const LOG_CALL = 'echo "${0##*/} $*" >> "$HOME/calls"';
const calls = () => readFileSync(join(home, 'calls'), 'utf8').split('\n').filter(Boolean);
const mockEmcc = (version: string) => mock('bin/emcc', `echo "emcc (Emscripten) ${version} (abc)"`);
const mockConda = (name: string) => mock(`bin/${name}`, `${LOG_CALL}; /bin/mkdir -p "$4"`);

function node(...args: string[]) {
  const env = { HOME: home, PATH: join(home, 'bin') };
  return spawnSync(process.execPath, args, { cwd: root, env, encoding: 'utf8' });
}

/** The folder that comes first on the PATH of a WebAssembly build, within `home`. */
function chosenFolder(): string {
  const { stdout, stderr, status } = node(
    '--input-type=module',
    '--eval',
    `import { wasmTools } from './scripts/toolchain.js'; console.log((await wasmTools()).PATH)`,
  );
  expect(status, stderr).toBe(0);
  return stdout.trim().split(delimiter)[0].slice(home.length);
}

test.each(['4.0.9', '4.0.10', '10.0.0'])('emcc %s on PATH is used as it is', (version) => {
  mockEmcc(version);
  mockConda('micromamba');
  expect(chosenFolder()).toBe('/bin');
  expect(calls()).toEqual([]);
});

test.each(['micromamba', 'mamba', 'conda'])('%s replaces an old emcc, once', (manager) => {
  mockEmcc('3.1.74');
  mockConda(manager);
  expect(chosenFolder()).toMatch(/^\/\.cache\/precept\/conda-\d+\/bin$/);
  chosenFolder();
  expect(calls()).toEqual([
    expect.stringMatching(`^${manager} create .*--override-channels -c conda-forge emscripten=`),
  ]);
});

test("conda replaces Emscripten's old Binaryen, which is otherwise refused", () => {
  const code = `import { wasmTools } from './scripts/toolchain.js'; console.log((await wasmTools()).EM_BINARYEN_ROOT)`;
  const find = () => node('--input-type=module', '--eval', code);
  mockEmcc('4.0.9');
  mock('binaryen/bin/wasm-opt', 'echo wasm-opt version 117');
  expect(find().stderr).toContain('Emscripten has Binaryen 117, and the build needs 121 or later');
  mockConda('micromamba');
  expect(find().stdout).toBe(`${join(home, '.cache/precept/binaryen-121')}\n`);
  expect(calls()).toEqual([expect.stringContaining('-c conda-forge binaryen=121')]);
});

test('an install that broke off is done again', () => {
  mock('bin/micromamba', `${LOG_CALL}; /bin/mkdir -p "$4"; exit 1`);
  expect(node('scripts/run.js', 'build').stderr).toContain('micromamba failed');
  mockConda('micromamba');
  chosenFolder();
  expect(calls()).toHaveLength(2);
});

test('emsdk, at its tag, is the last resort', () => {
  mock('emsdk', LOG_CALL);
  mock('bin/git', `${LOG_CALL}; /bin/mkdir "$5"; /bin/cp "$HOME/emsdk" "$5"`);
  expect(chosenFolder()).toBe('/.cache/precept/emsdk-4.0.9/upstream/emscripten');
  expect(calls()).toEqual([
    expect.stringMatching(/^git clone .*--branch=4\.0\.9 /),
    'emsdk install 4.0.9',
    'emsdk activate 4.0.9',
  ]);
});

test('when emsdk cannot be downloaded, the message gives the cause and the remedies', () => {
  mock('bin/git', 'echo "fatal: no network" >&2; exit 128');
  const { status, stderr } = node('scripts/run.js', 'build');
  expect(status).toBe(1);
  expect(stderr.slice(stderr.indexOf('fatal'))).toMatchInlineSnapshot(`
    "fatal: no network

    Could not install Emscripten with emsdk, which needs git, Python 3 and the network.
    git failed (128).
    Put emcc 4.0.9 or later on PATH, or install micromamba, mamba or conda, and try again.
    "
  `);
});

test('a missing tool that nothing can install is named', () => {
  mockEmcc('4.0.9');
  rmSync(join(home, 'bin/cmake'));
  const { status, stderr } = node('scripts/run.js', 'build');
  expect(status).toBe(1);
  expect(stderr).toContain('Not on PATH: cmake.');
});

test('the servers come from conda, or else from PATH, or are asked for', () => {
  const code = `import { serverTools } from './scripts/toolchain.js'; console.log(await serverTools())`;
  const find = () => node('--input-type=module', '--eval', code);
  mock('bin/redis-server');
  mock('bin/node', 'echo v20.19.0');
  expect(find().stderr).toContain('need Node 22 or later, and valkey-server or redis-server');
  mock('bin/node', 'echo v22.18.0');
  expect(find().stdout).toContain(join(home, 'bin/redis-server'));
  mockConda('micromamba');
  find();
  expect(calls()).toEqual([expect.stringContaining('-c conda-forge valkey-server nodejs=')]);
});

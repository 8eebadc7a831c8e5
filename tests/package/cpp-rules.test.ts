// Builds examples/cpp-rules in a project that has the package installed, and uses the core.
import { cpSync, readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { root } from '../../scripts/commands.js';
import { wasmTools } from '../../scripts/toolchain.js';
import { ISOLATED, serve, STRICT, useChromium } from './builds/pages.ts';
import { Consumer } from './consumer.ts';
import { tarball } from './packed.ts';

const app = new Consumer();
const { visit } = useChromium();

afterAll(() => app.remove());

beforeAll(async () => {
  await app.install(tarball);
  cpSync(join(root, 'examples/cpp-rules'), app.folder, { recursive: true });
  const env = await wasmTools();
  // With no optimisation and no debugging information, which is the quickest to build.
  const quick = ['-DCMAKE_BUILD_TYPE=Debug', '-DCMAKE_CXX_FLAGS_DEBUG='];
  await app.run('emcmake', ['cmake', '-B', 'build', ...quick], { env });
  await app.run('cmake', ['--build', 'build', '-j', String(availableParallelism())], { env });
});

/** What `body` returns or throws, in a script that has the example's core and data. */
async function outcomeOf(body: string): Promise<unknown> {
  const script = `
      import * as precept from 'precept-ecr';
      import { cppRules } from 'precept-ecr/cpp';
      import core from './build/fountain/index.js';
      import * as data from './data.js';
      const { component, createWorld, f32, f64 } = precept;
      const { Position, Velocity, Gravity } = data;
      const cppRule = cppRules(core, Object.values(data));
      const refusal = (call) => (async () => call())().then(() => 'none', (error) => error.message);
      console.log(JSON.stringify(await (async () => { ${body} })()));`;
  return app.evaluate(script);
}

test('the example gives one state on one thread and on two', async () => {
  const run = async (threads: string) => JSON.parse((await app.node('main.js', threads)).stdout);
  const one = await run('1');
  expect(one).toMatchObject({ threads: 1, swallowed: 21, splashes: 20_000 - 21 });
  expect(await run('2')).toEqual({ ...one, threads: 2 });
});

test("the example's core has two threads in a page, after Vite and after esbuild", async () => {
  const expected = JSON.parse((await app.node('main.js', '2')).stdout);
  const example = readFileSync(join(app.folder, 'main.js'), 'utf8');
  app.write(
    'main-web.js',
    `const process = { argv: [0, 0, 2] };
    const console = { log: (text) => document.body.appendChild(document.createElement('output')).append(text) };
    ${example}`,
  );

  await app.node(join(root, 'node_modules/vite/bin/vite.js'), 'build');
  const vite = await visit(await serve(join(app.folder, 'dist'), { ...ISOLATED, ...STRICT }));
  expect(vite).toMatchObject({ result: expected, errors: [] });

  const entry = join(app.folder, 'main-web.js');
  buildSync({
    entryPoints: [entry],
    outfile: entry,
    allowOverwrite: true,
    bundle: true,
    format: 'esm',
  });
  const esbuild = await visit(await serve(app.folder, ISOLATED));
  expect(esbuild).toMatchObject({ result: expected, errors: [] });
});

test('C++ rules are switched, explained and watched as other rules are', async () => {
  const outcome = await outcomeOf(`
      const plain = await createWorld();
      const world = await createWorld({ core, rules: [cppRule('physics')], run: 'js' });
      const drop = world.spawn(Position({ y: 100 }), Velocity);
      const feed = world.watch([Velocity]);
      feed.take();
      world.tick(1);
      const changed = [...feed.take().of(Velocity).changed.fields.y];
      world.enable(cppRule('fall'), false);
      world.tick(1);
      world.run(cppRule('fall'));
      world.enable(cppRule('fall'), true);
      world.set(Gravity, { strength: 0 });
      world.set(drop, Position, { y: -1 });
      world.tick(1);
      const { name, sets, access, vectorised } = world.explain().rules[0];
      const speed = world.get(drop, Velocity).y;
      return { changed, speed, name, sets, access, vectorised, apart: !plain.alive(drop) };`);
  expect(outcome).toEqual({
    changed: [-10],
    speed: -20,
    name: 'fall',
    sets: ['physics'],
    access: { 0: 'write(Velocity)', 1: 'read(Gravity)', 2: 'read(Time)' },
    vectorised: true,
    apart: true,
  });
});

test('a wrong name, definition or core is refused', async () => {
  const messages = await outcomeOf(`
      const fallWith = (fields) => () => cppRules(core, [component('Velocity', fields), Gravity])('fall');
      return Promise.all([
        () => cppRule('fly'),
        () => cppRules(core, [Velocity])('physics'),
        fallWith({ x: f32, y: f64 }),
        fallWith({ x: f32, y: f32, z: f32 }),
        () => cppRules({ ...core, version: '0.0.1' }, []),
        () => createWorld({ rules: [cppRule('physics')] }),
        () => createWorld({ core: './build/fountain/index.js' }),
        () => cppRule('fall').body({}),
      ].map(refusal));`);
  const velocity = "the struct is component('Velocity', { x: f32, y: f32 })";
  expect(messages).toEqual([
    'the core has no rule or workload "fly"; it has "fall", "bounce", "physics", "drains"',
    'rule "physics" uses "Gravity", but cppRules() was not given it; ' +
      "the struct is resource('Gravity', { strength: f32 })",
    `rule "fall" uses "Velocity", but its field 1 is y: f32 in C++ and y: f64 here; ${velocity}`,
    `rule "fall" uses "Velocity", but its field 2 is missing in C++ and z: f32 here; ${velocity}`,
    expect.stringMatching(/^this core was built with precept-ecr 0\.0\.1, .* build it again$/),
    'rule "physics" is C++, so createWorld() needs its `core`',
    expect.stringContaining('takes what precept_add_core built as `core`'),
    'rule "fall" is C++, so only a world can call it',
  ]);
});

test('the example, which the manual quotes, type-checks strictly', async () => {
  const tsc = join(root, 'node_modules/typescript/bin/tsc');
  const checks = ['--ignoreConfig', '--noEmit', '--strict', '--checkJs', '--skipLibCheck'];
  const types = ['--types', 'node', '--typeRoots', join(root, 'node_modules/@types')];
  const { stdout } = await app.node(tsc, ...checks, ...types, '--module', 'nodenext', 'main.js');
  expect(stdout).toBe('');
});

test("the core's declarations have the names of its rules", () => {
  const declarations = readFileSync(join(app.folder, 'build/fountain/index.d.ts'), 'utf8');
  expect(declarations).toContain('CppCore<"fall" | "bounce" | "physics" | "drains">');
});

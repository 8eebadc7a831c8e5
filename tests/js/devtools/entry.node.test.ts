import { build } from 'esbuild';
import { read, rule } from 'precept-ecr';
import { expect, test } from 'vitest';
import { Position, refusal, testWorld, untyped } from '../world/fixtures.ts';

/** The files that a bundle of an entry point is made from, apart from the cores. */
async function sourcesOf(entry: string): Promise<string> {
  const { metafile } = await build({
    entryPoints: [entry],
    bundle: true,
    format: 'esm',
    external: ['*/generated/core-plain.js', '*/generated/core-threaded.js'],
    metafile: true,
    write: false,
  });
  return Object.keys(metafile.inputs).join('\n');
}

test('the main entry point leads to neither the inspector nor its view library', async () => {
  expect(await sourcesOf('js/devtools/index.ts')).toMatch(/preact[^]*js\/devtools/);
  const main = await sourcesOf('js/index.ts');
  expect(main).toContain('js/world/facade.ts');
  expect(main).not.toMatch(/devtools|preact/);
});

test('importing it in Node does nothing, and calling it says what to do', async () => {
  const globals = Reflect.ownKeys(globalThis);
  const { inspect, ...rest } = await import('precept-ecr/devtools');
  expect(Reflect.ownKeys(globalThis)).toEqual(globals);
  expect(rest).toEqual({});
  const world = await testWorld();
  expect(refusal(() => inspect(world)).message).toMatch(/^inspect\(\) needs a page; .*explain/);
});

test('what is neither a world nor an explanation is refused, with the place named', async () => {
  const { inspect } = await import('precept-ecr/devtools');
  const look = rule('look', { query: { pos: read(Position) }, body: () => undefined });
  const world = await testWorld({ rules: [look] });
  const [explained] = world.explain().rules;
  const problem = (source: unknown) => refusal(() => inspect(untyped(source))).message;
  expect(problem(Promise.resolve(world))).toMatch(/takes a world .* but got a Promise$/);
  expect(problem(null)).toMatch(/but got null$/);
  expect(problem({})).toContain('rules should be an array, but is missing.');
  expect(problem(world.stats())).toContain('rules[0].sets should be an array, but is missing.');
  expect(problem({ rules: [explained, { ...explained, stage: '1' }] })).toContain(
    'rules[1].stage should be a number, but is "1".',
  );
});

test('a wrong option is refused', async () => {
  const { inspect } = await import('precept-ecr/devtools');
  const problem = (options: unknown) =>
    refusal(() => inspect(undefined, undefined, untyped(options))).message;
  expect(problem({ canPause: false })).toContain('no option "canPause"');
  expect(problem({ cannotPause: true })).toContain('a reason in words');
  expect(problem('A server runs it.')).toContain('options third');
});

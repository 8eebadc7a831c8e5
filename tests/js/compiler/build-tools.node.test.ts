import { createRequire } from 'node:module';
import { transformSync, type TransformOptions } from 'esbuild';
import fc from 'fast-check';
import { createWorld } from 'precept-ecr';
import { minify_sync } from 'terser';
import { describe, expect, test } from 'vitest';
import { expectSameAsJs } from './compare.ts';
import { AREAS } from './language/index.ts';
import { modelPrograms } from './model-programs.ts';
import { FLAVOURS, programs } from './programs.ts';
import { searchOf, TIMEOUT } from './search.ts';
import { programsOf, ruleOf, runSource, sourceOf, type Program } from './scene.ts';

const { createInstrumenter } = createRequire(import.meta.url)('istanbul-lib-instrument') as {
  createInstrumenter(options: object): { instrumentSync(code: string, file: string): string };
};

type Tool = (script: string) => string;

const esbuild =
  (options: TransformOptions): Tool =>
  (script) =>
    transformSync(script, { format: 'iife', ...options }).code;
const terser: Tool = (script) =>
  minify_sync(script, { module: true, ecma: 2020, compress: { passes: 2 } }).code ?? '';
const istanbul: Tool = (script) =>
  createInstrumenter({ coverageVariable: '__ruleCoverage__' }).instrumentSync(script, 'rule.js');

const TOOLS: Record<string, Tool> = {
  esbuild: esbuild({ minify: true }),
  'esbuild for ES2018': esbuild({ minify: true, target: 'es2018' }),
  'esbuild with keepNames': esbuild({ keepNames: true }),
  'esbuild minifying with keepNames': esbuild({ minify: true, keepNames: true }),
  terser,
  'terser after keepNames': (script) => terser(esbuild({ keepNames: true })(script)),
  Istanbul: istanbul,
  'terser after Istanbul': (script) => terser(istanbul(script)),
};

function builtRule(program: Program, tool: Tool) {
  const script = tool(`exported.value = ${sourceOf(program)};`);
  return ruleOf(program, runSource(`const exported = {}; { ${script}\n} return exported.value;`));
}

const expectUnchangedBy = (tool: Tool, program: Program) =>
  expectSameAsJs(builtRule(program, tool), {
    scene: program.scene,
    reference: ruleOf(program),
    watched: false,
  });

async function expectAreaUnchangedBy(tool: Tool, area: keyof typeof AREAS) {
  for (const [name, program] of programsOf(AREAS[area])) {
    await expect(expectUnchangedBy(tool, program), name).resolves.toBeUndefined();
  }
}

describe.each(Object.entries(TOOLS))('%s', (_, tool) => {
  test.each(['branches', 'loops', 'functions', 'objects', 'commands'] as const)(
    'leaves the results of %s as they were',
    (area) => expectAreaUnchangedBy(tool, area),
  );

  test.each([
    ['one entity', programs(FLAVOURS.integer, false), 0.08],
    ['the whole model', modelPrograms, 0.03],
  ])(
    'leaves the results of random rules about %s as they were',
    (_, random, share) =>
      fc.assert(
        fc.asyncProperty(random, (it) => expectUnchangedBy(tool, it)),
        searchOf(share),
      ),
    TIMEOUT,
  );
});

test.each([
  ['lists', 'esbuild'],
  ['lists', 'terser after Istanbul'],
  ['strings', 'terser'],
  ['arrayFields', 'terser'],
  ['relations', 'esbuild'],
] as const)('the results of %s survive %s', (area, tool) =>
  expectAreaUnchangedBy(TOOLS[tool], area),
);

test('typeof survives being minified to a comparison of strings', () =>
  expectUnchangedBy(TOOLS.esbuild, { body: `return { a: { on: typeof opt !== 'undefined' } };` }));

test.each([false, true])(
  'lowered spread is refused with the setting (minify: %s)',
  async (minify) => {
    const program = { body: 'return { a: { ...a, x: 1 } };' };
    const rules = [builtRule(program, esbuild({ minify, target: 'es2017' }))];
    await expect(createWorld({ rules })).rejects.toThrow(/target to ES2018 or later/);
  },
);

test('the keepNames helper may be inlined', () => {
  const body = `const f = Object.defineProperty((v) => v + 1, 'name', { value: 'f' });
    return { a: { x: f(b.x) } };`;
  return expectSameAsJs(ruleOf({ body }));
});

test('a function from outside is not mistaken for the keepNames helper', async () => {
  const rules = [
    ruleOf({ body: `const f = throttle(() => 1, 'fast'); return { a: { x: f() } };` }),
  ];
  await expect(createWorld({ rules })).rejects.toThrow('uses `throttle`, which is outside');
});

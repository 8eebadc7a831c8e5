/** The compiler's own test rules, built for production, against their sources run as JavaScript. */
import fc from 'fast-check';
import { createWorld } from 'precept-ecr';
import { describe, expect, test } from 'vitest';
import { expectSameAsJs } from '../../js/compiler/compare.ts';
import { AREAS } from '../../js/compiler/language/index.ts';
import { modelPrograms } from '../../js/compiler/model-programs.ts';
import { FLAVOURS, programs } from '../../js/compiler/programs.ts';
import { CONSTANTS, programsOf, ruleOf, sourceOf, type Program } from '../../js/compiler/scene.ts';
import { scratchPrograms } from '../../js/compiler/scratch-programs.ts';
import { searchOf } from '../../js/compiler/search.ts';
import { STATEMENTS } from '../any-code/grammar.ts';
import { bodyAround, ruleAround, ruleWith, tryRule } from '../any-code/trial.ts';
import { full } from '../packed.ts';
import { assignsToConstant, byEsbuild, hidesNamingHelper, importBuilt } from './tools.ts';
import { NAMING_REFUSAL, saved, TOOLS, type Tool } from './tools.ts';

type Named = readonly [name: string, program: Program];

/** Builds the programs as one module, which shares its constants and helpers among them. */
async function builtRules(tool: Tool, all: readonly Program[]) {
  const entry = saved(`${CONSTANTS} export const rules = [${all.map(sourceOf).join(',\n')}];`);
  const { rules } = await importBuilt<{ rules: unknown[] }>(tool, entry);
  return all.map((program, at) => ruleOf(program, rules[at]));
}

const isExcused = (tool: string, outcome: unknown) =>
  hidesNamingHelper(tool) && String(outcome).includes(NAMING_REFUSAL);

async function expectUnchangedBy(tool: string, cases: readonly Named[], fast = false) {
  const rules = await builtRules(
    TOOLS[tool],
    cases.map(([, program]) => program),
  );
  for (const [at, [name, program]] of cases.entries()) {
    const setting = { scene: program.scene, reference: ruleOf(program), watched: false, fast };
    const failure = await expectSameAsJs(rules[at], setting).catch(String);
    if (isExcused(tool, failure)) continue;
    expect.soft(failure, `${name}\n${sourceOf(program)}`).toBeUndefined();
  }
}

const WRITTEN = Object.values(AREAS).flatMap(programsOf);
/** What some tool rewrites into code that nobody would write. */
const REWRITTEN = programsOf({
  'a long array of strings': `const names = [${Array.from({ length: 50 }, (_, n) => `'n${n}'`)}];
    names.push('run'); return { a: { on: names[b.u8] === 'n3', u8: names.indexOf(a.mood) } };`,
  'the constants of Number': `const of = { [Number.MAX_SAFE_INTEGER]: 1, [Number.EPSILON]: 2 };
    return { a: { x: Number.MIN_SAFE_INTEGER + of[9007199254740991], y: Number.EPSILON * b.y } };`,
  'whole powers': `const l = []; for (let i = 0; i < Math.pow(2, 2); i++) l.push(i * 10 ** 3);
    return { a: { x: l[b.n] ?? (-3) ** 3, y: Math.pow(b.y, 2) } };`,
  'short arrays of holes': `const l = new Array(4), full = Array(2).fill(b.x); l[b.n & 3] = 1;
    return { a: { x: l[2] ?? l.length, y: full.map((it, i) => it + i)[1] } };`,
  'optional calls': `const o = b.on ? shapes : { other: 1 }, l = b.n ? [b.x] : null;
    return { a: { x: o.area?.(b) ?? 1, y: l?.at?.(0) ?? 2 } };`,
});
const RANDOM = fc.oneof(
  modelPrograms,
  scratchPrograms,
  ...Object.values(FLAVOURS).map((flavour) => programs(flavour, false)),
  programs(FLAVOURS.mixed, true),
);

describe.each(Object.keys(TOOLS))('%s', (name) => {
  // Each tool has random rules of its own, and in a quick run only a share of the written ones.
  const [tools, turn] = [Object.keys(TOOLS).length, Object.keys(TOOLS).indexOf(name)];

  test('leaves the results of each part of the language as they were', () =>
    expectUnchangedBy(name, [
      ...REWRITTEN,
      ...WRITTEN.filter((_, at) => full || at % tools === turn),
    ]));

  test.each(['exact', 'fast'])(
    'leaves the %s results of random rules as they were',
    (precision) => {
      const { seed, numRuns } = searchOf(full ? 0.5 : 0.04);
      const random = fc.sample(RANDOM, { seed: seed * tools + turn, numRuns });
      return expectUnchangedBy(
        name,
        random.map((program, at) => [`rule ${at}`, program]),
        precision === 'fast',
      );
    },
  );

  // A tool inlines the keepNames helper where that is called only once.
  test.each([
    'const f = (x) => x * it.x; const v = f(it.n) + f(2);',
    'function f(x) { return x > 0 ? f(x - 1) + it.n : 0; } const v = f(3);',
    'let v = 0; for (let i = 0; i < it.n; i++) { const f = () => i; v += [1, 2].map(f)[1]; }',
  ])(
    'compiles a rule with one named function, unless that may be an outer call: %s',
    async (code) => {
      const entry = saved(
        `export default [({ it }) => { ${code} return { seen: { numbers: { 0: v } } }; }];`,
      );
      const built = await importBuilt<{ default: unknown[] }>(TOOLS[name], entry);
      const outcome = await tryRule(ruleWith(built.default[0]));
      if (hidesNamingHelper(name) && !code.startsWith('function')) {
        expect(String(outcome)).toContain(NAMING_REFUSAL);
      } else {
        expect(outcome).toBeGreaterThan(0);
      }
    },
  );

  test('never has an outer function taken for the keepNames helper', async () => {
    const entry = saved(`export const twice = (f, label) => () => f() * label.length;
      export default [({ it }) => {
        const f = twice(() => it.n, 'ff');
        return { seen: { numbers: { 0: f() } } };
      }];`);
    const built = await importBuilt<{ default: unknown[] }>(TOOLS[name], entry);
    // This compares the results, unless the rule is refused.
    const outcome = await tryRule(ruleWith(built.default[0]));
    expect(String(outcome)).toMatch(/^[1-9]\d*$|outside its body/);
  });

  test('leaves code from the whole grammar able to compile', async () => {
    const { seed, numRuns } = searchOf(full ? 1 : 0.1);
    const bodies = [];
    for (const it of fc.sample(STATEMENTS, { seed: seed * tools + turn, numRuns })) {
      const body = bodyAround(it);
      if (Number(await tryRule(ruleAround(it))) > 0 && !assignsToConstant(body)) bodies.push(body);
    }
    expect(bodies).not.toEqual([]);
    const entry = saved(`export default [${bodies.join()}];`);
    const built = await importBuilt<{ default: unknown[] }>(TOOLS[name], entry);
    for (const body of built.default) {
      const outcome = await tryRule(ruleWith(body));
      if (isExcused(name, outcome)) continue;
      // A tool may drop a read that would throw before its `let`, and so expose a wrong field.
      expect(String(outcome), String(body)).toMatch(/^\d+$|which \w+ does not have/);
    }
  });
});

test.each([false, true])(
  'without the plugin, lowered spread is refused with that remedy (minify: %s)',
  async (minify) => {
    const tool = byEsbuild({ minify, target: 'es2017' });
    const rules = await builtRules(tool, [{ body: 'return { a: { ...a, x: 1 } };' }]);
    await expect(createWorld({ rules })).rejects.toThrow(/stand-in for spread[^]*with the plugin/);
  },
);

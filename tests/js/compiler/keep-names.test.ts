import { Random, read, rule, write } from 'precept-ecr';
import { expect, test } from 'vitest';
import { Health, testWorld, untyped } from '../world/fixtures.ts';
import { runSource } from './scene.ts';

/** The health of 3 after a compiled rule has run the statements, and stored `v`. */
async function resultOf(statements: string) {
  const body = runSource(`return ({ hp, random }) => {
    let v = hp.value;
    ${statements}
    return { hp: { value: v } };
  }`);
  const query = { hp: write(Health), random: read(Random) };
  const world = await testWorld({ rules: [rule('named', untyped({ query, body }))] });
  const id = world.spawn(Health({ value: 3 }));
  world.tick(1);
  return world.get(id, Health)?.value;
}

test.each([
  `const f = __name(() => v * 2, 'f'); v = f();`,
  `function f() { v *= 2; } __name2(f, 'f'); f();`,
  `v = Object.defineProperty(() => v * 2, 'name', { value: 'f', configurable: !0 })();`,
  `function f(v) { let w = v; w += hp.value; return w; } n(f, 'f'); v = f(v);`,
  `function f(x) { return x ? f(x - 1) + g() : 0; } function g() { return v; }
   n(f, 'f'), n(g, 'g'), v = f(2);`,
  `function f() { return 6; } d(f, 'name', { value: 'f', configurable: !0 }); v = f();`,
])('a call that cannot change the result is passed over: %s', async (statements) => {
  expect(await resultOf(statements)).toBe(6);
});

test.each([
  `v = n(() => v, 'label')();`,
  `const f = n(() => v, 'f'); v = f();`,
  `const f = twice(() => v, 'f'); v = f();`,
  `const f = _named(() => v, 'f'); v = f();`,
  `const f = lib.n(() => v, 'f'); v = f();`,
  `v = { f: n(() => v, 'f') }.f();`,
  `v = (0, n(() => v, 'f'))();`,
  `v = d(() => v, 'name', { value: 'f' })();`,
  `n(() => { v++; }, 'f');`,
  `function f() { [v] = [1]; } n(f, 'f');`,
  `function f() { { let v; } v = 1; } n(f, 'f');`,
  `function f() { for (v of [1]); } n(f, 'f');`,
  `function g() { v = 1; } function f() { g(); } n(f, 'f');`,
  `const out = { v }; n(() => out, 'f'); v = out.v;`,
  `const t = new Int32Array(1); n(() => { t[0] = 1; }, 'f'); v = t[0];`,
  `const l = Array(1).fill(0); n(() => { l[0] = 1; }, 'f'); v = l[0];`,
  `const o = { x: 0 }; v in o; n(() => { o.x = 1; }, 'f'); v = o.x;`,
  `n(() => random.next(), 'f'); v = random.next();`,
])('a call that might is refused: %s', async (statements) => {
  await expect(resultOf(statements)).rejects.toThrow(/uses `[\w.]+`, which is outside its body/);
});

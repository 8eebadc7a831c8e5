/** Corners of JavaScript, chosen one by one. `ruleAround` declares the names that they use. */
import { createWorld } from 'precept-ecr';
import { expect, test } from 'vitest';
import { ruleAround, ruleWith, tryRule } from './trial.ts';

test.each(
  Object.entries({
    'a shadowed Math': 'const Math = { abs: (x) => x + 5 }; u = Math.abs(v);',
    'a shadowed undefined and NaN':
      'const undefined = 3, NaN = 4; [u = NaN] = [undefined]; w = NaN;',
    'a shadowed Object.defineProperty': `const Object = { defineProperty: () => () => 2 };
      u = Object.defineProperty(() => 1, 'name', { value: 'f' })();`,
    'the keepNames helper, inlined': `u = Object.defineProperty((x) => x + 1, 'name', { value: 'f' })(v);`,
    'a variable before its declaration, on some paths': 'if (it.on) u = late;',
    'a variable of another case': 'switch (it.n) { case 0: let x = 1; case 1: u = x; }',
    'a parameter before its turn': 'u = ((x = y, y = 1) => x)(opt?.x);',
    'a function in a block': '{ u = f(1); function f() { return 9; } } w = f(1);',
    'labels on labels':
      'a: b: for (u of table) { c: { if (it.on) continue a; if (it.n) break c; break b; } v++; }',
    'a method in parentheses': 'u = (list?.concat)(it.x)[2]; w = (table.at)(1);',
    'what a callback has as this': '[7, 8].forEach(list.push, list);',
    call: 'list.push.call(list, f.call(null, v), tools.first.call(0, 3), Math.max.call(0, v, 1));',
    'growing an array that has run out': '[, , u = list.push(5, 6), w] = list;',
    'the same in memory': 'list.length = it.n; [, u = list.push(5, 6, 7), w, ...list] = list;',
    'a cycle in uses': 'u = odd.cycle.x[0].x.y; w = odd.cycle.x === odd.cycle;',
    'a cycle of its own': 'o.x = o; list.push(list); u = o.x.x === o; w = list[2][2][0];',
    'a proxy that passes everything on': 'u = odd.proxy[it.n]; for (w of odd.proxy) v += w;',
    'an element that is not enumerable': 'u = odd.hidden[it.n];',
    'an object that inherits nothing': 'u = odd.bare[it.n]; w = odd.bare.toString;',
    'an own __proto__': 'o = { ...odd.parsed };',
    'the elements of a subclass of Array': 'u = odd.subclass[it.n];',
    'what cannot compile, where nothing leads':
      'if (!table) { try { new this(arguments); } finally {} }',
  }),
)('%s does what JavaScript does', async (_, statements) => {
  expect(await tryRule(ruleAround(statements))).toBeGreaterThan(0);
});

test.each([
  ['arguments', 'u = (function () { return arguments[0]; })(1);', '`arguments`'],
  ['this in a method', 'u = { x: 1, get() { return this.x; } }.get();', '`this`'],
  ['new.target', '(function () { new.target; })();', '`new.target`'],
  ['a generator', '[u] = (function* () { yield 1; })();', 'generator'],
  ['a tagged template', 'f`x`;', 'does not compile'],
  ['a bigint', 'u = 1n;', 'bigint'],
  ['eval', `eval('u = 1');`, '`eval`'],
  ['a bound helper', 'odd.bound();', 'source cannot be read'],
  ['a native helper', `Number.parseFloat('1');`, 'built-in function `parseFloat`'],
  ['valueOf', 'u = odd.valued + 1;', 'as a number'],
  ['an inherited getter', 'u = odd.instance.y;', 'inherited member `y`'],
  ['an inherited element', 'u = odd.heir[it.n];', 'inherited member'],
  ['a proxy that makes up members', 'u = odd.lazy.x;', 'inherited member `x`'],
  ['a proxy that makes up elements', 'u = odd.lazy[it.n];', 'inherited member'],
  ['an array with its own iterator', '[u] = odd.backwards;', 'iterator of its own'],
  [
    'a method of a subclass of Array',
    'u = odd.subclass.slice().at(0);',
    'inherited member `slice`',
  ],
  ['an array that concat keeps whole', 'list = list.concat(odd.whole);', 'how to spread it'],
  ['an object that concat spreads', 'list = list.concat(odd.spreadable);', 'how to spread it'],
  ['concat on nothing', '(0, list.concat)(1);', 'takes elements from undefined'],
  [
    'a plain sort of a typed array',
    'list.sort.call(new Uint8Array([10, 9]));',
    'one kind of array',
  ],
  ['a typed method on a plain array', 't.reverse.call(list);', 'one kind of array'],
  ['a look-alike of the keepNames helper', `f = throttle(() => 1, 'fast');`, 'uses `throttle`'],
  [
    'naming a function with a side effect',
    `Object.defineProperty(f, 'name', { value: v++ });`,
    'built-in function `defineProperty`',
  ],
])('%s is refused', async (_, statements, message) => {
  expect(String(await tryRule(ruleAround(statements)))).toContain(message);
});

test.each([
  ['async', async () => {}, 'async'],
  ['a generator', function* () {}, 'generator'],
  ['a class', class {}, 'source cannot be read'],
  ['native', Date.now, 'built-in function `now`'],
  ['a proxy', new Proxy(() => {}, {}), 'source cannot be read'],
])('a body that is %s is refused', async (_, body, message) => {
  expect(String(await tryRule(ruleWith(body)))).toContain(message);
});

test('what a proxy throws is the cause of a RuleError', async () => {
  const cause = new TypeError('no keys');
  const touchy = new Proxy(
    {},
    {
      ownKeys() {
        throw cause;
      },
    },
  );
  const rules = [ruleAround('o = { ...touchy };', { touchy })];
  await expect(createWorld({ rules })).rejects.toMatchObject({ name: 'RuleError', cause });
});

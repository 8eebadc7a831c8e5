import type { Cases } from '../scene.ts';

const binary = ['+', '-', '*', '/', '%', '&', '|', '^', '<<', '>>', '>>>'].map((op) => [
  `${op} and ${op}=`,
  `let v = b.i32; v ${op}= b.u8;
   return { a: { x: b.x ${op} b.y, p: b.p ${op} b.q, y: v, u32: b.u32 ${op} b.i8 } };`,
]);

const comparisons = ['<', '<=', '>', '>=', '==', '!=', '===', '!=='].map((op) => [
  `${op} on numbers, strings and mixed types`,
  `return { a: { on: b.x ${op} b.y, u8: +(a.mood ${op} b.gait), i8: +(b.on ${op} b.n),
     i16: +(MIXED[b.n] ${op} 1), u16: +(opt?.x ${op} null), i32: +('2' ${op} b.n) } };`,
]);

export const operators: Cases = {
  ...Object.fromEntries([...binary, ...comparisons]),
  'unary operators': `return { a: { x: -b.x, y: +b.on, i32: ~b.y, on: !b.p, p: -b.u8, q: void b.x } };`,
  'increments and decrements': `let v = b.x; const o = { n: b.n }; const list = [1, 2];
    return { a: { x: v++ + ++v, y: o.n-- * --o.n, p: v, q: list[b.n & 1]++ + list[0] } };`,
  'logical operators give an operand': `return { a: { x: b.x || b.y, y: b.x && b.y, p: opt?.p ?? b.p,
    on: !!(b.on && b.p), q: +((b.on || b.n) && b.q) } };`,
  'logical assignment': `let u = opt?.x, v = b.x, w = b.y, calls = 0;
    u ??= ++calls; v ||= ++calls; w &&= ++calls;
    return { a: { x: u, y: v, p: w, u8: calls } };`,
  'operands are evaluated from left to right': `let v = b.n; const list = [0, 0, 0]; let at = 0;
    list[at++] = at; v += (v = 10);
    return { a: { x: v, y: (v = 1, v + (v = 2) * v), p: list[0] - list[1] } };`,
  'conversions to numbers': `return { a: { x: undefined + b.x, y: null + b.y, p: b.on + a.on,
    q: Number(opt?.p), u8: Number(b.on) + Number(), i8: '3' * b.n, on: Boolean(MIXED[b.n]) } };`,
  typeof: `const v = b.n > 3 ? opt : b.n > 2 ? clamp : b.n > 1 ? () => 1 : MIXED[b.u8 & 7];
    const codes = { number: 1, string: 2, boolean: 3, undefined: 4, object: 5, function: 6 };
    return { a: { u8: codes[typeof v], on: typeof opt !== 'undefined' } };`,
  'strings from finite sets': `const name = \`\${a.mood}-\${b.on}\` + 1;
    return { a: { on: name === 'run-true1', u8: name.length, mood: b.on ? 'hi' + 'de' : a.mood } };`,
  'one enum stored in another': `return { a: { mood: b.gait === 'run' || b.gait === 'idle' ? b.gait : undefined } };`,
  'constants fold in double precision': `return { a: { x: 0.1 + 0.2, y: 1 / -0, p: (2147483647 + 1) | 0, q: -0 * 1 } };`,
  'no algebra on floats': `return { a: { x: b.x + 0, y: b.y * 0, p: b.p - b.p, q: b.q / b.q, on: b.x === b.x } };`,
};

import type { Cases } from '../scene.ts';

const unary = ['abs', 'sign', 'floor', 'ceil', 'round', 'trunc', 'sqrt', 'fround', 'clz32'].map(
  (name) => [
    `Math.${name}`,
    `return { a: { x: Math.${name}(b.x), p: Math.${name}(b.p), y: Math.${name}(b.i32), q: Math.${name}() } };`,
  ],
);

export const maths: Cases = {
  ...Object.fromEntries(unary),
  'Math.imul': `return { a: { x: Math.imul(b.x, b.y), y: Math.imul(b.u32, b.i32) } };`,
  'min and max of any number of values': `return { a: { x: Math.min(b.x, b.y, b.p), y: Math.max(b.x, ...SHORT),
    p: Math.min(), q: Math.max(b.on) } };`,
  'Math.hypot': `return { a: { x: Math.hypot(b.x, b.y), y: Math.hypot(b.x, b.y, b.p), p: Math.hypot(b.q) + Math.hypot() },
    opt: { x: Math.hypot(b.x, b.y, b.p, b.q, b.i8) } };`,
  'Math by other names': `const { floor, PI } = Math;
    return { a: { x: floor(b.x * PI), y: M.ceil(b.y) + M.SQRT2, p: root(b.p), q: Math[b.on ? 'abs' : 'sign'](b.q) } };`,
  'constants of Number': `return { a: { x: b.x * Number.EPSILON, y: Number.MAX_SAFE_INTEGER - b.n,
    p: b.on ? NaN : -Infinity, q: Number.MIN_VALUE } };`,
  'tests of numbers': `const v = b.on ? b.x : MIXED[b.n];
    return { a: { u8: +Number.isNaN(v), i8: +Number.isFinite(v), i16: +Number.isInteger(v),
      u16: +Number.isSafeInteger(v), i32: +isNaN(v), u32: +isFinite(v) } };`,
};

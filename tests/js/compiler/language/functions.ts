import type { Cases } from '../scene.ts';

export const functions: Cases = {
  'helpers from uses': `return { a: { x: clamp(b.x), y: clamp(b.y, undefined, b.n), p: shapes.area(b) } };`,
  'helpers handed other functions': `return { a: { x: twice(root, b.x), y: twice((v) => clamp(v * b.n), b.y) } };`,
  'recursion that ends while compiling': `const even = (n) => n === 0 || odd(n - 1), odd = (n) => n !== 0 && even(n - 1);
    return { a: { x: power(b.x, 5), on: even(7) } };`,
  'hoisted declarations': `const v = later(b.x); return { a: { x: v, y: other() } };
    function later(v) { return v + 1; }
    function other() { var u = u ?? 2; { function inner() { return 5; } u += inner(); } return u; }`,
  'closures change what they capture': `const counter = (step) => { let n = 0; return () => (n += step); };
    const one = counter(1), two = counter(b.n);
    if (b.on) one(); two();
    return { a: { x: one(), y: two() } };`,
  'immediately called functions': `return { a: { x: (function (v) { if (v > 0) return v; return -1; })(b.x), y: (() => b.y)() } };`,
  'default and rest parameters': `const f = (u, v = u + 1, { w = 3, ...others } = {}, ...rest) => u + v + w + rest.length + (others.z ?? 0);
    return { a: { x: f(b.n), y: f(1, opt?.x, { w: b.on ? 0 : undefined, z: 9 }, 1, 2), p: f(...SHORT.concat(1).filter((it, at) => at < 2)) } };`,
  'a function chosen at run time': `const f = b.on ? (v) => v + 1 : root;
    return { a: { x: f(b.x), y: EASINGS[b.n % 3](b.y) } };`,
  'methods of local objects': `const o = { double(v) { return v * 2; }, half: (v) => v / 2 };
    return { a: { x: o.double(b.x), y: o[b.on ? 'half' : 'double'](b.y) } };`,
  'a helper with a loop, called in a loop': `const gcd = (u, v) => { while (v) [u, v] = [v, u % v]; return u; };
    let sum = 0; for (let i = 1; i <= b.n; i++) sum += gcd(b.u16, i * 6);
    return { a: { x: sum } };`,
};

import type { Cases } from '../scene.ts';

export const objects: Cases = {
  'aliases stay one object across branches': `const one = { v: 1 }, two = { v: 2 }, either = b.on ? one : two;
    either.v += b.n; if (b.n > 2) one.v *= 10;
    return { a: { x: one.v, y: two.v, p: either.v, on: either === one } };`,
  'properties that are sometimes there': `const fields = { x: 1 };
    if (b.n > 1) fields.y = b.y; if (b.n > 3) delete fields.x;
    return { a: { p: 5, y: 7, ...fields, on: 'x' in fields } };`,
  spread: `return { a: { ...a, x: 1, ...(b.on && { y: 2 }), ...(opt ? { p: opt.p } : null), ...(b.n > 3 ? STOP : undefined) } };`,
  destructuring: `const { x, y: renamed, ...rest } = a; const [first, , third = 9, ...more] = b.on ? [x, 1] : SHORT;
    const { size: { w }, flies = false } = UNITS[b.n % 3];
    return { a: { ...rest, x: renamed, y: first + third + more.length, p: w, on: flies } };`,
  'destructuring assignment': `let u = b.x, v = b.y; const o = {};
    [u, v] = [v, u]; ({ p: o.p, q: o.q = 1 } = { p: b.p, q: opt?.p });
    return { a: { x: u, y: v, ...o } };`,
  'computed keys': `const key = b.on ? 'x' : 'y', totals = { idle: 1, run: 2, hide: 3 };
    totals[a.mood] += 10;
    return { a: { [key]: b[key], ['p']: totals.run, q: totals[b.gait], u8: { 1: 5, 2: 6 }[b.n] } };`,
  'Object.assign': `return { a: Object.assign({ x: 1 }, b.on && { y: 2 }, { p: b.p }) };`,
  'listing an outer object': `const unit = UNITS[b.n % 3]; let sum = 0;
    for (const [key, value] of Object.entries(unit.size)) sum = sum * 3 + (key === 'w' ? value : -value);
    const sizes = Object.values(SHORT); sizes.push(b.x);
    return { a: { x: sum, y: Object.keys(unit).indexOf('flies'), p: sizes[b.n], q: Object.keys(SHORT).length } };`,
  'sorting the entries of an outer object': `const entries = Object.entries(SHORT).sort((u, v) => (u[1] - v[1]) * (b.on ? 1 : -1));
    const [key, value] = entries.pop();
    return { a: { x: value, y: entries.length, on: key === '0' } };`,
  'elements after conditional pushes': `const list = []; if (b.on) list.push(1); if (b.n > 2) list.push(2, 3); list.push(4);
    list[0] += 10; list[list.length] = 6;
    return { a: { x: list[0], y: list[b.n], p: list.length, q: list.at(-2), on: Array.isArray(list) } };`,
  'searching arrays': `const list = [b.x, b.y]; if (b.on) list.push(b.p);
    return { a: { on: list.some((it) => it > 1), u8: +list.every((it) => it < 5), x: list.find((it) => it < 0),
      i8: list.findIndex((it, at) => it < at), i16: list.indexOf(b.p), u16: +list.includes(NaN) } };`,
  'transforming arrays': `let sum = 0; const list = [b.x, b.y, b.p].filter((it) => it > 0).map((it, at) => it * at);
    list.forEach((it) => { sum += it; });
    return { a: { x: sum, y: [1].concat(list, 2).reduce((u, v) => u - v), p: [...list, ...SHORT].length } };`,
};

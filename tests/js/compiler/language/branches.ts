import type { Cases } from '../scene.ts';

export const branches: Cases = {
  'if and else': `let v = 1, w = b.y;
    if (b.x > 0) { v = 2; if (b.on) w = 3; } else if (b.x < 0) v = b.x; else { w = -w; }
    return { a: { x: v, y: w } };`,
  'early returns': `if (b.n === 0) return; let v = b.x; if (b.n === 1) return false; v *= 2;
    if (b.n === 2) return { a: { x: v } }; v += 1; if (b.n === 3) return null;
    return { a: { x: v, y: 1 } };`,
  'switch with fall-through and a default in the middle': `let v = 0;
    switch (b.n) { case 0: v += 1; case 1: v += 2; break; default: v += 4; case b.u8: v += 8; break; case 4: return; }
    return { a: { x: v } };`,
  'switch on an enum': `switch (a.mood) {
      case 'idle': return { a: { mood: 'run' } };
      case 'run': { const v = b.x; return { a: { mood: b.on ? 'hide' : 'run', x: v } }; }
    }`,
  'switch evaluates its tests only until one matches': `let calls = 0;
    switch (b.n) { case calls++: case calls++: break; case calls++: calls *= 10; }
    return { a: { u8: calls } };`,
  'labelled blocks': `let v = 0;
    outer: { inner: { if (b.n < 2) break outer; if (b.n < 4) break inner; v += 1; } v += 2; }
    return { a: { u8: v } };`,
  'optional chains': `let calls = 0; const o = b.on ? { inner: b.n > 2 ? { v: b.x } : null, f: (v) => v + 1 } : undefined;
    return { a: { x: o?.inner?.v ?? -1, y: o?.f(++calls) ?? 0, p: o?.g?.(++calls), u8: calls, q: (b.on && b)?.q } };`,
  'a variable of several types': `let v; if (b.n === 1) v = b.x; else if (b.n === 2) v = 'run'; else if (b.n === 3) v = b; else if (b.n) v = null;
    return { a: { x: typeof v === 'number' ? v : v?.x, on: v == null, u8: v ? 1 : 0 } };`,
  'block scopes and var': `var v = 1; let w = 2;
    if (b.on) { var v = 3, late = 4; let w = 5; v += w; }
    return { a: { x: v, y: w, p: late } };`,
  'a condition narrows the body': { when: 'opt && b.n', body: `return { a: { x: opt.x / b.n } };` },
  'a condition on a resource': {
    when: 'time.tick !== 2',
    body: `return { a: { x: a.x + time.elapsed } };`,
  },
};

import type { Cases } from '../scene.ts';

export const loops: Cases = {
  'a short constant loop': `let v = b.x; for (let i = 0; i < 4; i++) v = v * 0.5 + i; return { a: { x: v } };`,
  'a long constant loop': `let v = b.x; for (let i = 0; i < 100; i++) v = v * 0.5 + i; return { a: { x: v } };`,
  'while and do': `let n = b.n, v = 0, w = 0; while (n-- > 0) v += n; do w += 2; while (w < b.n);
    return { a: { x: v, y: w, i8: n } };`,
  'break and continue': `let v = 0, i;
    for (i = 0; i < b.u8; i++) { if (i % 3 === 0) continue; if (v > 50) break; v += i; }
    return { a: { x: v, y: i } };`,
  'labelled jumps from nested loops': `let v = 0;
    outer: for (let i = 0; i < b.n; i++) {
      for (let j = 0; j < (b.u8 & 7); j++) { if (j > i) continue outer; if (i + j === 5) break outer; v += i * j + 1; }
      v += 100;
    }
    return { a: { x: v } };`,
  'a return from nested loops': `for (let i = 0; i < b.n; i++) for (let j = 0; j < b.n; j++) {
      if (i * j === (b.u8 & 7) + 1) return { a: { x: i, y: j } };
      if (i + j === 7) return { self: null };
    }
    return { a: { x: -1 } };`,
  'a loop that only a return ends': `let v = b.u8; for (;;) { if (v < 2) return { a: { x: v } }; v /= 3; }`,
  'a switch within a loop': `let v = 0;
    for (let i = 0; i < b.n; i++) { switch (i) { case 1: continue; case 2: break; default: v += 10; } v++; }
    return { a: { x: v } };`,
  'variables that change one after another': `let u = 0, v = 0, w = 0;
    for (let i = 0; i < b.n; i++) { if (v) w += v; if (u) v += u; u++; }
    return { a: { x: u, y: v, p: w } };`,
  'a variable that changes type': `let found, mood = 'idle', flag = false;
    for (let i = 0; i < b.n; i++) { if (i === (b.u8 & 3)) found = i; mood = NEXT[mood]; flag = !flag; }
    return { a: { x: found, mood, on: flag } };`,
  'properties and elements change in a loop': `const o = { v: 1 }, alias = o, counts = [0, 0, 0];
    for (let i = 0; i < b.n; i++) { alias.v *= 2; counts[i % 3] += i; if (i > 2) o.late = i; }
    return { a: { x: o.v, y: counts[0] - counts[2], p: o.late } };`,
  'an object made in a loop outlives it': `let best = null, at = { x: b.x, y: 0 };
    for (let i = 0; i < b.n; i++) {
      at = { x: at.y + 1, y: at.x };
      const candidate = { i, inner: { cost: (i * b.u8) % 5 } };
      if (!best || candidate.inner.cost > best.inner.cost) best = candidate;
    }
    if (best) best.i += 0.5;
    return { a: { ...at, p: best?.i } };`,
  'two names for an object made in a loop': `let first, last;
    for (let i = 0; i < b.n; i++) { last = { i }; first ??= last; }
    return { a: { x: first?.i, y: last?.i } };`,
  'objects swap in a loop': `const one = { v: 1 }, two = { v: 2 }; let u = one, w = two;
    for (let i = 0; i < b.n; i++) { u.v += i; [u, w] = [w, u]; }
    return { a: { x: one.v, y: two.v, on: u === one } };`,
  'for...of over arrays and tables': `let v = 0, last;
    for (const it of [b.x, b.y]) v += it;
    for (const { cost } of UNITS) { if (cost > b.n) break; v += cost; }
    for (last of LONG) if (last > b.n) break;
    for (const it of GRID[b.n & 3]) v = v * 2 + it;
    return { a: { x: v, y: last } };`,
  'for...of sees what is pushed meanwhile': `const list = [1]; if (b.on) list.push(2); let v = 0;
    for (const it of list) { v = v * 10 + it; if (it < 3) list.push(it + 2); }
    return { a: { x: v } };`,
  'closures keep the variables of their pass': `const getters = [];
    for (let i = 0; i < 3; i++) getters.push(() => i * b.n);
    for (var j = 0; j < 2; j++) getters.push(() => j);
    return { a: { x: getters.reduce((sum, get) => sum * 10 + get(), 0) } };`,
  'Random counts its calls through loops and branches': {
    when: 'random.next() < 0.9',
    body: `let v = b.on ? random.next() : 0; const { next } = random;
      while (next() < 0.6) v += random.next();
      return { a: { x: v, y: random.next() } };`,
  },
};

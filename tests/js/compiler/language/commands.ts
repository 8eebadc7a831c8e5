import type { Cases } from '../scene.ts';

export const commands: Cases = {
  'every field type converts as its array does': `const v = b.x;
    return { a: { x: v, p: v, i8: v, u8: v, i16: v, u16: v, i32: v, u32: v, on: v > 0, y: self } };`,
  'results of different shapes': `return b.n === 0 ? { self: null } : b.n === 1 ? { a: null } : b.n === 2 ? { a: STOP } : b.on && { a: { x: 1 }, opt: null };`,
  'no command under any key': `return { a: b.on && { x: undefined, y: 1 }, b: undefined, time: false, self: b.n > 4 ? null : undefined };`,
  'an input as a command': `return { a: opt };`,
  'adding fills in defaults': `return { opt: b.n < 2 ? {} : b.n < 4 ? { x: b.x, mood: 'hide' } : { p: (opt?.p ?? 0) + 1 } };`,
  'adding and removing a tag': `return { tag: tag ? b.on && null : {} };`,
  'resources see earlier visits': `return { score: { i32: score.i32 * 3 + b.n, x: score.x + time.dt, mood: NEXT[score.mood] }, a: { i32: score.i32 } };`,
  'adding and removing a resource': `return { bonus: b.n === 0 ? null : b.on && { u8: (bonus?.u8 ?? 0) + 1 }, a: { x: bonus?.x } };`,
  'removing a resource that the rule needs': `return { score: b.u8 === 5 ? null : { i32: score.i32 + 1 }, a: { i32: score.i32 } };`,
  'one spawn': `return { shots: b.on && { pos: { x: b.x, p: opt?.p }, kind: b.n > 3 ? null : b.n > 1 && { mood: a.mood, on: true }, tag: opt && null } };`,
  'an array of spawns': `const shots = [{}, b.on && { kind: { id: 1 } }, undefined]; if (b.n > 2) shots.push({ kind: { id: 2 } });
    return b.n === 5 ? { shots: VOLLEY } : b.n ? { shots: [...shots, ...VOLLEY] } : { shots: {} };`,
  'spawns pushed in a loop': `const shots = [{ kind: { id: -1 } }], shared = { x: b.x };
    for (let i = 0; i < b.n; i++) { shots.push({ pos: shared, kind: { id: i } }); if (i & 1) shots.push({ pos: { p: random.next() } }); }
    shots.push({ kind: { id: shots.length } });
    return { shots };`,
  'spawns pushed in nested loops': `const shots = [];
    for (let i = 0; i < b.n; i++) {
      shots.push({ kind: { id: 100 + i } });
      if (b.on) for (let j = 0; j < i; j++) shots.push({ kind: { id: i * 10 + j } });
      else for (let j = i; j < 3; j++) { if (j === (b.u8 & 3)) break; shots.push({ kind: { id: -j } }); }
      for (let j = 0; j < (i & 1); j++) shots.push(j === 0 && { tag: null });
      shots.push({ kind: { id: 200 + shots.length } });
    }
    return { shots };`,
  'spawns of a loop that end up not returned': `const shots = [];
    for (let i = 0; i < b.n; i++) { shots.push({ kind: { id: i } }); if (i === (b.u8 & 7)) return b.on && { shots }; }
    return shots.length > 2 ? { shots } : { a: { x: shots.length } };`,
  'spawns of loops, spread in another order': `const ring = (count, id) => { const out = []; for (let i = 0; i < count; i++) out.push({ kind: { id: id + i } }); return out; };
    const first = ring(b.n, 10), second = ring(b.u8 & 3, 20);
    return { shots: [...second, {}, ...first, ...(b.on ? second : [])] };`,
  'a helper pushes in a loop, and its array is spread in a loop': `const row = (y) => { const out = []; for (let x = 0; x < y; x++) out.push({ pos: { x, p: y } }); return out; };
    const shots = []; for (let y = 0; y < b.n; y++) shots.push(...row(y));
    return { shots };`,
  'an object is filled in after its push': `const shots = [];
    for (let i = 0; i < b.n; i++) { const shot = {}; shots.push(shot); if (i > 1) shot.pos = { x: i }; }
    return { shots };`,
  'spawns mapped from a long table': `return { shots: b.n === 0 && [...LONG].map((x) => x > b.x && { pos: { x } }) };`,
};

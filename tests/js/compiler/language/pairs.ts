import { inModel } from '../model.ts';

/** A kernel that takes one visit at a time gives alike computations a lane each. */
export const pairs = inModel({
  'two choices that share a vector, of which only one needs its branch': `return {
    bag: { long: { 1: hits.find((it) => it.who === self)?.power ?? gone.at(-1)?.value.x ?? 4 } },
    extra: { link: unit.target, marks: { 2: unit.x % (boss?.lead?.unit.n ?? 2) } } };`,
  'guarded sums of x and y': `let x = 0, y = -0;
    for (const { unit: other } of close) {
      const dx = other.x - unit.x, dy = other.y - unit.y, size = dx * dx + dy * dy;
      if (size > 0 && size < 3) { x -= dx / size; y -= dy / size; }
    }
    return { unit: { x: x * unit.v + unit.x, y: y * unit.v + unit.y, v: 1 / y } };`,
  'x and y with conditions of their own': `let y = unit.v, x = 1;
    for (const { unit: other } of close) {
      y = other.y > y ? Math.sqrt(other.y * y + 1) / 3 : y * 0.5 + other.y;
      x = other.x > x ? Math.sqrt(other.x * x + 1) / 3 : x * 0.5 + other.x;
    }
    return { unit: { x, y, v: x - y } };`,
  'x and y that feed each other': `let x = unit.x, y = unit.y;
    for (const { unit: other } of close) { [x, y] = [y * 0.3 + other.x, x * 0.3 + other.y]; }
    for (const { unit: other } of close) { x = x * 0.7 + other.x * y; y = y * 0.7 + other.y * x; }
    return { unit: { x: x / 3 + 1, y: (x / 3 + 1) / 3 + 1, v: y } };`,
  'x and y in nested loops that leave early': `let x = 0.5, y = 0.25;
    for (const { unit: outer } of close) {
      for (const { unit: inner } of close) {
        if (inner.n === outer.n) break;
        x = x * 0.9 + inner.x * outer.x; y = y * 0.9 + inner.y * outer.y;
      }
      if (x > 40) break;
      x = x * 0.1 - outer.x; y = y * 0.1 - outer.y;
    }
    return { unit: { x, y } };`,
});

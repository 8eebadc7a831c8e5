import {
  type BodyInput,
  component,
  createWorld,
  f32,
  f64,
  i32,
  read,
  resource,
  rule,
  Time,
  u8,
  write,
} from 'precept-ecr';
import { expect, test } from 'vitest';

const f = Math.fround;
const In = component('In', { a: f32, b: f32, wide: f64, count: i32, small: u8 });
const Out = component('Out', { value: f64 });
const Settings = resource('Settings', { scale: f64(0.1) });
const query = { v: read(In), out: write(Out), settings: read(Settings), time: read(Time) };
type Body = (input: BodyInput<typeof query>) => { out: { value: number } };
const DT = 1 / 60;

// A full block and a part of one.
const inputs = Array.from({ length: 101 }, (_, i) => ({
  a: f(Math.sin(i) * 100),
  b: f(i / 7),
  wide: i / 3,
  count: 16_777_217 + i,
  small: i,
}));

// Each case has a body, and what fast precision means for it, written out with fround.
test.each<[string, Body, (input: (typeof inputs)[number]) => number]>([
  [
    'every operation on singles is rounded',
    ({ v }) => ({ out: { value: v.a * v.b + v.a / 3 } }),
    ({ a, b }) => f(f(a * b) + f(a / 3)),
  ],
  [
    'neutral values are computed in double, and rounded where they meet a single',
    ({ v, settings, time }) => ({ out: { value: v.a * (settings.scale * time.dt + v.small) } }),
    ({ a, small }) => f(a * f(0.1 * DT + small)),
  ],
  [
    'f64 and i32 fields are double',
    ({ v }) => ({ out: { value: (v.a * v.b + v.wide) * 0.1 + v.count } }),
    ({ a, b, wide, count }) => (f(a * b) + wide) * 0.1 + count,
  ],
  [
    'Time.elapsed is double',
    ({ v, time }) => ({ out: { value: v.a * time.elapsed } }),
    ({ a }) => a * DT,
  ],
  [
    'floor and the bitwise operators give doubles',
    ({ v }) => ({ out: { value: Math.floor(v.a) * 0.1 + (v.b | 0) * v.a } }),
    ({ a, b }) => Math.floor(a) * 0.1 + (b | 0) * a,
  ],
  [
    'a comparison rounds its neutral side',
    ({ v }) => ({ out: { value: v.b === v.small / 7 ? 1 : 0 } }),
    () => 1,
  ],
  [
    'a merge of a single and a neutral is single',
    ({ v }) => ({ out: { value: v.a > 0 ? v.a : 0.1 } }),
    ({ a }) => (a > 0 ? a : f(0.1)),
  ],
  [
    'a merge of a single and a double is double',
    ({ v }) => ({ out: { value: (v.a > 0 ? v.a : v.wide) * 0.1 } }),
    ({ a, wide }) => (a > 0 ? a : wide) * 0.1,
  ],
  [
    'a variable that a loop adds singles to is single from the start',
    ({ v }) => {
      let sum = 0.1;
      for (let i = 0; i < v.small; i++) sum += v.a;
      return { out: { value: sum } };
    },
    ({ a, small }) => Array.from({ length: small }).reduce<number>((sum) => f(sum + a), f(0.1)),
  ],
])('%s', async (_, body, meaning) => {
  const world = await createWorld({ rules: [rule('r', { query, body })], precision: 'fast' });
  const ids = inputs.map((input) => world.spawn(In(input), Out));
  world.tick(DT);
  expect(ids.map((id) => world.get(id, Out)?.value)).toEqual(inputs.map(meaning));
  world.dispose();
});

test('a resource field that the rule writes is double', async () => {
  const Total = resource('Total', { sum: f64(2 ** 30) });
  const total = rule('total', {
    query: { v: read(In), total: write(Total) },
    precision: 'fast',
    body: ({ v, total }) => ({ total: { sum: total.sum + v.a } }),
  });
  const world = await createWorld({ rules: [total] });
  for (const input of inputs) world.spawn(In(input));
  world.tick(DT);
  expect(world.get(Total)?.sum).toBe(inputs.reduce((sum, { a }) => sum + a, 2 ** 30));
  world.dispose();
});

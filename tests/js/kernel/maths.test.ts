import { component, createWorld, f64, read, rule, write } from 'precept-ecr';
import { expect, test } from 'vitest';
import { seededNumbers } from '../../../scenes/seeded-numbers.ts';

const In = component('In', { x: f64, y: f64 });
const Out = component('Out', { value: f64 });

const random = seededNumbers(7);
const special = [
  0,
  1,
  0.5,
  2,
  3,
  700,
  709.78,
  710,
  745,
  2 ** 20,
  1e22,
  1e300,
  5e-324,
  Infinity,
  NaN,
];
const sizes = [
  ...special,
  // Near these, nearly all of an angle cancels.
  ...Array.from({ length: 3000 }, (_, i) => (i * (i % 3 === 0 ? 221 : 1) * Math.PI) / 2),
  ...Array.from({ length: 6000 }, () => random() * random() * 10),
  ...Array.from({ length: 3000 }, () => 2 ** (random() * 60 - 36)),
];
const xs = [...sizes, ...sizes.map((size) => -size)];
const pairs = [...special, ...special.map((size) => -size)];
const ys = xs.map(() => random() * 20 - 10);
for (const x of pairs) {
  xs.push(...pairs.map(() => x));
  ys.push(...pairs);
}

async function computed(name: string, x: number[], y: number[]) {
  const apply = rule('apply', {
    query: { v: read(In), out: write(Out) },
    uses: { fn: Math[name as 'atan2'] },
    body: ({ v }, { fn }) => ({ out: { value: fn(v.x, v.y) } }),
  });
  const world = await createWorld({ rules: [apply] });
  world.spawnMany(x.length, In({ x, y }), Out);
  world.tick(1);
  const { value } = world.query(Out).columns(Out);
  world.dispose();
  return value;
}

function unitsApart(a: number, b: number) {
  if (Object.is(a, b)) return 0;
  if (a === 0 || !Number.isFinite(a - b)) return Infinity;
  const [first, second] = new BigInt64Array(Float64Array.of(a, b).buffer);
  return Math.abs(Number(first - second));
}

const allowedUnits = {
  1: [
    'sin',
    'cos',
    'tan',
    'asin',
    'acos',
    'atan',
    'atan2',
    'exp',
    'expm1',
    'pow',
    'cbrt',
    'log',
    'log1p',
  ],
  2: ['log2', 'log10', 'sinh', 'cosh', 'tanh', 'asinh', 'acosh', 'atanh'],
};

test.each(
  Object.entries(allowedUnits).flatMap(([units, names]) =>
    names.map((name) => [name, +units] as const),
  ),
)("Math.%s is within %d of the host's in the last place", async (name, units) => {
  const values = await computed(name, xs, ys);
  const wanted = (i: number) => Math[name as 'atan2'](xs[i], ys[i]);
  const wrong = xs.flatMap((x, i) =>
    unitsApart(values[i], wanted(i)) > units ? [[x, ys[i], values[i], wanted(i)]] : [],
  );
  expect(wrong.slice(0, 5)).toEqual([]);
});

test.each(['sin', 'cos', 'exp'])(
  'Math.%s of a number does not depend on its neighbours',
  async (name) => {
    const plain = xs.slice(3000, 3400);
    const mixed = plain.flatMap((x) => [x, 1e30]);
    const among = await computed(name, mixed, mixed);
    expect(among.filter((_, i) => i % 2 === 0)).toEqual(await computed(name, plain, plain));
  },
);

/** Runs a rule compiled and as JavaScript, on the same awkward data, and compares everything. */
import fc from 'fast-check';
import { createWorld, RuleError, type Feed, type Rule, type World } from 'precept-ecr';
import { expect } from 'vitest';
import { A, B, Bonus, COMPONENTS, GAITS, MOODS, Opt, RESOURCES, Tag } from './scene.ts';

const AWKWARD = [
  ...[NaN, -0, 0, Infinity, -Infinity, 5e-324, -1e-310, 1e-45, -1e-40, 0.1, 0.5, -0.5, 1.5, -2.5],
  ...[0.49999999999999994, 127, 128, -128, -129, 255, 256, 32767, -32768, 65535, 65536],
  ...[2 ** 24 + 1, 2 ** 23 + 0.5, 2 ** 31 - 1, 2 ** 31, -(2 ** 31), -(2 ** 31) - 1, 2 ** 32 - 1],
  ...[2 ** 32, 2 ** 52 + 1, 2 ** 53, -(2 ** 63), 1e21, 3.4028234e38, -3.5e38, Number.MAX_VALUE],
];

const POOL = fc.sample(
  fc.oneof(
    { weight: 4, arbitrary: fc.constantFrom(...AWKWARD) },
    { weight: 3, arbitrary: fc.integer({ min: -3, max: 8 }) },
    { weight: 3, arbitrary: fc.integer({ min: -9999, max: 9999 }).map((it) => it / 777) },
    { weight: 1, arbitrary: fc.integer() },
    { weight: 1, arbitrary: fc.double() },
  ),
  { seed: 1, numRuns: 997, unbiased: true },
);

/** Whether lane `at` of each of four blocks matches: a full one, two partial ones and a thin one. */
const BLOCKS = [
  () => true,
  (at: number) => at % 5 !== 0,
  (at: number) => at < 23,
  (at: number) => at === 9 || at === 62,
];
const COUNT = BLOCKS.length * 64;

function populate(world: World, seed: number): void {
  let state = seed;
  const below = (bound: number) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return (state >>> 8) % bound;
  };
  const number = () => POOL[below(POOL.length)];
  const column = <T>(make: () => T) => Array.from({ length: COUNT }, make);
  const numbers = () =>
    Object.fromEntries(
      ['x', 'y', 'p', 'q', 'i8', 'u8', 'i16', 'u16', 'i32', 'u32'].map((it) => [
        it,
        column(number),
      ]),
    );
  const ids = world.spawnMany(COUNT, A(numbers()), B({ ...numbers(), n: column(() => below(6)) }));
  for (const [at, id] of ids.entries()) {
    world.set(id, A, { on: below(2) === 0, mood: MOODS[below(3)] });
    world.set(id, B, { on: below(2) === 0, gait: GAITS[below(4)] });
    // The last block has no row of the optional components at first.
    if (at < 192 && below(2))
      world.set(id, Opt, { x: number(), p: number(), mood: MOODS[below(3)] });
    if (at < 192 && below(3) === 0) world.set(id, Tag);
    if (!BLOCKS[at >> 6](at & 63)) world.remove(id, B);
  }
  if (below(2)) world.remove(Bonus);
}

type Snapshot = Map<string, ArrayLike<unknown>>;

function addColumns(to: Snapshot, name: string, entities: Float64Array, columns: object): void {
  to.set(`${name} entities`, entities);
  for (const [field, column] of Object.entries(columns)) to.set(`${name}.${field}`, column);
}

function snapshot(world: World, feed: Feed | undefined): Snapshot {
  const all: Snapshot = new Map();
  const batch = feed?.take();
  for (const it of COMPONENTS as (typeof Tag)[]) {
    const query = world.query(it);
    addColumns(all, it.name, query.entities(), query.columns(it));
    if (!batch) continue;
    const { added, changed, removed } = batch.of(it);
    addColumns(all, `added ${it.name}`, added.entities, added.fields);
    addColumns(all, `changed ${it.name}`, changed.entities, changed.fields);
    all.set(`removed ${it.name}`, removed);
  }
  for (const it of RESOURCES as (typeof Bonus)[]) {
    all.set(it.name, Object.values(world.get(it) ?? {}));
    const change = batch?.of(it);
    all.set(`changed ${it.name}`, change ? Object.values(change) : [change]);
  }
  return all.set('destroyed', batch?.destroyed ?? []).set('hash', [world.hash()]);
}

function firstDifference(compiled: Snapshot, reference: Snapshot) {
  for (const [what, expected] of reference) {
    const actual = compiled.get(what) ?? [];
    for (let at = 0; at < Math.max(actual.length, expected.length); at++) {
      if (!Object.is(actual[at], expected[at])) {
        return { what, at, compiled: actual[at], js: expected[at] };
      }
    }
  }
  return undefined;
}

function faultOf(world: World): string | undefined {
  try {
    world.tick(1 / 60);
    return undefined;
  } catch (error) {
    if (error instanceof RuleError) return error.code;
    throw error;
  }
}

export interface Setting {
  readonly seed?: number;
  readonly watched?: boolean;
  /** The code with which the first tick fails in both worlds. */
  readonly fault?: string;
  /** Whether any tick may fail, provided that it does in both worlds. */
  readonly mayFail?: boolean;
  /** What the JS world runs, if not the same rule. */
  readonly reference?: Rule;
}

export async function expectSameAsJs(rule: Rule, setting: Setting = {}): Promise<void> {
  const { seed = 1, watched = true, fault, mayFail, reference = rule } = setting;
  const components = [...COMPONENTS, ...RESOURCES];
  const worlds: World[] = [];
  try {
    worlds.push(await createWorld({ rules: [rule], components, seed }));
    worlds.push(await createWorld({ rules: [reference], components, seed, run: 'js' }));
    for (const world of worlds) populate(world, seed);
    const feeds = worlds.map((world) => (watched ? world.watch(components) : undefined));
    for (const feed of feeds) feed?.take();
    for (let tick = 1; tick <= 3; tick++) {
      const faults = worlds.map(faultOf);
      if (mayFail && faults.every(Boolean)) return;
      expect(faults).toEqual([fault, fault]);
      if (fault) return;
      const [compiled, js] = worlds.map((world, at) => snapshot(world, feeds[at]));
      const difference = firstDifference(compiled, js);
      expect(difference, `after tick ${tick}: ${JSON.stringify(difference)}`).toBeUndefined();
    }
  } finally {
    for (const world of worlds) world.dispose();
  }
}

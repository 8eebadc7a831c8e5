/** Gives any code to the compiler, with the same function run as JavaScript as the judge. */
import { array, bool, component, createWorld, entity, f32, f64, maybe, oneOf } from 'precept-ecr';
import {
  i16,
  list,
  read,
  rule,
  RuleError,
  string,
  u8,
  write,
  type Rule,
  type World,
} from 'precept-ecr';
import { expect } from 'vitest';
import { withPrinted } from '../../js/compiler/compare.ts';
import { diceOf } from '../../js/compiler/dice.ts';
import { MOODS, Opt, runSource, type Scene } from '../../js/compiler/scene.ts';
import { ODDITIES } from './oddities.ts';

type Stage = Omit<Scene, 'rule'>;

const given = { n: u8, x: f64, on: bool, mood: oneOf(...MOODS), text: string, link: entity };
const Given = component('Given', { ...given, marks: array(f32, 3), path: list(i16) });
const Seen = component('Seen', { numbers: array(f64, 12), texts: array(string, 12) });

/** One entity for each tick, so that a visit that fails does not hide the others' results. */
const ALONE: Stage = {
  components: [Given, Opt, Seen],
  resources: [],
  events: [],
  populate: (world) => world.spawn(Given, Seen),
  stir(world, { below, number }) {
    const [id] = world.query(Given);
    const texts = { mood: MOODS[below(3)], text: ['', 'x', 'run'][below(3)] };
    const numbers = { n: below(4), x: number(), marks: [number(), number(), 1] };
    world.set(id, Given, { path: [3, -1, 300, 3].slice(below(5)) });
    world.set(id, Given, { ...texts, ...numbers, on: !below(2), link: below(2) ? id : null });
    if (below(2)) world.set(id, Opt, { x: number() });
    else world.remove(id, Opt);
  },
};

const USES = {
  odd: ODDITIES,
  table: [1, '2', null, { x: 3 }],
  grid: [[1, 2], [], [undefined]],
  record: { x: 1, run: 'x', 0: true, 2: [4] },
  tools: runSource(`return {
    first: (value) => value,
    number: (it) => typeof it === 'object' && it || typeof it === 'function' ? -7 : typeof it === 'string' ? -8 : +it,
    text: (it) => typeof it === 'string' ? it : Array.isArray(it) ? 'array' : typeof it,
    rank: (it) => typeof it === 'number' ? it & 7 : typeof it === 'string' ? 8 : 9,
  }`),
};

/** A function that runs the statements, and then stores what they left in their variables. */
export const bodyAround = (statements: string, uses: object = {}): string =>
  `({ it, opt }, { ${Object.keys({ ...USES, ...uses })} }) => {
    let u, v = it.n, w = '1', o = { x: it.on }, list = [it.n, 2], f = (x) => x + 1, fuel = 5;
    var j, t = odd.bytes;
    const seen = () => {
      const all = [u, v, w, u?.x, o?.x, o?.y, list.length, list[0], list[it.n & 1 | 2], o?.[it.n], t.length, t[it.n]];
      return { seen: { numbers: all.map(tools.number), texts: all.map(tools.text) } };
    };
    ${statements}
    let late = 1;
    return seen();
  }`;

export function ruleWith(body: unknown, uses: object = {}): Rule {
  const query = { it: read(Given), opt: maybe(read(Opt)), seen: write(Seen) };
  return rule('test', { query, uses: { ...USES, ...uses }, body } as never);
}

export const ruleAround = (statements: string, uses: object = {}): Rule =>
  ruleWith(runSource(`return ${bodyAround(statements, uses)}`), uses);

function ruleError(error: unknown): RuleError {
  if (!(error instanceof RuleError)) throw error;
  // The core has these words only for what the front end should never have given it.
  expect(error.message).not.toMatch(/the rule's program|refused its kernel/);
  // Nothing but the revoked proxy may make the compiler throw.
  if (error.code === 'unsupported-code' && error.cause && !/revoked/.test(String(error.cause)))
    throw error.cause;
  return error;
}

function failureOf(world: World): RuleError | undefined {
  try {
    world.tick(1 / 60);
    return undefined;
  } catch (error) {
    return ruleError(error);
  }
}

/** Where a compiled rule stops, and JavaScript goes on, perhaps until its process dies. */
const LIMITS = /outside the array|passes of its loops|256 MiB|code units|more WebAssembly memory/;

const seenIn = (world: World) => world.query(Seen).columns(Seen);

/**
 * Fails unless the rule does what its JavaScript does, or gets a `RuleError` for something that
 * docs/compiler.md gives as a limit.
 * @returns that error, or how many ticks gave a result to compare.
 */
export async function tryRule(tried: Rule, stage = ALONE): Promise<RuleError | number> {
  const options = { rules: [tried], components: [...stage.components, ...stage.resources] };
  const created = await createWorld(options).catch(ruleError);
  if (created instanceof RuleError) return created;
  const worlds = [created, await createWorld({ ...options, run: 'js' })];
  try {
    for (const world of worlds) stage.populate(world, diceOf(1));
    let compared = 0;
    for (let tick = 1; tick <= (stage === ALONE ? 12 : 2); tick++) {
      for (const world of worlds) stage.stir?.(world, diceOf(tick));
      const { outcome: failure, printed } = withPrinted(() => failureOf(worlds[0]));
      if (failure && LIMITS.test(failure.message)) return failure;
      if (failure?.code === 'unsupported-code') return failure;
      const { outcome: expected, printed: wanted } = withPrinted(() => failureOf(worlds[1]));
      expect(Boolean(failure), `tick ${tick}: ${failure ?? expected}`).toBe(Boolean(expected));
      if (failure && stage !== ALONE) break;
      if (worlds[0].hash() !== worlds[1].hash())
        expect(seenIn(worlds[0])).toEqual(seenIn(worlds[1]));
      expect(worlds[0].hash()).toBe(worlds[1].hash());
      expect(printed).toEqual(wanted);
      if (!failure) compared++;
    }
    return compared;
  } finally {
    for (const world of worlds) world.dispose();
  }
}

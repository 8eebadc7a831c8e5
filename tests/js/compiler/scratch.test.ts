/** Scratch memory as a resource: its limit, its reuse, and the world after a rule misuses it. */
import {
  array,
  buffer,
  component,
  Entity,
  f64,
  list,
  lookup,
  read,
  resource,
  rule,
  string,
} from 'precept-ecr';
import { u16, u8, write, type Rule, type World } from 'precept-ecr';
import { describe, expect, test } from 'vitest';
import { loadCore } from '../../../js/engines/wasm/core/load.ts';
import { refusal, testWorld } from '../world/fixtures.ts';

const Job = component('Job', {
  size: f64,
  result: f64,
  steps: list(u16),
  slots: array(u8, 20),
  label: string,
});
const Level = resource('Level', { tiles: buffer(u8, 100) });
const query = { job: write(Job) };

const LIMIT = 256 * 2 ** 20;

const allocate = rule('allocate', {
  query,
  body: ({ job }) => {
    const bytes = new Uint8Array(job.size);
    bytes[job.size - 1] += 7;
    return { job: { result: bytes[job.size - 1] + bytes.length } };
  },
});

const search = rule('search', {
  query,
  body: ({ job }) => {
    const cost = new Float32Array(job.size).fill(-1);
    const open = [{ at: 0, cost: 0 }];
    const seen: Record<number, number> = {};
    for (let next = open.shift(); next; next = open.shift()) {
      if (next.at >= job.size || cost[next.at] >= 0) continue;
      seen[next.at] = cost[next.at] = next.cost;
      open.push({ at: next.at + 1, cost: next.cost + 1 }, { at: next.at * 2, cost: next.cost + 1 });
    }
    return { job: { result: seen[job.size - 1] + cost.toSorted()[job.size >> 1] } };
  },
});

/** The world must save, load to the same state, and go on as one that never failed does. */
async function expectValid(world: World, tried: Rule): Promise<void> {
  const copy = await testWorld({ rules: [tried], components: [Level] });
  copy.load(world.save());
  for (const it of [world, copy]) {
    for (const id of it.query(Job).entities()) it.set(id, Job, { size: 3 });
    it.tick(1);
  }
  expect(world.hash()).toBe(copy.hash());
}

describe.each([1, 4])('on %i threads', (threads) => {
  test.each<[string, Rule, number, string, RegExp]>([
    ['one array past the limit', allocate, LIMIT + 1, 'out-of-memory', /256 MiB/],
    ['an array larger than any memory', allocate, 2 ** 40, 'out-of-memory', /256 MiB/],
    ['a negative length', allocate, -1, 'rule-failed', /length that it cannot have/],
    [
      'arrays that add up to the limit',
      rule('litter', {
        query,
        body: ({ job }) => {
          let result = 0;
          for (let i = 0; i < job.size; i++) result += new Uint8Array(2 ** 16)[i & 3];
          return { job: { result } };
        },
      }),
      5000,
      'out-of-memory',
      /256 MiB.*outside its loops/s,
    ],
    [
      'a list past its limit',
      rule('lengthen', {
        query,
        body: ({ job }) => ({ job: { steps: new Array<number>(job.size).fill(1) } }),
      }),
      65_537,
      'invalid-command',
      /job\.steps.*65536/s,
    ],
    [
      'an update outside an array field',
      rule('mark', {
        query,
        body: ({ job }) => {
          const slots: Record<number, number> = {};
          for (let i = 0; i < job.size; i++) slots[i] = i + 1;
          return { job: { slots } };
        },
      }),
      21,
      'invalid-command',
      /outside the array.*job\.slots.*0 to 19/s,
    ],
    [
      'an update outside a buffer',
      rule('dig', {
        query: { job: read(Job), level: write(Level) },
        body: ({ job }) => {
          const tiles: Record<number, number> = {};
          for (let i = 0; i < job.size; i++) tiles[i] = i + 1;
          return { level: { tiles } };
        },
      }),
      101,
      'invalid-command',
      /outside the buffer.*level\.tiles.*0 to 99/s,
    ],
    [
      'a `set` that does not fit',
      rule('paste', {
        query,
        body: ({ job }) => new Uint8Array(8).set([1, 2], job.size),
      }),
      7,
      'rule-failed',
      /more elements than fit/,
    ],
    [
      'a negative index of a plain array',
      rule('assign', {
        query,
        body: ({ job }) => {
          const cells: number[] = [];
          cells[job.size] = 1;
          return { job: { result: cells.length } };
        },
      }),
      -1,
      'unsupported-code',
      /not an index/,
    ],
    [
      'a string past its limit',
      rule('double', {
        query,
        body: ({ job }) => {
          let label = `${job.size % 10}`;
          for (let i = 0; i < job.size; i++) label += label;
          return { job: { label } };
        },
      }),
      25,
      'invalid-command',
      /16777216/,
    ],
  ])('%s fails by name, and leaves a valid world', async (_, tried, size, code, message) => {
    const world = await testWorld({ threads, rules: [tried], components: [Level] });
    const ids = world.spawnMany(300, Job({ size: 2 }));
    world.set(ids[200], Job, { size });
    const error = refusal(() => world.tick(1));
    expect(error).toMatchObject({ code, rule: tried.name });
    expect(error.message).toContain(`"${tried.name}"`);
    expect(error.message).toMatch(message);
    await expectValid(world, tried);
  });

  test('each visit starts with zeroed memory, and gives what JavaScript does', async () => {
    const hashes = [];
    for (const run of ['wasm', 'js'] as const) {
      const world = await testWorld({ threads, run, rules: [allocate, search] });
      world.spawnMany(5000, Job({ size: Array.from({ length: 5000 }, (_, at) => 1 + (at % 61)) }));
      world.tick(1);
      hashes.push(world.hash());
    }
    expect(hashes[0]).toBe(hashes[1]);
  });
});

test('a lookup takes updates and lists that loops have built', async () => {
  const share = rule('share', {
    query: { id: read(Entity), job: read(Job), other: lookup({ job: write(Job) }) },
    body: ({ id, job }) => {
      const commands = [];
      for (let i = 1; i < job.size; i++) {
        const slots: Record<number, number> = {};
        for (let at = 0; at < i; at++) slots[(at * 7) % 20] = job.slots[at] + i;
        const steps = [...job.steps.slice(-3), i].sort((a, b) => b - a);
        commands.unshift({ entity: id + i, job: { slots, steps, label: `from ${id}` } });
      }
      return { other: commands };
    },
  });
  const states = [];
  for (const run of ['wasm', 'js'] as const) {
    const world = await testWorld({ run, rules: [share] });
    world.spawnMany(70, Job({ size: Array.from({ length: 70 }, (_, at) => at % 7) }));
    world.tick(1);
    states.push(world.query(Job).columns(Job));
  }
  expect(states[0].label).toContain('from 7');
  expect(states[0]).toEqual(states[1]);
});

test('the limit is for each visit', async () => {
  const world = await testWorld({ rules: [allocate] });
  const size = LIMIT - 1000;
  const ids = world.spawnMany(2, Job({ size }));
  world.tick(1);
  expect(world.get(ids[1], Job)?.result).toBe(size + 7);
});

test('scratch memory counts towards `maxMemory`', async () => {
  const world = await testWorld({ rules: [allocate], components: [Level], maxMemory: 2 ** 22 });
  world.spawn(Job({ size: 2 ** 23 }));
  expect(refusal(() => world.tick(1))).toMatchObject({ code: 'out-of-memory', rule: 'allocate' });
  await expectValid(world, allocate);
});

test('a steady tick allocates nothing', async () => {
  const world = await testWorld({ rules: [search] });
  world.spawnMany(20, Job({ size: 5000 }));
  for (let tick = 0; tick < 3; tick++) world.tick(1);
  // The hook of wasm/memory_account.cpp: it gives how many more allocations were to be spared.
  const { core } = await loadCore(1);
  const hooks = core as unknown as {
    _precept_fail_allocations(spared: number, count: number): number;
  };
  const allocationsOf = (call: () => void) => {
    hooks._precept_fail_allocations(1e6, 1);
    call();
    return 1e6 - hooks._precept_fail_allocations(0, 0);
  };
  for (let tick = 0; tick < 10; tick++) expect(allocationsOf(() => world.tick(1))).toBe(0);
  world.spawn(Job({ size: 100_000 }));
  expect(allocationsOf(() => world.tick(1))).toBeGreaterThan(0);
});

import fc from 'fast-check';
import { createWorld, not, rule, write, Entity, type Batch, type World } from 'precept-ecr';
import { expect, test } from 'vitest';
import { Frozen, Health, Position } from './fixtures.ts';

/** An entity, as the model holds it: `x` stands for Position and `value` for Health. */
interface Row {
  x?: number | undefined;
  value?: number | undefined;
  frozen?: boolean;
}
type Model = Map<number, Row>;

const decay = rule('decay', {
  query: { self: write(Entity), health: write(Health), frozen: not(Frozen) },
  body: ({ health }) =>
    health.value <= 0 ? { self: null } : { health: { value: health.value - 1 } },
});

const small = fc.integer({ min: 0, max: 3 });
const optional = fc.option(small, { nil: undefined });
const row = fc.record({ x: optional, value: optional, frozen: fc.boolean() });
const pick = fc.nat();
const operation = fc.oneof(
  fc.record({ kind: fc.constant('spawn'), row }),
  fc.record({ kind: fc.constant('spawnMany'), row, count: fc.nat(150) }),
  fc.record({ kind: fc.constant('destroy'), pick, run: fc.nat(80) }),
  fc.record({ kind: fc.constant('assign'), pick, row }),
  fc.record({ kind: fc.constant('tick') }),
  fc.record({ kind: fc.constant('take'), feed: fc.nat(2) }),
);
type Operation = typeof operation extends fc.Arbitrary<infer T> ? T : never;

const valuesOf = ({ x, value, frozen }: Row) => [
  ...(x === undefined ? [] : [Position({ x })]),
  ...(value === undefined ? [] : [Health({ value })]),
  ...(frozen ? [Frozen] : []),
];

const sorted = (ids: Iterable<number>) => [...ids].sort((a, b) => a - b);

/** What a feed's reader knows of Health, from batches alone. */
class Replica {
  readonly values = new Map<number, number | undefined>();

  apply(batch: Batch, model: Model): void {
    const { added, changed, removed } = batch.of(Health);
    const listed = [...added.entities, ...changed.entities, ...removed];
    expect(new Set(listed).size).toBe(listed.length);
    expect([...added.entities].filter((id) => this.values.has(id))).toEqual([]);
    expect([...changed.entities, ...removed].filter((id) => !this.values.has(id))).toEqual([]);
    expect([...batch.destroyed].filter((id) => model.has(id))).toEqual([]);
    expect([...removed].filter((id) => !model.has(id) && !batch.destroyed.includes(id))).toEqual(
      [],
    );

    for (const id of removed) this.values.delete(id);
    for (const { entities, fields } of [added, changed]) {
      entities.forEach((id, index) => this.values.set(id, fields.value[index]));
    }
    const holders = [...model].filter(([, { value }]) => value !== undefined);
    expect(this.values).toEqual(new Map(holders.map(([id, { value }]) => [id, value])));
  }
}

function play(world: World, operations: readonly Operation[]): void {
  const model: Model = new Map();
  const issued: number[] = [];
  const readers = new Map<number, { replica: Replica; take: () => Batch }>();
  const queries = [
    { query: world.query(), holds: () => true },
    { query: world.query(not(Frozen)), holds: (r: Row) => !r.frozen },
    {
      query: world.query(Position, Health, not(Frozen)),
      holds: (r: Row) => r.x !== undefined && r.value !== undefined && !r.frozen,
    },
  ];
  const born = (id: number, values: Row) => {
    issued.push(id);
    model.set(id, { ...values });
  };

  for (const step of operations) {
    if (step.kind === 'spawn') {
      born(world.spawn(...valuesOf(step.row)), step.row);
    } else if (step.kind === 'spawnMany') {
      for (const id of world.spawnMany(step.count, ...valuesOf(step.row))) born(id, step.row);
    } else if (step.kind === 'destroy') {
      const ids = issued.slice(step.pick % issued.length).slice(0, step.run);
      expect(ids.map((id) => world.destroy(id))).toEqual(ids.map((id) => model.delete(id)));
    } else if (step.kind === 'assign') {
      const id = [...model.keys()][step.pick % model.size];
      if (id === undefined) continue;
      const { x, value, frozen } = step.row;
      if (x === undefined) world.remove(id, Position);
      else world.set(id, Position, { x });
      if (value === undefined) world.remove(id, Health);
      else world.set(id, Health, { value });
      if (frozen) world.set(id, Frozen);
      else world.remove(id, Frozen);
      model.set(id, { ...step.row });
    } else if (step.kind === 'tick') {
      world.tick(1);
      for (const [id, entity] of model) {
        if (entity.value === undefined || entity.frozen) continue;
        if (entity.value-- <= 0) model.delete(id);
      }
    } else {
      const feed = readers.has(step.feed) ? undefined : world.watch([Position, Health]);
      if (feed) readers.set(step.feed, { replica: new Replica(), take: () => feed.take() });
      const reader = readers.get(step.feed);
      reader?.replica.apply(reader.take(), model);
    }

    for (const { query, holds } of queries) {
      const expected = sorted([...model].filter(([, r]) => holds(r)).map(([id]) => id));
      expect(sorted(query).join()).toBe(expected.join());
      expect(query.count).toBe(expected.length);
    }
  }

  expect(new Set(issued).size).toBe(issued.length);
  const observe = (id: number) =>
    world.alive(id)
      ? {
          x: world.get(id, Position)?.x,
          value: world.get(id, Health)?.value,
          frozen: world.has(id, Frozen),
        }
      : undefined;
  expect(issued.map(observe)).toEqual(issued.map((id) => model.get(id)));
}

test.each(['wasm', 'js'] as const)('random operations agree with a model, as %s', async (run) => {
  await fc.assert(
    fc.asyncProperty(fc.array(operation, { maxLength: 60, size: 'max' }), async (operations) => {
      const world = await createWorld({ rules: [decay], run });
      try {
        play(world, operations);
      } finally {
        world.dispose();
      }
    }),
    { seed: 20, numRuns: 80 },
  );
});

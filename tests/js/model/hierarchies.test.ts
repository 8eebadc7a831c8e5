/** A compiled rule may take a hierarchy in any order that cannot show, against the object store. */

import { component, createWorld, emits, entity, event, f64, follow } from 'precept-ecr';
import { lookup, not, parentsFirst, read, resource, rule, write } from 'precept-ecr';
import { objectStore } from 'precept-ecr/object-store';
import { expect, test } from 'vitest';
import { Dice } from './dice.ts';

const Node = component('Node', { parent: entity, other: entity });
const Size = component('Size', { value: f64 });
const Skipped = component('Skipped');
const Last = resource('Last', { value: f64 });
const Seen = event('Seen', { value: f64 });

const size = { size: read(Size) };
const own = { node: read(Node), size: write(Size), skipped: not(Skipped) };
const query = { ...own, parent: follow('node.parent', size) };
const order = parentsFirst('node.parent');

const RULES = [
  rule('reads its parent', {
    query,
    order,
    body: ({ size, parent }) => ({ size: { value: size.value + (parent?.size.value ?? 1) } }),
  }),
  rule('reads another', {
    query: { ...own, other: follow('node.other', size) },
    order,
    body: ({ other }) => other && { size: { value: other.size.value + 1 } },
  }),
  rule('reads past a parent that may be no member', {
    query: {
      ...own,
      parent: follow('node.parent', { node: read(Node), above: follow('node.parent', size) }),
    },
    order,
    body: ({ parent }) => parent?.above && { size: { value: parent.above.size.value + 1 } },
  }),
  rule('looks another up', {
    query: { ...own, find: lookup(size) },
    order,
    body: ({ node, find }) => ({ size: { value: (find(node.other)?.size.value ?? 0) + 1 } }),
  }),
  rule('writes its parent', {
    query: { node: read(Node), ...size, parent: follow('node.parent', { size: write(Size) }) },
    order,
    body: ({ size, parent }) =>
      parent && { parent: { size: { value: parent.size.value / 2 + size.value } } },
  }),
  rule('writes a resource', {
    query: { ...own, last: write(Last) },
    order,
    body: ({ size, last }) => ({ size: { value: last.value }, last: { value: size.value } }),
  }),
  rule('emits', {
    query: { ...query, seen: emits(Seen) },
    order,
    body: ({ size }) => ({ seen: { value: size.value } }),
  }),
];

test.each(RULES)('a rule that $name', async (tested) => {
  const hashes = [];
  for (const options of [{}, { store: objectStore() }]) {
    using world = await createWorld({ ...options, rules: [tested] });
    const dice = new Dice(1);
    const spawned = Array.from({ length: 300 }, (_, value) => world.spawn(Node, Size({ value })));
    const ids = dice.some(spawned, spawned.length);
    ids.forEach((id, rank) => {
      const parent = rank < 3 ? null : ids[dice.below(rank)];
      world.set(id, Node, { parent, other: dice.pick(ids) });
      if (dice.percent(20)) world.set(id, Skipped);
    });
    // The last runs have kept tuples.
    for (let tick = 0; tick < 4; tick++) world.tick(1);
    hashes.push(world.hash());
  }
  expect(hashes[0]).toBe(hashes[1]);
});

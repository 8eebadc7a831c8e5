/** The simulation neither recurses on a hierarchy nor tests every pair. */

import {
  all,
  follow,
  i32,
  near,
  parentsFirst,
  read,
  resource,
  rule,
  same,
  write,
} from 'precept-ecr';
import { expect, test } from 'vitest';
import { Node, onObjects, Position } from './fixtures.ts';

const measure = rule('measure', {
  query: { node: write(Node), up: follow('node.parent', { node: read(Node) }) },
  order: parentsFirst('node.parent'),
  body: ({ up }) => ({ node: { depth: up ? up.node.depth + 1 : 0 } }),
});

test('a hierarchy 100,000 deep is ordered and destroyed', async () => {
  const world = await onObjects(measure);
  const ids = world.spawnMany(100_000, Node);
  for (let at = 1; at < ids.length; at++) world.set(ids[at - 1], Node, { parent: ids[at] });
  world.tick(1);
  expect(world.get(ids[0], Node)?.depth).toBe(99_999);
  world.destroy(ids[99_999]);
  expect(world.query().count).toBe(0);
});

test('a cycle is refused', async () => {
  const world = await onObjects(measure);
  const id = world.spawn(Node);
  world.set(id, Node, { parent: world.spawn(Node({ parent: id })) });
  expect(() => world.tick(1)).toThrow(/rule "measure" .* entity 1 is its own ancestor/);
});

// Testing all 400 million pairs would outlast the test's time limit.
const SIZE = 20_000;
const inLine = (index: number) => (index === 0 ? 1e30 : index);
test.each([
  ['a radius, with an outlier', near('pos', 'others.pos', 1), inLine, 2 * (SIZE - 2)],
  ['the nearest, in a heap', near('pos', 'others.pos', 1, { nearest: 2 }), () => 0, 2 * SIZE],
  ['equal fields', same('pos.x', 'others.pos.x'), (index: number) => index >> 1, SIZE],
])('joins by %s', async (_, combine, place, pairs) => {
  const Total = resource('Total', { pairs: i32 });
  const count = rule('count', {
    query: { pos: read(Position), others: all({ pos: read(Position) }), total: write(Total) },
    combine: combine as never,
    body: ({ others, total }) => ({ total: { pairs: total.pairs + others.length } }),
  });
  const world = await onObjects(count);
  world.spawnMany(SIZE, Position({ x: Array.from({ length: SIZE }, (_, at) => place(at)) }));
  world.tick(1);
  expect(world.get(Total)).toEqual({ pairs });
});

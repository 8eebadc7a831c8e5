/**
 * The five cases of the public ecs-benchmark table, at its sizes. The two structural cases clear up
 * first and then make, which is the same work, so that a tick leaves something to check.
 */

import type { Scene } from '../contest.ts';
import { onEveryEngine } from '../engines/index.ts';
import type { Part, Workload } from '../engines/workload.ts';
import { fragmentedSystems, packedSystems, simpleSystems } from '../loops/public-cases.ts';
import { addRemoveRules, cycleRules, Data, fragmentedRules } from '../rules/public-cases.ts';
import { LETTERS, packedRules, simpleRules } from '../rules/public-cases.ts';
import { fresh } from './populations.ts';

const PARTS = new Map(
  [...LETTERS, Data].map((component, number): [string, Part] => [
    component.name.toLowerCase(),
    { component, type: 'i32', of: (index) => ({ value: (index % 1000) + number }) },
  ]),
);

interface Case extends Pick<Workload, 'rules' | 'systems' | 'structural'> {
  readonly about: string;
  readonly size: number;
  /** Equal groups, spawned one after another. */
  readonly shapes: readonly string[][];
}

function publicCase({ about, size, shapes, ...work }: Case): Scene {
  const names = new Set([...shapes.flat(), ...(work.structural ? ['b'] : [])]);
  const others = work.structural ? 'bench/engines/piecs.ts' : 'bench/loops/public-cases.ts';
  return {
    about,
    sources: ['bench/rules/public-cases.ts', others],
    sizes: [size],
    ...onEveryEngine({
      ...work,
      parts: Object.fromEntries([...PARTS].filter(([name]) => names.has(name))),
      populate: (count) => fresh(count, (i) => shapes[Math.floor((i * shapes.length) / count)]),
    }),
  };
}

export const publicCases = {
  packed: publicCase({
    about: 'Every entity has five components, and five rules each double one value.',
    size: 1000,
    shapes: [[...'abcde']],
    rules: packedRules,
    systems: packedSystems,
  }),
  simple: publicCase({
    about: 'Four groups of entities. Three rules swap the values of A and B, C and D, and C and E.',
    size: 4000,
    shapes: ['ab', 'abc', 'abcd', 'abce'].map((letters) => [...letters]),
    rules: simpleRules,
    systems: simpleSystems,
  }),
  fragmented: publicCase({
    about: '26 kinds of entity share one component. One rule doubles it, and another doubles Z.',
    size: 2600,
    shapes: LETTERS.map(({ name }) => [name.toLowerCase(), 'data']),
    rules: fragmentedRules,
    systems: fragmentedSystems,
  }),
  'entity-cycle': publicCase({
    about: 'Each entity spawns another, and those are destroyed again.',
    size: 1000,
    shapes: [['a']],
    rules: cycleRules,
    systems: [],
    structural: 'cycle',
  }),
  'add-remove': publicCase({
    about: 'Each entity gains a component, and loses it again.',
    size: 1000,
    shapes: [['a']],
    rules: addRemoveRules,
    systems: [],
    structural: 'add-remove',
  }),
};

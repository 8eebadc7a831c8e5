import type { WorldOptions } from 'precept-ecr';
import { objectStore } from 'precept-ecr/object-store';

/** One of the ways in which a world can run. None may show in its state. */
export interface Way {
  readonly name: string;
  readonly world: () => WorldOptions;
  /** Added to every rule. */
  readonly rule: object;
}

/** The first is the plain one, which the others are held to. A grain forces threads on small work. */
export const WAYS: readonly Way[] = [
  { name: 'on the object store', world: () => ({ store: objectStore() }), rule: {} },
  { name: 'as JS', world: () => ({ run: 'js' }), rule: { impure: true } },
  { name: 'as JS with cached conditions', world: () => ({ run: 'js' }), rule: { impure: false } },
  { name: 'compiled', world: () => ({}), rule: { impure: true } },
  { name: 'compiled with cached conditions', world: () => ({}), rule: { impure: false } },
  {
    name: 'compiled on 4 threads',
    world: () => ({ threads: 4 }),
    rule: { parallel: { grain: 8 } },
  },
  {
    name: 'compiled on 4 threads with cached conditions',
    world: () => ({ threads: 4 }),
    rule: { impure: false, parallel: { grain: 64 } },
  },
];

import { constantOf, isCount, type Node } from '../ir/node.ts';
import { getCell, type Key } from './cells.ts';
import type { Machine, State } from './machine.ts';
import { numberValue, restrict, type Value } from './value.ts';

interface Counter {
  readonly cell: number;
  readonly key: Key;
  readonly first: Node;
  /** Its value as a pass begins, in the current round. */
  value: Node;
  /** The lengths of lists that it is below whenever a pass begins. */
  bounds: readonly Node[];
}

const soleNumber = ([first, ...others]: Value) =>
  first?.kind === 'number' && others.length === 0 ? first.node : undefined;

/**
 * The variables of one loop that start at a constant and go up by 1 in each pass, and so follow from
 * the IR's `pass`. One that stays below a list's length indexes it with no check, and bounds the
 * loop. Both are guessed from the first pass, assumed for any pass, and then proved for the next.
 */
export class Counters {
  readonly #m: Machine;
  readonly #entered: Node;
  #counters: Counter[] = [];

  constructor(m: Machine, entered: Node) {
    this.#m = m;
    this.#entered = entered;
  }

  get bounded(): boolean {
    return this.#counters.some((it) => it.bounds.length > 0);
  }

  /** Takes up a variable that a pass has changed from `before`, if it seems to be a counter. */
  consider(cell: number, key: Key, before: Value, continuing: State): void {
    const first = soleNumber(before);
    if (!first || constantOf(first) === undefined || !isCount(first)) return;
    const bounds = this.#above(first, [...this.#m.graph.lengths], this.#entered);
    const counter = { cell, key, first, value: first, bounds };
    if (this.#advances(counter, continuing)) this.#counters.push(counter);
  }

  beginPass(loop: Node): void {
    const { graph } = this.#m;
    for (const counter of this.#counters) {
      counter.value = graph.sum(graph.compute('pass', loop), counter.first);
      graph.declareBounds(counter.value, counter.bounds);
      this.#m.write(counter.cell, counter.key, numberValue(counter.value));
    }
  }

  /** Whether all that was assumed holds for the next pass. What does not is given up. */
  confirm(continuing: State): boolean {
    const claims = () => this.#counters.reduce((sum, it) => sum + 1 + it.bounds.length, 0);
    const assumed = claims();
    this.#counters = this.#counters.filter((it) => this.#advances(it, continuing));
    for (const it of this.#counters)
      it.bounds = this.#above(this.#next(it), it.bounds, continuing.path);
    return claims() === assumed;
  }

  #next({ value }: Counter): Node {
    return this.#m.graph.compute('add', value, this.#m.graph.number(1));
  }

  #advances(counter: Counter, { path, cells }: State): boolean {
    const value = getCell(cells, counter.cell)?.get(counter.key) ?? [];
    const possible = restrict(value, (it) => !this.#m.graph.excludes(it.guard, path));
    return soleNumber(possible) === this.#next(counter);
  }

  /** Those of `bounds` that are greater than `node` wherever `known` holds. */
  #above(node: Node, bounds: readonly Node[], known: Node): Node[] {
    const { graph } = this.#m;
    return bounds.filter((it) => graph.excludes(known, graph.not(graph.compare('less', node, it))));
  }
}

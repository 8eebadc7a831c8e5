import type { Node } from '../ir/node.ts';
import { combineCells, getCell, type Key } from './cells.ts';
import { Counters } from './counters.ts';
import type { Machine, State } from './machine.ts';
import { gatherPushes, lengthOfSlot, type Push, type LoopOutput } from './loop-output.ts';
import { Shapes, type Shape } from './shapes.ts';
import { ABSENT, only, type Value } from './value.ts';

/** A variable, property or element from before the loop that a pass assigns. */
interface Variable {
  readonly cell: number;
  readonly key: Key;
  readonly shape: Shape;
}

/** An array from before the loop that a pass pushes onto. */
interface Growth {
  readonly cell: number;
  /** The slot that holds the loop's output; what a pass pushes follows it. */
  readonly slot: number;
  /** The carries of that output in the current round. */
  length: Node;
  extent: Node;
  pushes: readonly Push[];
  nextExtent: Node;
}

/**
 * What one loop carries from pass to pass. It starts as nothing, and each round of evaluating the
 * pass adds what that round changed, until a round adds nothing.
 */
export class Carried {
  readonly counters: Counters;
  readonly #m: Machine;
  readonly #before: State;
  readonly #entered: Node;
  readonly #firstId: number;
  readonly #shapes: Shapes;
  readonly #variables = new Map<string, Variable>();
  readonly #growths = new Map<number, Growth>();
  #carries: Node[] = [];

  constructor(m: Machine, entered: Node) {
    this.#m = m;
    this.#before = m.state;
    this.#entered = entered;
    this.#firstId = m.newId();
    this.#shapes = new Shapes(m, this.#firstId);
    this.counters = new Counters(m, entered);
  }

  /** Goes from the state before the loop to the state as any pass begins. */
  beginPass(loop: Node): void {
    const m = this.#m;
    const { graph } = m;
    const firsts: Node[] = [];
    for (const { cell, key, shape } of this.#variables.values()) {
      this.#shapes.flatten(shape, this.#firstValue(cell, key), firsts);
    }
    this.#carries = firsts.map((first) => graph.carry(loop, first));
    this.#assign(this.#carries);
    this.counters.beginPass(loop);
    for (const growth of this.#growths.values()) {
      growth.length = graph.carry(loop, graph.number(0));
      growth.extent = graph.carry(loop, graph.number(0));
      this.#writeOutput(growth, { length: growth.length, extent: growth.extent });
    }
    m.state = { path: this.#entered, cells: m.state.cells };
  }

  /**
   * Takes in the state as a pass ends, of which `continuing` is the part that goes on to another pass.
   * Returns whether everything was already being carried.
   */
  settle(continuing: State): boolean {
    const m = this.#m;
    const known = this.#variables.size + this.#growths.size;
    this.#shapes.startRound();
    const counted = this.counters.confirm(continuing);
    this.#findChanges(continuing);
    for (const { cell, key, shape } of this.#variables.values()) {
      this.#shapes.widen(shape, m.read(cell, key));
    }
    if (!counted || this.#shapes.grew || this.#variables.size + this.#growths.size > known)
      return false;

    const pushed = new Set<number>();
    for (const growth of this.#growths.values()) {
      const gathered = gatherPushes(m, this.#appended(growth), growth.extent, this.#firstId);
      growth.pushes = gathered.pushes;
      growth.nextExtent = gathered.nextIndex;
      for (const push of growth.pushes) for (const id of push.reached) pushed.add(id);
    }
    return !this.#shapes.markCopies(pushed);
  }

  /** Gives each carry its value for the next pass. */
  endPass(): void {
    const m = this.#m;
    const { graph } = m;
    const nexts: Node[] = [];
    for (const { cell, key, shape } of this.#variables.values()) {
      this.#shapes.flatten(shape, m.read(cell, key), nexts);
    }
    for (const [at, carry] of this.#carries.entries()) graph.next(carry, nexts[at] ?? carry);
    for (const growth of this.#growths.values()) {
      const lengths = this.#appended(growth).map((slot) => lengthOfSlot(graph, slot));
      const length = lengths.reduce((a, b) => graph.sum(a, b), growth.length);
      graph.next(growth.length, length);
      graph.next(growth.extent, growth.nextExtent);
    }
  }

  /** Goes to the state after the loop. */
  leave(): void {
    const { graph } = this.#m;
    this.#m.state = this.#before;
    this.#assign(this.#carries.map((carry) => graph.result(carry)));
    for (const growth of this.#growths.values()) {
      const [length, extent] = [graph.result(growth.length), graph.result(growth.extent)];
      this.#writeOutput(growth, { length, extent, pushes: growth.pushes });
    }
  }

  /** Where in the source passes make what they hand on to the next: arrays first, then objects. */
  allocationSites() {
    return this.#shapes.allocationSites();
  }

  #firstValue(cell: number, key: Key): Value {
    return getCell(this.#before.cells, cell)?.get(key) ?? ABSENT;
  }

  #appended({ cell, slot }: Growth): Value[] {
    return [...this.#m.cell(cell).values()].slice(slot + 1).map((it) => this.#m.narrow(it));
  }

  #assign(nodes: readonly Node[]): void {
    let taken = 0;
    const take = () => {
      const node = nodes[taken++];
      if (!node) throw new Error('a shape needs more nodes than it gave');
      return node;
    };
    for (const { cell, key, shape } of this.#variables.values()) {
      this.#m.write(cell, key, this.#shapes.build(shape, take));
    }
  }

  #writeOutput({ cell, slot }: Growth, parts: Omit<LoopOutput, 'id' | 'entered' | 'origin'>): void {
    const ref = {
      ...parts,
      id: this.#m.newId(),
      entered: this.#entered,
      origin: this.#m.arraySites.get(cell),
    };
    this.#m.write(cell, slot, only({ kind: 'loopOutput', ref }));
  }

  #findChanges(continuing: State): void {
    const zero = this.#m.graph.number(0);
    combineCells(this.#before.cells, this.#m.state.cells, (before, after, cell) => {
      for (const [key, value] of after) {
        const name = `${String(cell)} ${String(key)}`;
        if (value === before.get(key) || this.#variables.has(name)) continue;
        if (typeof key === 'string' || before.has(key)) {
          const shape: Shape = new Map();
          this.#shapes.widen(shape, this.#firstValue(cell, key));
          this.#variables.set(name, { cell, key, shape });
          this.counters.consider(cell, key, this.#firstValue(cell, key), continuing);
        } else if (!this.#growths.has(cell)) {
          const carries = { length: zero, extent: zero, nextExtent: zero };
          this.#growths.set(cell, { cell, slot: before.size, pushes: [], ...carries });
        }
      }
      return after;
    });
  }
}

/**
 * Which of a rule's arrays and objects are in scratch memory, and what each may hold. All start as
 * cells, which cost nothing when the rule runs. One that is used in a way that cells cannot follow is
 * **moved**: whatever its place in the source makes is then in memory. Each discovery makes the
 * compiler start again, until a round makes none.
 */
import type { Node } from '../ir/node.ts';
import type { Syntax } from '../source/source.ts';
import type { Content } from './value.ts';

/** One kind of value that a slot may hold. */
export interface SlotCase {
  /** Its node means nothing. A choice has all the items that the slot may hold. */
  content: Content;
  readonly tag: number;
  /** Its alias class: see `column` under `load` in ops.def. */
  readonly column: number;
}

/** A property, or every element. It is 8 bytes, and 8 more for a tag if it has several cases. */
export interface Slot {
  /** By `identityOf`. */
  readonly cases: Map<unknown, SlotCase>;
  readonly tagColumn: number;
}

/** The form in memory of all the objects, or all the arrays, that one place in the source makes. */
export interface Layout {
  readonly properties: Map<string, Slot>;
  /** Holds an array's elements, or the values of an object's number keys. */
  readonly elements: Slot;
  readonly keyColumn: number;
  /** An object's number keys: none, only ever set, or also looked up. */
  entries: 'none' | 'written' | 'read';
  /** What this round has written to them: numbers that last the visit, and `undefined` for all else. */
  readonly values: Set<Node | undefined>;
}

/** The first element's address, and the count of elements. */
export interface Span {
  readonly address: Node;
  readonly length: Node;
}

export type AllocationKind = 'object' | 'array';

/** A set of strings that joins enlarge more often than this is taken to have no bound. */
const MAX_GAINS = 4;

export class Layouts {
  /** Whether this round has made a discovery. */
  grew = false;
  /** The functions of the rule that load, store or call the core, and so run a visit at a time. */
  readonly sequential = new Set<'when' | 'body'>();
  /** The function that is being compiled. */
  compiling: 'when' | 'body' = 'when';
  /** The strings that joins have made while compiling. */
  readonly joined = new Set<unknown>();
  /** Whether a join feeds itself, through a loop or memory. The running rule then does the joining. */
  joinsLate = false;
  /** Counts loads, stores and calls of the core. */
  accesses = 0;
  /** By the address of a typed array's header, what is known to be in it. */
  readonly spans = new WeakMap<Node, Span>();
  readonly #bySite = {
    object: new Map<Syntax | undefined, Layout>(),
    array: new Map<Syntax | undefined, Layout>(),
  };
  readonly #gains = new WeakMap<object, number>();
  #columns = 0;

  at(kind: AllocationKind, site: Syntax | undefined): Layout | undefined {
    return this.#bySite[kind].get(site);
  }

  move(kind: AllocationKind, site: Syntax | undefined): Layout {
    let layout = this.at(kind, site);
    if (!layout) {
      const [elements, keyColumn] = [this.newSlot(), this.newColumn()];
      layout = { properties: new Map(), elements, keyColumn, entries: 'none', values: new Set() };
      this.#bySite[kind].set(site, layout);
    }
    return layout;
  }

  startRound(): void {
    this.grew = false;
    for (const { values } of this.#bySite.object.values()) values.clear();
  }

  newSlot(): Slot {
    this.grew = true;
    return { cases: new Map(), tagColumn: this.newColumn() };
  }

  newColumn(): number {
    return ++this.#columns;
  }

  /** Notes that a slot, or a variable of a loop, may now hold these constants too. */
  noteGained(holder: object, items: readonly unknown[]): void {
    if (this.joinsLate || !items.some((it) => this.joined.has(it))) return;
    const gains = (this.#gains.get(holder) ?? 0) + 1;
    this.#gains.set(holder, gains);
    if (gains > MAX_GAINS) this.joinsLate = this.grew = true;
  }

  noteAccess(): void {
    this.accesses++;
    this.grew ||= !this.sequential.has(this.compiling);
    this.sequential.add(this.compiling);
  }
}

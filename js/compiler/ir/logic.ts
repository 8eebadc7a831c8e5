import { ALWAYS, Decisions, NEVER, type Decision } from './decisions.ts';
import { FALSE, FIRST_FREE_ID, TRUE, operand, type Node, type Op } from './node.ts';

/** How far `assume` looks into a condition. */
const ASSUME_DEPTH = 6;

/** Makes nodes, never the same one twice, and keeps conditions simple. */
export class Logic {
  readonly decisions = new Decisions();
  /** Counts work against the rule's limit. */
  readonly spend: (steps: number) => void;
  readonly #interned = new Map<string, Node>();
  /** The node that stands for each meaning, and the order in which they were chosen. */
  #representatives = new Map<Decision, Node>();
  #chosen: Decision[] = [];
  #nextId = FIRST_FREE_ID;

  constructor(spend: (steps: number) => void) {
    this.spend = spend;
  }

  not(a: Node): Node {
    return a.op === 'invert' ? operand(a, 0) : this.condition('invert', [a], -a.meaning);
  }

  both(a: Node, b: Node): Node {
    return this.condition('both', [a, b], this.decisions.and(a.meaning, b.meaning));
  }

  either(a: Node, b: Node): Node {
    return this.condition('either', [a, b], this.decisions.or(a.meaning, b.meaning));
  }

  any(conditions: readonly Node[]): Node {
    return conditions.reduce((a, b) => this.either(a, b), FALSE);
  }

  /** Whether the two are known never to hold together. */
  excludes(a: Node, b: Node): boolean {
    return this.decisions.and(a.meaning, b.meaning) === NEVER;
  }

  /** A condition that agrees with `condition` wherever `known` holds, and is no more complex. */
  assume(condition: Node, known: Node): Node {
    return this.#assume(condition, known.meaning, ASSUME_DEPTH);
  }

  /** A point to which `forget` can go back. */
  get remembered(): number {
    return this.#chosen.length;
  }

  /**
   * Stops offering the conditions made since then in place of equivalent ones. They may be built
   * from the values of a loop that has ended, even if their meaning does not depend on those.
   */
  forget(remembered: number): void {
    for (const meaning of this.#chosen.splice(remembered)) this.#representatives.delete(meaning);
  }

  /** Runs `build`, which adds to a loop that has ended, without reusing other code's conditions. */
  isolated(build: () => void): void {
    const [representatives, chosen] = [this.#representatives, this.#chosen];
    [this.#representatives, this.#chosen] = [new Map<Decision, Node>(), []];
    build();
    [this.#representatives, this.#chosen] = [representatives, chosen];
  }

  protected selectCondition(test: Node, a: Node, b: Node): Node {
    if (a === TRUE) return this.either(test, b);
    if (b === FALSE) return this.both(test, a);
    if (a === FALSE) return this.both(this.not(test), b);
    if (b === TRUE) return this.either(this.not(test), a);
    const meaning = this.decisions.or(
      this.decisions.and(test.meaning, a.meaning),
      this.decisions.and(-test.meaning, b.meaning),
    );
    return this.condition('select', [test, a, b], meaning);
  }

  /** A boolean node. Without a `meaning` it is taken to be independent of all others. */
  protected condition(
    op: Op,
    operands: readonly Node[],
    meaning?: Decision,
    immediates: readonly number[] = [],
  ): Node {
    if (meaning === ALWAYS) return TRUE;
    if (meaning === NEVER) return FALSE;
    if (meaning !== undefined) {
      const same =
        operands.find((it) => it.meaning === meaning) ?? this.#representatives.get(meaning);
      if (same) return same;
    }
    const node = this.intern(op, operands, immediates);
    node.meaning ||= meaning ?? this.decisions.variable();
    if (!this.#representatives.has(node.meaning)) {
      this.#representatives.set(node.meaning, node);
      this.#chosen.push(node.meaning);
    }
    return node;
  }

  protected intern(
    op: Op,
    operands: readonly Node[],
    immediates: readonly number[] = [],
    immediatesKey = immediates.map((it) => (Object.is(it, -0) ? '-0' : it)).join(),
  ): Node {
    this.spend(1);
    const key = `${op} ${operands.map((it) => it.id).join()} ${immediatesKey}`;
    let node = this.#interned.get(key);
    if (!node) this.#interned.set(key, (node = this.create(op, operands, immediates)));
    return node;
  }

  protected create(op: Op, operands: readonly Node[], immediates: readonly number[] = []): Node {
    let leaves = op === 'number' ? 1 : 0;
    const [, a, b] = operands;
    if (op === 'select' && a?.leaves && b?.leaves) leaves = a.leaves + b.leaves;
    const varies = op === 'loop' || operands.some((it) => it.varies);
    return { id: this.#nextId++, op, operands, immediates, meaning: 0, leaves, varies };
  }

  #assume(condition: Node, known: Decision | undefined, depth: number): Node {
    if (known === undefined || known === ALWAYS) return condition;
    this.spend(1);
    if (this.decisions.and(known, condition.meaning) === NEVER) return FALSE;
    if (this.decisions.and(known, -condition.meaning) === NEVER) return TRUE;
    if (depth === 0) return condition;
    const { op } = condition;
    if (op === 'invert') return this.not(this.#assume(operand(condition, 0), known, depth - 1));
    if (op !== 'both' && op !== 'either') return condition;

    // Each side matters only where the other does not settle the outcome.
    const sign = op === 'both' ? 1 : -1;
    const given = (other: Node) => this.decisions.and(known, sign * other.meaning);
    const b = this.#assume(operand(condition, 1), given(operand(condition, 0)), depth - 1);
    const a = this.#assume(operand(condition, 0), given(b), depth - 1);
    return this[op](a, b);
  }
}

import { ALWAYS, type Decision } from './decisions.ts';
import { FOLDS } from './folds.ts';
import { Logic } from './logic.ts';
import { FALSE, TRUE, constantOf, isCount, operand, truth, type Node, type Op } from './node.ts';

const COMPARISONS = {
  equal: (a: number, b: number) => a === b,
  less: (a: number, b: number) => a < b,
  less_equal: (a: number, b: number) => a <= b,
};

/** Their results are whole numbers wherever they are finite. */
const WHOLE = new Set<Op>([
  ...(['floor', 'ceil', 'round', 'trunc', 'bit_and', 'bit_or', 'bit_xor'] as const),
  ...(['shift_left', 'shift_right', 'shift_right_unsigned'] as const),
]);

/** A test or lookup is moved to the constants of a selection among at most this many. */
const MAX_LEAVES = 16;
/** The most options of a `oneOf` field for which it is known that exactly one holds. */
const MAX_TRACKED_OPTIONS = 64;
/** Beyond this many comparisons, `among` uses a table. */
const MAX_COMPARISONS = 4;

const isSmallSelection = (node: Node) => node.leaves > 0 && node.leaves <= MAX_LEAVES;

/** The IR of one rule while it is built. Constants fold; there is no floating-point algebra. */
export class Graph extends Logic {
  /** The effects, in order. The program is these and what they depend on. */
  readonly effects: Node[] = [];
  /** Each carry's `next` and each loop's `repeat`, which are in the program only if that is. */
  readonly closers = new Map<Node, Node>();
  /** The lengths of the rule's `all` lists. */
  readonly lengths = new Set<Node>();
  readonly #bounds = new Map<Node, readonly Node[]>();
  readonly #optionMeanings = new Map<Node, Decision[]>();
  readonly #positions = new WeakMap<readonly unknown[], Map<unknown, number>>();
  readonly #tableKeys = new WeakMap<readonly number[], string>();
  readonly #tableKeysByContent = new Map<string, string>();

  number(value: number): Node {
    return this.intern('number', [], [value]);
  }

  /** `field`, `element` and `present` take the position of a member if the term is within an `all` list. */
  field(term: number, field: number, member?: Node): Node {
    return this.intern(member ? 'item' : 'field', member ? [member] : [], [term, field]);
  }

  element(term: number, first: number, count: number, index: Node, member?: Node): Node {
    const operands = member ? [member, index] : [index];
    return this.intern(member ? 'item_element' : 'element', operands, [term, first, count]);
  }

  present(term: number, member?: Node): Node {
    if (member) return this.condition('item_present', [member], undefined, [term]);
    return this.condition('present', [], undefined, [term]);
  }

  length(list: number): Node {
    const length = this.intern('length', [], [list]);
    this.lengths.add(length);
    return length;
  }

  spawned(term: number, index: Node): Node {
    return this.intern('spawned', [index], [term]);
  }

  /** Records that `node` is less than each of `bounds`, wherever it is used. */
  declareBounds(node: Node, bounds: readonly Node[]): void {
    this.#bounds.set(node, [...(this.#bounds.get(node) ?? []), ...bounds]);
  }

  /** Records that `node` equals at most one of 0 to `count` - 1, and just one if `exhaustive`. */
  declareOptions(node: Node, count: number, exhaustive: boolean): void {
    if (count > MAX_TRACKED_OPTIONS || this.#optionMeanings.has(node)) return;
    const variables = Array.from({ length: count }, () => this.decisions.variable()).reverse();
    const meanings: Decision[] = [];
    let noEarlier: Decision | undefined = ALWAYS;
    for (const [option, variable] of variables.entries()) {
      const last = exhaustive && option === count - 1;
      const meaning = last ? noEarlier : this.decisions.and(noEarlier, variable);
      if (meaning === undefined) return;
      meanings.push(meaning);
      noEarlier = this.decisions.and(noEarlier, -variable);
    }
    this.#optionMeanings.set(node, meanings);
  }

  /** An operation from numbers to a number. */
  compute(op: Op, ...operands: Node[]): Node {
    const fold = FOLDS[op];
    if (!fold || !operands.every((it) => it.op === 'number')) return this.intern(op, operands);
    const [a = NaN, b = NaN] = operands.map(constantOf);
    const folded = fold(a, b);
    return folded === undefined ? this.intern(op, operands) : this.number(folded);
  }

  /** The sum of two counts, which are never -0. */
  sum(a: Node, b: Node): Node {
    if (constantOf(a) === 0) return b;
    return constantOf(b) === 0 ? a : this.compute('add', a, b);
  }

  compare(op: keyof typeof COMPARISONS, a: Node, b: Node): Node {
    const [left, right] = [constantOf(a), constantOf(b)];
    const holds = COMPARISONS[op];
    if (right !== undefined && isSmallSelection(a)) {
      return this.#mapLeaves(a, (leaf) => truth(holds(leaf, right)));
    }
    if (left !== undefined && isSmallSelection(b)) {
      return this.#mapLeaves(b, (leaf) => truth(holds(left, leaf)));
    }
    if (Number.isNaN(left) || Number.isNaN(right)) return FALSE;
    if (op === 'less' && this.#bounds.get(a)?.includes(b)) return TRUE;
    if (op === 'less_equal' && left === 0 && isCount(b)) return TRUE;
    if (op !== 'equal') return this.condition(op, [a, b]);
    if (right === 0 && a.op === 'length') return this.not(this.truthy(a));
    if (left !== undefined || (right === undefined && a.id > b.id)) return this.compare(op, b, a);
    const meaning = right === undefined ? undefined : this.#optionMeanings.get(a)?.[right];
    return this.condition(op, [a, b], meaning);
  }

  is(node: Node, value: number): Node {
    return this.compare('equal', node, this.number(value));
  }

  isNaN(node: Node): Node {
    return this.not(this.compare('equal', node, node));
  }

  /** As `Object.is`. */
  sameValue(a: Node, b: Node): Node {
    const inverse = (node: Node) => this.compute('divide', this.number(1), node);
    const sameSign = this.either(this.truthy(a), this.compare('equal', inverse(a), inverse(b)));
    return this.select(
      this.compare('equal', a, b),
      sameSign,
      this.both(this.isNaN(a), this.isNaN(b)),
    );
  }

  truthy(node: Node): Node {
    if (isSmallSelection(node)) return this.#mapLeaves(node, (leaf) => truth(Boolean(leaf)));
    if (node.op === 'length') return this.compare('less', this.number(0), node);
    return this.condition('truthy', [node]);
  }

  /** Whether `index` is a whole number from 0 to `length` - 1. */
  isIndex(index: Node, length: Node): Node {
    const masks = index.op === 'bit_and' ? index.operands.map(constantOf) : [];
    const count = constantOf(length) ?? 0;
    if (masks.some((mask) => mask !== undefined && (mask | 0) >= 0 && (mask | 0) < count))
      return TRUE;
    const whole = WHOLE.has(index.op) || isCount(index);
    return this.both(
      this.both(
        this.compare('less_equal', this.number(0), index),
        this.compare('less', index, length),
      ),
      whole ? TRUE : this.compare('equal', this.compute('trunc', index), index),
    );
  }

  /** `isIndex` as one operation, which is quicker for integers and tells less while compiling. */
  within(index: Node, length: Node): Node {
    if (index.op === 'number' && length.op === 'number') return this.isIndex(index, length);
    return this.condition('is_index', [index, length]);
  }

  speculating(): Node {
    return this.condition('speculating', []);
  }

  pure(op: Op, operands: readonly Node[], immediates: readonly number[]): Node {
    return this.intern(op, operands, immediates);
  }

  /** A read of memory. It keeps its place among the effects, but is in the program only if its value is used. */
  load(operands: readonly Node[], immediates: readonly number[]): Node {
    this.spend(1);
    return this.create('load', operands, immediates);
  }

  /** The condition as a number, 1 or 0. */
  bit(condition: Node): Node {
    return this.select(condition, this.number(1), this.number(0));
  }

  select(test: Node, a: Node, b: Node): Node {
    if (test === TRUE || a === b) return a;
    if (test === FALSE) return b;
    if (a.meaning) return this.selectCondition(test, a, b);
    if (test.op === 'invert') return this.select(operand(test, 0), b, a);
    return this.intern('select', [test, a, b]);
  }

  lookup(table: readonly number[], index: Node): Node {
    if (isSmallSelection(index)) {
      return this.#mapLeaves(index, (leaf) => this.number(table[leaf] ?? 0));
    }
    if (table.length <= 1) return this.number(table[0] ?? 0);
    return this.intern('lookup', [index], table, this.#tableKey(table));
  }

  /** Where each item of a list stands. */
  positionsOf(items: readonly unknown[]): ReadonlyMap<unknown, number> {
    let positions = this.#positions.get(items);
    if (!positions) {
      this.spend(items.length / 8);
      positions = new Map(items.map((item, position) => [item, position]));
      this.#positions.set(items, positions);
    }
    return positions;
  }

  /** Turns a position in one list into the position in another that `positions` gives. */
  recode(positions: readonly number[], index: Node): Node {
    this.spend(positions.length / 16);
    return positions.every((to, from) => to === from) ? index : this.lookup(positions, index);
  }

  /** Whether `flags`, of ones and zeros, has a one at `index`, which is in range. */
  among(flags: readonly number[], index: Node): Node {
    this.spend(flags.length / 64);
    const ones = flags.reduce((count, flag) => count + flag, 0);
    const rarer = ones * 2 <= flags.length ? 1 : 0;
    if (Math.min(ones, flags.length - ones) > MAX_COMPARISONS) {
      return this.truthy(this.lookup(flags, index));
    }
    let found = FALSE;
    for (let at = flags.indexOf(rarer); at >= 0; at = flags.indexOf(rarer, at + 1)) {
      found = this.either(found, this.is(index, at));
    }
    return rarer ? found : this.not(found);
  }

  effect(op: Op, operands: readonly Node[], immediates: readonly number[] = []): Node {
    const effect = this.create(op, operands, immediates);
    this.effects.push(effect);
    return effect;
  }

  loop(scope: Node, enter: Node, fault: number): Node {
    return this.create('loop', [scope, enter], [fault]);
  }

  /** A loop that spends no budget cannot fail or hang, so it is left out if nothing needs it. */
  repeat(loop: Node, again: Node): void {
    const repeat = this.create('repeat', [loop, again]);
    if (loop.immediates[0] === 0) this.closers.set(loop, repeat);
    else this.effects.push(repeat);
  }

  carry(loop: Node, first: Node): Node {
    return this.#ofSameType(this.create('carry', [loop, first]), first);
  }

  next(carry: Node, value: Node): void {
    this.closers.set(carry, this.create('next', [carry, value]));
  }

  result(carry: Node): Node {
    return this.#ofSameType(this.create('result', [carry]), carry);
  }

  #ofSameType(node: Node, model: Node): Node {
    this.spend(1);
    if (model.meaning) node.meaning = this.decisions.variable();
    return node;
  }

  #mapLeaves(node: Node, map: (leaf: number) => Node): Node {
    const leaf = constantOf(node);
    if (leaf !== undefined) return map(leaf);
    const side = (position: number) => this.#mapLeaves(operand(node, position), map);
    return this.select(operand(node, 0), side(1), side(2));
  }

  #tableKey(table: readonly number[]): string {
    let key = this.#tableKeys.get(table);
    if (key === undefined) {
      this.spend(table.length / 8);
      const content = table.map((it) => (Object.is(it, -0) ? '-0' : it)).join();
      key = this.#tableKeysByContent.get(content) ?? String(this.#tableKeysByContent.size);
      this.#tableKeysByContent.set(content, key);
      this.#tableKeys.set(table, key);
    }
    return key;
  }
}

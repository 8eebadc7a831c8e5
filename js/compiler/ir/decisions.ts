/** A boolean function: a node's number, negated for its complement. Equal functions are `===`. */
export type Decision = number;

export const ALWAYS: Decision = 1;
export const NEVER: Decision = -1;

const STEPS_PER_OPERATION = 400;
/** Once this much work is done, only trivial operations succeed. */
const STEPS_IN_ALL = 500_000;
const STEPS_WHEN_SPENT = 2;

/** One number for two decisions. The limit on a rule's steps keeps them far below 2^25. */
const pair = (a: Decision, b: Decision) => a * 2 ** 26 + b;

interface Branching {
  readonly variable: number;
  readonly low: Decision;
  /** Never a complement, which keeps the form unique. */
  readonly high: Decision;
}

/**
 * Reduced ordered binary decision diagrams, which tell when two conditions are the same or one
 * implies another. Diagrams can grow exponentially, so an operation may give up with `undefined`.
 * The newest variable is at the top, where extending a path's condition costs one step.
 */
export class Decisions {
  readonly #terminal: Branching = { variable: -1, low: ALWAYS, high: ALWAYS };
  readonly #nodes: Branching[] = [this.#terminal, this.#terminal];
  /** By variable, then by the pair of sides. */
  readonly #unique: Map<number, Decision>[] = [];
  readonly #conjunctions = new Map<number, Decision>();
  #steps = 0;

  /** A function independent of all earlier ones. */
  variable(): Decision {
    return this.#node(this.#unique.length, NEVER, ALWAYS);
  }

  /** Restores the allowance of work, for another round of compiling. */
  renewAllowance(): void {
    this.#steps = 0;
  }

  and(a: Decision | undefined, b: Decision | undefined): Decision | undefined {
    if (a === undefined || b === undefined) return undefined;
    const allowance = this.#steps < STEPS_IN_ALL ? STEPS_PER_OPERATION : STEPS_WHEN_SPENT;
    return this.#and(a, b, this.#steps + allowance);
  }

  or(a: Decision | undefined, b: Decision | undefined): Decision | undefined {
    if (a === undefined || b === undefined) return undefined;
    const neither = this.and(-a, -b);
    return neither === undefined ? undefined : -neither;
  }

  #and(a: Decision, b: Decision, lastStep: number): Decision | undefined {
    if (a === NEVER || b === NEVER || a === -b) return NEVER;
    if (a === ALWAYS || a === b) return b;
    if (b === ALWAYS) return a;
    const key = a < b ? pair(a, b) : pair(b, a);
    const known = this.#conjunctions.get(key);
    if (known !== undefined) return known;
    if (++this.#steps > lastStep) return undefined;

    const top = Math.max(this.#at(a).variable, this.#at(b).variable);
    const low = this.#and(this.#side(a, top, 'low'), this.#side(b, top, 'low'), lastStep);
    if (low === undefined) return undefined;
    const high = this.#and(this.#side(a, top, 'high'), this.#side(b, top, 'high'), lastStep);
    if (high === undefined) return undefined;
    const result = this.#node(top, low, high);
    this.#conjunctions.set(key, result);
    return result;
  }

  #at(decision: Decision): Branching {
    return this.#nodes[Math.abs(decision)] ?? this.#terminal;
  }

  #side(decision: Decision, variable: number, side: 'low' | 'high'): Decision {
    const node = this.#at(decision);
    return node.variable === variable ? node[side] * Math.sign(decision) : decision;
  }

  #node(variable: number, low: Decision, high: Decision): Decision {
    if (low === high) return low;
    if (high < 0) return -this.#node(variable, -low, -high);
    const unique = (this.#unique[variable] ??= new Map<number, Decision>());
    const key = pair(low, high);
    let decision = unique.get(key);
    if (decision === undefined) {
      decision = this.#nodes.push({ variable, low, high }) - 1;
      unique.set(key, decision);
    }
    return decision;
  }
}

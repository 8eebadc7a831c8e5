/** Seeded choices. fast-check supplies the seeds, and shrinks by dropping them. */
export class Dice {
  #state: number;

  constructor(seed: number) {
    this.#state = Math.imul(seed, 0x9e3779b1);
  }

  /** A whole number from 0 to `count - 1`. */
  below(count: number): number {
    this.#state = (Math.imul(this.#state, 1664525) + 1013904223) | 0;
    const bits = Math.imul(this.#state ^ (this.#state >>> 15), 0x2c1b3c6d);
    return Math.floor(((bits >>> 0) / 2 ** 32) * count);
  }

  percent(chance: number): boolean {
    return this.below(100) < chance;
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.below(choices.length)];
  }

  /** Runs one of the functions. */
  either<T>(...makers: readonly (() => T)[]): T {
    return this.pick(makers)();
  }

  /** Up to `count` different ones, in any order. */
  some<T>(choices: readonly T[], count: number): T[] {
    const left = [...choices];
    return Array.from(
      { length: Math.min(count, left.length) },
      () => left.splice(this.below(left.length), 1)[0],
    );
  }
}

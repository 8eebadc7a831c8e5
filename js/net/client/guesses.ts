/**
 * A **guess** is a spawn or a record that a prediction has made. Every rollback makes it again, and
 * at last the server sends its own. Nothing names them as one, so they are matched: by the input
 * that came with them, by their tick, and by their values.
 */

import type { Input } from '../inputs.ts';
import type { ServerTime } from '../server-time.ts';

/** How far a correction may move a guess in time. */
const DRIFT_SECONDS = 0.25;
/** So many are matched at a time, which keeps the cost of a crowd in proportion to its size. */
const GROUP = 32;
/** A field that has changed since the spawn counts for this little, as a late input changes it too. */
const MOVING_WEIGHT = 0.01;

/** What a spawn or a record is known by. */
export interface Traits {
  /** All that must be equal. */
  readonly kind: string;
  /** The ids that it names, which must be equal too. NaN stands for a predicted spawn's. */
  readonly ids: readonly number[];
  /** The nearer these are, the better. */
  readonly numbers: readonly number[];
}

export interface Guess {
  /** Negative, and given out once. */
  readonly key: number;
  /** As it was made, and as the server's is expected to be. */
  made: Traits;
  expected: Traits;
  /** The step that last made it, and the latest in which the server may have. */
  step: number;
  lastStep: number;
  /** The inputs of that tick. */
  inputs: readonly Input[];
  /** Whether any of those has yet to be confirmed. */
  awaitsInput: boolean;
  /** Whether the ticks since the last rollback have made it. */
  isCurrent: boolean;
}

type Side = 'made' | 'expected';

/** One predicted tick. */
export interface Tick {
  readonly step: number;
  readonly inputs: readonly Input[];
  /** Whether the prediction had been as far before the last rollback. */
  readonly isReplay: boolean;
}

function distance(guess: Guess, side: Side, found: Traits): number {
  const { ids, numbers } = guess[side];
  if (ids.some((id, at) => Math.abs(id - found.ids[at]) > 0)) return Infinity;
  return numbers.reduce((sum, value, at) => {
    // The logarithm keeps a field with large units from deciding alone.
    const gap = Math.log1p(Math.abs(value - found.numbers[at]));
    const weight = value === guess.made.numbers[at] ? 1 : MOVING_WEIGHT;
    return Number.isFinite(gap) ? sum + gap * weight : sum;
  }, 0);
}

/**
 * For each of `found`, the guess that it is, if any: the closest in time, and then in values.
 * @param apart gives a guess's distance in time, or `Infinity` to rule it out.
 */
function assign(
  found: readonly Traits[],
  guesses: Iterable<Guess>,
  side: Side,
  apart: (guess: Guess) => number,
): (Guess | undefined)[] {
  const kinds = new Map<string, { rows: number[]; rivals: { guess: Guess; steps: number }[] }>();
  found.forEach(({ kind }, row) => {
    if (!kinds.get(kind)?.rows.push(row)) kinds.set(kind, { rows: [row], rivals: [] });
  });
  for (const guess of found.length > 0 ? guesses : []) {
    const steps = apart(guess);
    if (steps < Infinity) kinds.get(guess[side].kind)?.rivals.push({ guess, steps });
  }

  const matches = new Array<Guess | undefined>(found.length).fill(undefined);
  const taken = new Set<Guess>();
  for (const { rows, rivals } of kinds.values()) {
    rivals.sort((a, b) => a.steps - b.steps);
    let open: typeof rivals = [];
    for (let first = 0, next = 0; first < rows.length; first += GROUP) {
      open = open.filter(({ guess }) => !taken.has(guess));
      open.push(...rivals.slice(next, (next += 2 * GROUP - open.length)));
      const pairs = rows.slice(first, first + GROUP).flatMap((row) =>
        open.map(({ guess, steps }) => ({
          row,
          guess,
          steps,
          gap: distance(guess, side, found[row]),
        })),
      );
      pairs.sort((a, b) => a.steps - b.steps || a.gap - b.gap || 0);
      for (const { row, guess, gap } of pairs) {
        if (gap === Infinity || matches[row] || taken.has(guess)) continue;
        matches[row] = guess;
        taken.add(guess);
      }
    }
  }
  return matches;
}

/** The guesses that the server has yet to confirm, and still may. */
export class Guesses {
  readonly #all = new Set<Guess>();
  #lastKey = 0;
  #serverTime: ServerTime | undefined;
  #confirmed = 0;
  #drift = 0;
  #stepsPerUpdate = 1;

  get size(): number {
    return this.#all.size;
  }

  /** Call it as a rollback starts. */
  rewind(serverTime: ServerTime, waiting: ReadonlySet<Input>): void {
    const { confirmed, tickRate, sendRate } = serverTime;
    // Another connection may be to another server, with other steps.
    const shift = serverTime === this.#serverTime ? 0 : confirmed - this.#confirmed;
    for (const guess of this.#all) {
      // By the last rollback's step, as the updates since then have yet to be matched.
      if (!guess.awaitsInput && guess.lastStep + this.#drift < this.#confirmed) {
        this.#all.delete(guess);
      }
      guess.step += shift;
      guess.lastStep = Math.max(guess.lastStep + shift, guess.awaitsInput ? confirmed : 0);
      guess.awaitsInput = guess.inputs.some((input) => waiting.has(input));
      guess.isCurrent = false;
    }
    this.#serverTime = serverTime;
    this.#confirmed = confirmed;
    this.#stepsPerUpdate = Math.ceil(tickRate / sendRate);
    this.#drift = Math.ceil(DRIFT_SECONDS * tickRate);
  }

  /** Takes what a tick has made. For each it gives the guess, and whether that is new. */
  make(made: readonly Traits[], { step, inputs, isReplay }: Tick): [Guess, boolean][] {
    const earlier = assign(made, this.#all, 'made', (guess) => {
      if (guess.isCurrent) return Infinity;
      if (guess.awaitsInput && guess.inputs.some((input) => inputs.includes(input))) return -1;
      // A new tick cannot repeat what the server has got past.
      if (!isReplay && guess.step <= this.#confirmed) return Infinity;
      const steps = Math.abs(step - guess.step);
      return steps <= this.#drift ? steps : Infinity;
    });
    return made.map((traits, row) => {
      const guess: Guess = Object.assign(earlier[row] ?? { key: --this.#lastKey }, {
        made: traits,
        expected: traits,
        step,
        lastStep: step,
        inputs,
        awaitsInput: inputs.length > 0,
        isCurrent: true,
      });
      this.#all.add(guess);
      return [guess, earlier[row] === undefined];
    });
  }

  /**
   * Takes what the updates from step `first` to step `last` have brought. For each it gives the
   * guess that it confirms, if any, and forgets that.
   */
  confirm(brought: readonly Traits[], first: number, last: number): (Guess | undefined)[] {
    const confirmed = assign(brought, this.#all, 'expected', (guess) => {
      if (guess.isCurrent && guess.step > last) return Infinity;
      const earliest = first - this.#stepsPerUpdate + 1;
      const steps = Math.max(guess.step - last, earliest - guess.lastStep, 0);
      return steps <= this.#drift ? steps : Infinity;
    });
    for (const guess of confirmed) if (guess) this.#all.delete(guess);
    return confirmed;
  }
}

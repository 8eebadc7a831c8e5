/** The limits that are not one module's own. docs/limits.md has them all. */

import { PreceptError } from '../errors.ts';
import { BUDGET_PER_BYTE, LEAST_BUDGET_BYTES } from '../generated/constants.ts';

export const LIMITS = {
  definitions: 8192,
  fields: 65_536,
  stringUnits: 2 ** 24,
  rules: 4096,
  listPlaces: 65_536,
  terms: 256,
  feeds: 8192,
  subscriptions: 8192,
  checkpoints: 65_536,
  saveBytes: 2 ** 30,
  jsonBytes: 2 ** 28,
  jsonValues: 10_000_000,
} as const;

/** What a save or a batch of this size may take by default. */
export const budgetFor = (size: number) => LEAST_BUDGET_BYTES + BUDGET_PER_BYTE * size;

/** The length of a value as JSON, or the greatest allowed if it cannot be written. */
export function jsonSize(value: unknown): number {
  try {
    return JSON.stringify(value).length;
  } catch {
    return LIMITS.jsonBytes;
  }
}

/** Throws `too-large` if what `subject` needs is past its limit. */
export function checkBudget(bytes: number, maxBytes: number, subject: string): void {
  if (bytes <= maxBytes) return;
  throw new PreceptError(
    'too-large',
    `${subject} needs more than its limit of ${String(maxBytes)} bytes of memory; ` +
      'raise `maxBytes` if you trust it',
  );
}

/** Such as `65,536`, without the cost of starting `Intl`. */
export const withCommas = (count: number) => String(count).replace(/\B(?=(\d{3})+$)/g, ',');

/** Throws `too-large` if `count` is past the limit: "`subject` can have at most 10 `what`". */
export function checkLimit(count: number, most: number, subject: string, what: string): void {
  if (count <= most) return;
  throw new PreceptError('too-large', `${subject} can have at most ${withCommas(most)} ${what}`);
}

/** Counts what a world has open of one kind. Reaching the limit is the sign of a leak. */
export class Quota {
  #count = 0;
  readonly #most: number;
  readonly #what: string;

  /** @param what in the plural, with the remedy. */
  constructor(most: number, what: string) {
    this.#most = most;
    this.#what = what;
  }

  /** Counts what `open` gives, unless either throws. */
  take<Opened>(open: () => Opened): Opened {
    checkLimit(this.#count + 1, this.#most, 'a world', this.#what);
    const opened = open();
    this.#count++;
    return opened;
  }

  giveBack(): void {
    this.#count--;
  }
}

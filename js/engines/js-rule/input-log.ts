import { VisitError } from '../interface/visit-error.ts';

type Input = Record<string, unknown>;

interface Entry {
  readonly noted: Input | readonly unknown[];
  /** Where it stands in the query. */
  readonly path: string;
  readonly values: readonly unknown[];
  readonly earlier: Entry | undefined;
}

/**
 * Remembers the objects and arrays that a rule's function is given, to find out afterwards whether
 * it changed any. If they were frozen instead, sloppy-mode code would not be told.
 */
export class InputLog {
  #last: Entry | undefined;
  #checks: (() => void)[] | undefined;

  /** The objects and arrays within it are not noted with it. */
  note<Noted extends Entry['noted']>(noted: Noted, path: string): Noted {
    const values = Array.isArray(noted) ? noted.slice() : Object.values(noted);
    this.#last = { noted, path, values, earlier: this.#last };
    return noted;
  }

  /** Has `check` call this too. */
  noteCheck(check: () => void): void {
    (this.#checks ??= []).push(check);
  }

  /** Throws if anything noted has changed. Either way, it is all forgotten. */
  check(): void {
    let entry = this.#last;
    const checks = this.#checks;
    this.clear();
    if (checks) for (const check of checks) check();
    for (; entry; entry = entry.earlier) if (!isUnchanged(entry)) throw changeOf(entry);
  }

  clear(): void {
    this.#last = this.#checks = undefined;
  }
}

function isUnchanged({ noted, values }: Entry): boolean {
  let count = 0;
  if (Array.isArray(noted)) {
    while (count < values.length && Object.is(noted[count], values[count])) count++;
    return count === values.length && count === noted.length;
  }
  for (const key in noted) if (!Object.is((noted as Input)[key], values[count++])) return false;
  return count === values.length;
}

/** The error for an object or array that no longer has the `values` that it was given with. */
export function changeOf({ noted, path, values }: Omit<Entry, 'earlier'>): VisitError {
  const isArray = Array.isArray(noted);
  const now = Object.entries(noted);
  // After a deletion, positions no longer tell which key it was.
  const changed =
    isArray || now.length < values.length
      ? undefined
      : now.find(([, value], at) => at >= values.length || !Object.is(value, values[at]));
  const place = [path, changed?.[0]].filter(Boolean).join('.');
  return new VisitError(
    `changed ${place && `\`${place}\` of `}its input, which is read-only; ` +
      (isArray ? 'change a copy, such as [...array]' : 'return the new value as a command'),
    'rule-failed',
  );
}

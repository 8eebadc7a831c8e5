import type { Column } from '../../define/values.ts';
import { VisitError } from '../interface/visit-error.ts';

/** The first calls are all checked, and later ones as often as this many elements a call pay for. */
const FIRST_CALLS = 16;
const ELEMENTS_PER_CALL = 64;

/** Any world of the core may grow its memory, which empties every typed array over it. */
export function checkStillThere(elements: Column, path: string): void {
  if (elements.length > 0) return;
  throw new VisitError(
    `lost \`${path}\` when a call of another world grew the memory; make that call outside the rule`,
    'rule-failed',
  );
}

/**
 * Finds out whether a rule writes to a buffer that it was given in place. A typed array cannot be
 * frozen, and comparing it after every call would cost its length, so only some calls are checked.
 */
export class BufferCheck {
  readonly #path: string;
  #calls = 0;
  #credit = 0;

  constructor(path: string) {
    this.#path = path;
  }

  /** If this call is one of those: a function that afterwards undoes any write, and throws. */
  begin(elements: Column): (() => void) | undefined {
    this.#credit += ELEMENTS_PER_CALL;
    if (++this.#calls > FIRST_CALLS && this.#credit < elements.length) return undefined;
    this.#credit = 0;
    const copy = elements.slice();
    return () => {
      let index = 0;
      while (index < elements.length && Object.is(elements[index], copy[index])) index++;
      if (index === elements.length) return;
      elements.set(copy);
      throw new VisitError(
        `changed \`${this.#path}\` of its input, which is read-only; return { [index]: value } as a command`,
        'rule-failed',
      );
    };
  }
}

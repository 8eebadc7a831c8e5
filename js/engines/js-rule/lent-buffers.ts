/**
 * A typed array cannot be frozen, so a rule that may write to a buffer is lent a copy of it. The
 * world's own then changes by commands alone, and the copy is checked once, as the run ends.
 */
import type { BufferPlan, DataPlan, Elements } from '../../define/plan.ts';
import { COLUMN_TYPES, type Column } from '../../define/values.ts';
import type { Update } from '../interface/engine.ts';
import { VisitError } from '../interface/visit-error.ts';

const WORD_BYTES = 4;

/** Elements that can be compared a word at a time. */
function allocate({ element, length }: BufferPlan) {
  const Type = COLUMN_TYPES[element.storage];
  const words = new Int32Array(Math.ceil((length * Type.BYTES_PER_ELEMENT) / WORD_BYTES));
  return { words, elements: new Type(words.buffer, 0, length) };
}

class Loan {
  readonly #path: string;
  readonly #given;
  /** What `#given` holds unless the rule has written to it. */
  readonly #expected;
  /** The indices that commands have set since the rule last saw the copy. */
  #stale: ArrayLike<number>[] | 'all' = 'all';
  #isOut = false;
  #wasWritten = false;

  constructor(field: BufferPlan, path: string) {
    this.#path = path;
    this.#given = allocate(field);
    this.#expected = allocate(field);
  }

  lend(present: Column): Column {
    const [given, expected] = [this.#given.elements, this.#expected.elements];
    if (this.#stale === 'all') {
      this.#compare();
      given.set(present);
      expected.set(present);
    } else {
      for (const indices of this.#stale) {
        for (let at = 0; at < indices.length; at++) {
          const index = indices[at];
          this.#wasWritten ||= !Object.is(given[index], expected[index]);
          given[index] = expected[index] = present[index];
        }
      }
    }
    this.#stale = [];
    this.#isOut = true;
    return given;
  }

  /** No `indices` stands for all of them. */
  outdate(indices: ArrayLike<number> | undefined): void {
    if (!indices) this.#stale = 'all';
    else if (this.#stale !== 'all') this.#stale.push(indices);
  }

  /** Gives the error, if the rule has written to the copy. */
  end(): VisitError | undefined {
    this.#compare();
    const wasWritten = this.#wasWritten;
    this.#isOut = this.#wasWritten = false;
    this.#stale = 'all';
    if (!wasWritten) return undefined;
    return new VisitError(
      `changed \`${this.#path}\` of its input, which is read-only; return { [index]: value } as a command`,
      'rule-failed',
    );
  }

  #compare(): void {
    if (!this.#isOut) return;
    const [given, expected] = [this.#given.words, this.#expected.words];
    let differing = 0;
    for (let at = 0; at < expected.length; at++) differing |= given[at] ^ expected[at];
    this.#wasWritten ||= differing !== 0;
  }
}

/** The copies of one rule. Each is made when first read, and serves every later run. */
export class LentBuffers {
  readonly #loans = new Map<BufferPlan, Loan>();

  /** What the rule gets in place of the `present` elements. `path` is their place in its input. */
  lend(field: BufferPlan, present: Column, path: string): Column {
    let loan = this.#loans.get(field);
    if (!loan) this.#loans.set(field, (loan = new Loan(field, path)));
    return loan.lend(present);
  }

  /** Notes a command of the rule's, where `null` is a removal. */
  noteCommand({ fields }: DataPlan, update: Update | null): void {
    if (this.#loans.size === 0) return;
    for (const [at, field] of fields.entries()) {
      if (update && update[at] === undefined) continue;
      this.#loans
        .get(field as BufferPlan)
        ?.outdate((update?.[at] as Elements | undefined)?.indices);
    }
  }

  /** Ends every loan, and throws if the rule has written to a copy. */
  check(): void {
    if (this.#loans.size === 0) return;
    const [error] = Array.from(this.#loans.values(), (loan) => loan.end()).filter(Boolean);
    if (error) throw error;
  }
}

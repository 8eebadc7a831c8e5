/** Builds what a JS rule's functions see, from its terms. */

import { copyBuffers } from '../../define/containers.ts';
import { describe } from '../../define/describe.ts';
import { pendingId } from '../../define/pending-ids.ts';
import { isBuffer, type DataPlan, type RulePlan } from '../../define/plan.ts';
import type { Column } from '../../define/values.ts';
import { PreceptError } from '../../errors.ts';
import { MAX_PENDING_INDEX } from '../../generated/constants.ts';
import { checkStillThere } from './buffer-check.ts';
import { InputLog } from './input-log.ts';
import { LentBuffers } from './lent-buffers.ts';
import type { Match, Member } from './match.ts';
import { childrenOf, isNarrowed, isWithin, liesIn, onlyFilters } from './term-tree.ts';
import { pathOf, termAt } from './term-tree.ts';
import { VisitError } from '../interface/visit-error.ts';

export type Input = Record<string, unknown>;
/** Only terms at the top of a query, or in an `each`, need the whole of a `Match`. */
export type Reader<Value = unknown> = (source: Member) => Value;
/** The terms, with all within them, that a rule may change. `undefined` is the whole input. */
export type Exposed = ReadonlySet<number | undefined>;

/** Only a body goes without the `check` terms. */
export interface InputOptions {
  readonly checks: boolean;
  /** Where what is read gets noted, if it is exposed. */
  readonly log: InputLog;
}

/** With nothing `lent`, the value lasts beyond one call, and keeps its buffers as they are now. */
function valueReader(
  data: DataPlan,
  term: number,
  path: string,
  log: InputLog,
  lent: LentBuffers | undefined,
): Reader {
  const arrays = data.properties.flatMap(({ name, first, length }) =>
    length === undefined && data.fields[first].kind !== 'list'
      ? []
      : { name, path: `${path}.${name}` },
  );
  const buffers = data.fields
    .filter(isBuffer)
    .map((field) => ({ field, name: field.name, place: `${path}.${field.name}` }));
  return (source) => {
    const value = source.value(term);
    if (value === undefined) return undefined;
    for (let index = 0; index < arrays.length; index++) {
      log.note(value[arrays[index].name] as unknown[], arrays[index].path);
    }
    if (!lent) copyBuffers(data, value);
    else
      for (const it of buffers)
        value[it.name] = lent.lend(it.field, value[it.name] as Column, it.place);
    return log.note(value, path);
  };
}

/** Has a call fail if it has lost a buffer, whose elements it would have read as `undefined`. */
function guardingBuffers(read: Reader, data: DataPlan, path: string, log: InputLog): Reader {
  const name = data.fields.find(isBuffer)?.name;
  if (name === undefined) return read;
  const place = `${path}.${name}`;
  return (source) => {
    const value = read(source) as Input | undefined;
    const elements = value?.[name] as Column | undefined;
    if (elements) log.noteCheck(() => checkStillThere(elements, place));
    return value;
  };
}

/** The readers of one rule, and what they keep during one of its runs. */
export class Inputs {
  /** What each open view gave, by term. */
  readonly views = new Map<number, unknown>();
  /** What one call of `when` or the body is given. */
  readonly callLog = new InputLog();
  /** What may be used until the run ends: `all` lists, and the inputs of views and `combine`. */
  readonly runLog = new InputLog();
  readonly lent = new LentBuffers();
  /** Set during a visit. */
  visit: Match | undefined;
  /** Set during a call of the rule's own `combine`. */
  combining: Match | undefined;
  randomCalls = 0;
  readonly #plan: RulePlan;
  readonly #exposed: Exposed;
  readonly #listReaders = new Map<string, Reader<readonly unknown[]>>();
  readonly #resets: (() => void)[] = [];

  constructor(plan: RulePlan, exposed: Exposed = new Set([undefined])) {
    this.#exposed = exposed;
    this.#plan = plan;
  }

  /** Forgets the views and the decoded members. */
  endRun(): void {
    // Clearing even an empty map allocates.
    if (this.views.size > 0) this.views.clear();
    for (const reset of this.#resets) reset();
  }

  /** Reads the terms directly in `parent`, or at the top, into an object under their keys. */
  group(
    parent: number | undefined,
    options: InputOptions,
    omit: readonly number[] = [],
  ): Reader<Input> {
    const entries = childrenOf(this.#plan, parent).flatMap((term) => {
      const read = omit.includes(term) ? undefined : this.term(term, options);
      return read ? { ...termAt(this.#plan, term), read } : [];
    });
    const [first] = entries;
    if (first?.subject === 'event') return first.read as Reader<Input>;

    const keys = entries.map((entry) => entry.key);
    const readers = entries.map((entry) => entry.read);
    const path = parent === undefined ? '' : pathOf(this.#plan, parent);
    const log = this.isExposed(parent) ? options.log : undefined;
    return (source) => {
      const input: Input = {};
      for (let index = 0; index < keys.length; index++) {
        input[keys[index] as string] = (readers[index] as Reader)(source);
      }
      return log ? log.note(input, path) : input;
    };
  }

  isExposed(term: number | undefined): boolean {
    return liesIn(this.#plan, this.#exposed, term);
  }

  /** Whether a call may be given a copy of a buffer. */
  lendsBuffers(): boolean {
    return this.#plan.terms.some(
      (term, index) => 'data' in term && term.data.fields.some(isBuffer) && this.isExposed(index),
    );
  }

  /** Returns `undefined` for a term whose key is left out of the input. */
  term(index: number, options: InputOptions): Reader | undefined {
    const term = termAt(this.#plan, index);
    if (onlyFilters(term) || ('access' in term && term.access === 'check' && !options.checks)) {
      return undefined;
    }
    const log = this.isExposed(index) ? options.log : undefined;
    switch (term.subject) {
      case 'data':
      case 'event':
      case 'removed': {
        const path = pathOf(this.#plan, index);
        if (log) {
          return valueReader(
            term.data,
            index,
            path,
            log,
            log === this.runLog ? undefined : this.lent,
          );
        }
        const read: Reader = (source) => source.value(index);
        return options.log === this.callLog
          ? guardingBuffers(read, term.data, path, options.log)
          : read;
      }
      case 'entity':
        return (source) => source.entity(index);
      case 'random':
        return this.#random(term.key, log);
      case 'spawns':
        return this.#spawns(index, log);
      case 'each':
        return this.group(index, options);
      case 'all':
        return this.#list(index, options.checks);
      case 'follow': {
        const target = this.group(index, options);
        return (source) => (source.reaches(index) ? target(source) : undefined);
      }
      case 'lookup':
        return this.#lookup(index, options);
      case 'view':
        return () => this.views.get(index);
      case 'anyOf':
      case 'emits':
        return undefined;
    }
  }

  #lookup(term: number, options: InputOptions): Reader {
    const read = this.group(term, options);
    const { key } = termAt(this.#plan, term);
    const find = (id: unknown) => {
      const match = this.visit ?? this.combining;
      if (!match)
        throw new PreceptError('invalid-argument', `${key}() works only while the rule runs`);
      const found = typeof id === 'number' ? match.find(term, id) : undefined;
      return found && read(found);
    };
    return () => find;
  }

  #random(key: string, log: InputLog | undefined): Reader {
    const next = () => {
      if (this.visit) return this.visit.random(this.randomCalls++);
      throw new PreceptError('invalid-argument', `${key}.next() works only while the rule runs`);
    };
    return () => log?.note({ next }, key) ?? { next };
  }

  #spawns(term: number, log: InputLog | undefined): Reader {
    const { terms } = this.#plan;
    const { key } = termAt(this.#plan, term);
    const ordinal = terms.slice(0, term).filter((other) => other.subject === 'spawns').length;
    const id = (index: unknown = 0) => {
      if (!this.visit) {
        throw new PreceptError('invalid-argument', `${key}.id() works only while the rule runs`);
      }
      const whole = typeof index === 'number' && Number.isInteger(index);
      if (whole && index >= 0 && index < MAX_PENDING_INDEX) {
        return pendingId(this.visit.key(), ordinal, index);
      }
      throw new VisitError(
        `called ${key}.id() with ${describe(index)}; ` +
          `it takes a whole number from 0 to ${String(MAX_PENDING_INDEX - 1)}`,
      );
    };
    return () => log?.note({ id }, key) ?? { id };
  }

  /** `when` and the body share one reader, and so one decoding, unless `check` sets them apart. */
  #list(term: number, checks: boolean): Reader {
    const plan = this.#plan;
    const showsChecks =
      checks &&
      plan.terms.some(
        (other, index) =>
          'access' in other && other.access === 'check' && isWithin(plan, index, term),
      );
    const name = `${String(term)} ${String(showsChecks)}`;
    const reader = this.#listReaders.get(name) ?? this.#newList(term, showsChecks);
    this.#listReaders.set(name, reader);
    return reader;
  }

  #newList(term: number, checks: boolean): Reader<readonly unknown[]> {
    const readMember = this.group(term, { checks, log: this.runLog });
    const path = pathOf(this.#plan, term);
    const isExposed = this.isExposed(term);
    const narrowed = isNarrowed(this.#plan, term);
    const byKey: unknown[] = [];
    let whole: readonly unknown[] | undefined;
    this.#resets.push(() => {
      if (narrowed) byKey.length = 0;
      whole = undefined;
    });

    return (source) => {
      if (whole) return whole;
      const list = (source as Match).list(term);
      const members: unknown[] = [];
      for (let index = 0, { length } = list; index < length; index++) {
        const key = list.keyAt(index);
        let member = narrowed ? byKey[key] : undefined;
        if (member === undefined) {
          member = readMember(list.member(key));
          if (narrowed) byKey[key] = member;
        }
        members.push(member);
      }
      if (isExposed) (narrowed && this.visit ? this.callLog : this.runLog).note(members, path);
      if (!narrowed) whole = members;
      return members;
    };
  }
}

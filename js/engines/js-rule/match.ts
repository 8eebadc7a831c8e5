/**
 * What an engine gives a JS rule, wherever its values lie. `term` is always a position in the rule's
 * `terms`, and a method is called only for the kinds of term that it names.
 */

import type { Stored } from '../../define/plan.ts';
import type { Update } from '../interface/engine.ts';

/** The terms of one member of a list, or of one visit. */
export interface Member {
  /** A data, event or removed term: a new object from `decodeFields`, or `undefined` if absent. */
  value(term: number): Record<string, unknown> | undefined;
  /** An entity term: the id. */
  entity(term: number): number;
  /** A follow: whether it has a target. If not, the terms in it are not asked for. */
  reaches(term: number): boolean;
}

export interface MemberList {
  readonly length: number;
  /** A whole number that stands for the same member throughout one run of the rule. */
  keyAt(index: number): number;
  /** It is used up before the next call, so one object may serve for all members. */
  member(key: number): Member;
}

/** One visit; or for `open` and `combine`, the resources and lists as the rule starts. */
export interface Match extends Member {
  /** An `all`, narrowed for this visit; for `combine` also an `each`. */
  list(term: number): MemberList;
  /** A lookup: the terms in it, as they are now, if `id` names an entity that matches. */
  find(term: number, id: number): Member | undefined;
  /** What the visit's call number `call` of `Random.next()` gives. */
  random(call: number): number;
  /** The `key` of `pendingId`. With a custom combine, the combination's index. */
  key(): number;
}

/** Takes the commands that change what is there already, all checked, in term order. */
export interface UpdateSink {
  /** A component or resource term. If it is absent, the value is added, over its defaults. */
  write(term: number, update: Update): void;
  /** The same, which may be absent already. */
  remove(term: number): void;
  destroy(term: number): void;
}

/** Takes all of one visit's commands. */
export interface CommandSink extends UpdateSink {
  /** A lookup's command number `index`. These take effect after the visit's others, in order. */
  address(term: number, index: number, id: number, give: (sink: UpdateSink) => void): void;
  /** The visit's new entity number `index`. By part: every field, or `null` to leave it out. */
  spawn(term: number, index: number, parts: readonly (readonly Stored[] | null)[]): void;
  emit(term: number, index: number, record: readonly Stored[]): void;
}

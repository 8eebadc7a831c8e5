/** The caller's own functions that a tick calls: providers before its rules, subscribers after. */

import { checkLimit, LIMITS } from '../define/limits.ts';
import { isPlainObject } from '../define/names.ts';
import { mapList } from '../define/containers.ts';
import { isEntityList, type DataPlan, type Stored } from '../define/plan.ts';
import { encodeFields, isRecord } from '../define/values.ts';
import { PreceptError } from '../errors.ts';
import { NO_ENTITY, type Matches, type MatchTracker } from '../engines/interface/engine.ts';
import { slotOf } from '../engines/interface/ids.ts';
import type { Guard } from './guard.ts';
import { withDefaults } from '../engines/js-rule/updates.ts';
import { describeThrown } from '../engines/interface/visit-error.ts';
import { badArgument } from './options.ts';

export const callbackFailure = (culprit: string, cause: unknown) =>
  new PreceptError('callback-failed', `${culprit} threw ${describeThrown(cause)}`, { cause });

function provideValue(plan: DataPlan): Stored[] {
  const { provide } = plan.purpose as { provide: () => unknown };
  let provided: unknown;
  try {
    provided = provide();
    // Its getters are the provider's code too.
    if (isPlainObject(provided)) provided = { ...provided };
  } catch (cause) {
    throw callbackFailure(`the provider of ${plan.name}`, cause);
  }
  return withDefaults(plan, encodeFields(plan, provided));
}

/** Sets all of these managed resources, or none if a provider fails. */
export function refill(guard: Guard, plans: readonly DataPlan[]): void {
  const provided = plans.map(provideValue);
  const engine = guard.enter();
  plans.forEach((plan, index) => {
    // A host cannot know that a rule has destroyed what it points at.
    const living = (id: number) => (id !== 0 && engine.alive(id) ? id : undefined);
    const values = provided[index].map((value, at) => {
      const field = plan.fields[at];
      if (field.kind === 'entity') return living(value as number) ?? 0;
      return isEntityList(field) ? mapList(field, value, living) : value;
    });
    engine.access(plan).set(NO_ENTITY, values);
  });
}

/** Hears of the entities that start and stop matching a query. */
export interface Subscriber {
  /**
   * Called after every `exit` of the same difference, and only while the entity matches. If it
   * returns a function, that is called once: when the entity exits, before `exit`, or else when the
   * subscription ends or the world is disposed of.
   */
  readonly enter?: ((id: number) => unknown) | undefined;
  /** The entity may be dead. */
  readonly exit?: ((id: number) => void) | undefined;
}

interface Subscription extends Subscriber {
  readonly matches: Matches;
  readonly tracker: MatchTracker;
  /** By entity: what `enter` returned. */
  readonly cleanUps: Map<number, () => unknown>;
  /** Those that the tracker has reported, but that had stopped matching by their turn to enter. */
  readonly missed: Set<number>;
}

/** Keeps the first thing that any callback throws in `thrown`. */
function attempt(callback: () => unknown, thrown: unknown[]): void {
  try {
    callback();
  } catch (cause) {
    if (thrown.length === 0) thrown.push(cause);
  }
}

const bySlot = (a: number, b: number) => slotOf(a) - slotOf(b);

function throwFirst(thrown: readonly unknown[]): void {
  if (thrown.length > 0) throw callbackFailure('a subscriber', thrown[0]);
}

function checkSubscriber(subscriber: unknown): Subscriber {
  if (isRecord(subscriber)) {
    const { enter, exit } = subscriber;
    const given = [enter, exit].filter((callback) => callback !== undefined);
    // An instance may have members of its own; in a literal, another key is a misspelling.
    const isLiteral = Object.getPrototypeOf(subscriber) === Object.prototype;
    const stray = isLiteral && Object.keys(subscriber).find((key) => !/^(enter|exit)$/.test(key));
    if (stray) throw badArgument('subscribe', 'only the keys "enter" and "exit"', stray);
    if (given.length > 0 && given.every((callback) => typeof callback === 'function')) {
      const bind = (callback: unknown) => (callback as Subscriber['enter'])?.bind(subscriber);
      return { enter: bind(enter), exit: bind(exit) };
    }
  }
  throw badArgument('subscribe', 'an object with the function `enter`, `exit` or both', subscriber);
}

/**
 * Without the memory to list it, a difference stays for the next time. To throw would say that a
 * call had been refused, when it has happened.
 */
function takeIfAble(tracker: MatchTracker): ReturnType<MatchTracker['take']> {
  try {
    return tracker.take();
  } catch (error) {
    if (!(error instanceof PreceptError && error.code === 'out-of-memory')) throw error;
    return { exited: [], entered: [] };
  }
}

export class Subscriptions {
  readonly #guard: Guard;
  readonly #open = new Set<Subscription>();

  constructor(guard: Guard) {
    this.#guard = guard;
  }

  /** Returns the function that ends it. */
  add(matches: Matches, subscriber: unknown): () => void {
    const callbacks = checkSubscriber(subscriber);
    const guard = this.#guard;
    guard.enter();
    const what = 'subscriptions; end those that are no longer needed';
    checkLimit(this.#open.size + 1, LIMITS.subscriptions, 'a world', what);
    const subscription: Subscription = {
      ...callbacks,
      matches,
      tracker: matches.track(),
      cleanUps: new Map(),
      missed: new Set(),
    };
    this.#open.add(subscription);
    return () => {
      if (!this.#isOpen(subscription)) return;
      guard.enter();
      const thrown: unknown[] = [];
      this.#end(subscription, thrown);
      throwFirst(thrown);
    };
  }

  /** Calls the clean-ups while they can still call the world, and then `dispose`. */
  endAll(dispose: () => void): void {
    const thrown: unknown[] = [];
    if (!this.#guard.disposed) this.#guard.enter();
    for (const subscription of this.#open) {
      if (subscription.cleanUps.size > 0) this.#end(subscription, thrown);
    }
    dispose();
    throwFirst(thrown);
  }

  /** Tells every subscriber everything, and then throws for the first that threw. */
  notify(): void {
    if (this.#open.size === 0) return;
    const thrown: unknown[] = [];
    for (const subscription of [...this.#open]) {
      if (!this.#isOpen(subscription)) continue;
      const { exited, entered } = takeIfAble(subscription.tracker);
      this.#exit(subscription, exited, thrown);
      this.#enter(subscription, entered, thrown);
    }
    throwFirst(thrown);
  }

  #exit(subscription: Subscription, ids: ArrayLike<number>, thrown: unknown[]): void {
    const { exit, cleanUps, missed } = subscription;
    for (let index = 0; index < ids.length && this.#isOpen(subscription); index++) {
      const id = ids[index];
      if (missed.delete(id)) continue;
      const cleanUp = cleanUps.get(id);
      cleanUps.delete(id);
      if (cleanUp) attempt(cleanUp, thrown);
      if (exit && this.#isOpen(subscription)) attempt(() => exit(id), thrown);
    }
  }

  #enter(subscription: Subscription, entered: ArrayLike<number>, thrown: unknown[]): void {
    const { enter, matches, cleanUps, missed } = subscription;
    if (enter === undefined) return;
    // A missed entity that has not exited matches again, which to the tracker is no difference.
    const ids = missed.size === 0 ? entered : [...missed, ...Array.from(entered)].sort(bySlot);
    if (missed.size > 0) missed.clear();
    for (let index = 0; index < ids.length && this.#isOpen(subscription); index++) {
      const id = ids[index];
      // Any earlier callback may have changed the world.
      if (!matches.includes(id)) {
        missed.add(id);
        continue;
      }
      attempt(() => {
        const cleanUp = enter(id);
        if (typeof cleanUp !== 'function') return;
        if (this.#isOpen(subscription)) cleanUps.set(id, cleanUp as () => unknown);
        else (cleanUp as () => unknown)();
      }, thrown);
    }
  }

  #end(subscription: Subscription, thrown: unknown[]): void {
    this.#open.delete(subscription);
    subscription.tracker.close();
    for (const cleanUp of subscription.cleanUps.values()) attempt(cleanUp, thrown);
    subscription.cleanUps.clear();
  }

  #isOpen(subscription: Subscription): boolean {
    return this.#open.has(subscription) && !this.#guard.disposed;
  }
}

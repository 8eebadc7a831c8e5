/** The subscribers of live queries, which are called after each tick, `apply`, `load` or `restore`. */

import { checkLimit, LIMITS } from '../define/limits.ts';
import { isRecord } from '../define/values.ts';
import { PreceptError } from '../errors.ts';
import type { Matches, MatchTracker } from '../engines/interface/engine.ts';
import { bySlot } from '../engines/interface/ids.ts';
import { badArgument } from './arguments.ts';
import type { Guard } from './guard.ts';
import { callbackFailure } from '../engines/interface/visit-error.ts';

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
 * If there is no memory to list the difference, it is left for the next time. Throwing here would tell
 * the caller that its tick or load had been refused, when it has already happened.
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

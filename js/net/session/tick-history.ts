import { Time, type EventDefinition } from '../../define/data.ts';
import type { Checkpoint } from '../../saves/saved-world.ts';
import { internalsOf } from '../../world/internals.ts';
import type { World } from '../../world/world.ts';
import { areSameEntries, type Entry } from './entries.ts';

/** Confirmed ticks whose states are kept, to say what differs once the relay finds that one does. */
const KEPT_TICKS = 48;

/** A tick that has been run, and the state after it. */
export interface TickResult {
  readonly tick: number;
  readonly entries: readonly Entry[];
  readonly hash: string;
  readonly checkpoint: Checkpoint;
  /** What its rules emitted, of the events that are listened to. */
  readonly records: readonly (readonly [EventDefinition, readonly unknown[]])[];
}

/** A world's latest ticks: the confirmed ones, and then the guesses. The world is at the last. */
export class TickHistory {
  rollbacks = 0;
  ticksRolledBack = 0;
  readonly #world: World;
  readonly #dt: number;
  readonly #listenedTo: () => Iterable<EventDefinition>;
  /** Never empty, and oldest first. */
  readonly #confirmed: TickResult[];
  readonly #guessed: TickResult[] = [];

  constructor(world: World, dt: number, listenedTo: () => Iterable<EventDefinition>) {
    this.#world = world;
    this.#dt = dt;
    this.#listenedTo = listenedTo;
    this.#confirmed = [this.#capture(world.get(Time)?.tick ?? 0)];
  }

  get confirmed(): TickResult {
    return this.#confirmed.at(-1) as TickResult;
  }

  get present(): TickResult {
    return this.#guessed.at(-1) ?? this.confirmed;
  }

  get oldestTick(): number {
    return this.#confirmed[0].tick;
  }

  get lastGuessedEntry(): Entry | undefined {
    return this.#guessed.flatMap(({ entries }) => entries).at(-1);
  }

  /** Takes the next tick's sealed entries. If they were guessed right, nothing runs. */
  confirm(entries: readonly Entry[]): TickResult {
    const guess = this.#guessed.at(0);
    if (guess && !areSameEntries(guess.entries, entries)) {
      this.rollbacks++;
      this.ticksRolledBack += this.#guessed.length;
      this.#rewind();
    }
    const result = this.#guessed.shift() ?? this.#run(entries);
    if (this.#confirmed.push(result) > KEPT_TICKS) this.#confirmed.shift()?.checkpoint.release();
    return result;
  }

  guess(entries: readonly Entry[]): void {
    this.#guessed.push(this.#run(entries));
  }

  /** Calls `read` with the world at a confirmed tick, from `oldestTick` on. It leaves no trace. */
  readAt<Result>(tick: number, read: (world: World) => Result): Result {
    const { checkpoint } = this.#confirmed[tick - this.oldestTick];
    return internalsOf(this.#world).persistence.readAt(checkpoint, () => read(this.#world));
  }

  /** Goes on from another peer's state, if it loads and `check` does not throw for its hash. */
  load(tick: number, save: Uint8Array, check: (hash: string) => void): void {
    try {
      this.#world.load(save);
      check(this.#world.hash());
    } catch (error) {
      this.#world.restore(this.present.checkpoint);
      throw error;
    }
    const result = this.#capture(tick);
    release(this.#guessed.splice(0));
    release(this.#confirmed.splice(0, Infinity, result));
  }

  /** Leaves the world at the confirmed tick, even after a tick that failed. */
  close(): void {
    try {
      this.#rewind();
    } finally {
      release(this.#confirmed);
    }
  }

  #rewind(): void {
    release(this.#guessed.splice(0));
    this.#world.restore(this.confirmed.checkpoint);
  }

  #run(entries: readonly Entry[]): TickResult {
    const world = this.#world;
    for (const { event, record } of entries) world.emit(event, record);
    world.tick(this.#dt);
    const records = Array.from(
      this.#listenedTo(),
      (event) => [event, world.events(event)] as const,
    );
    return this.#capture(this.present.tick + 1, entries, records);
  }

  #capture(
    tick: number,
    entries: TickResult['entries'] = [],
    records: TickResult['records'] = [],
  ): TickResult {
    const hash = this.#world.hash();
    return { tick, entries, records, hash, checkpoint: this.#world.checkpoint() };
  }
}

function release(steps: readonly TickResult[]): void {
  for (const { checkpoint } of steps) checkpoint.release();
}

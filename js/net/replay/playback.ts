import { DATA } from '../../define/brand.ts';
import type { EventDefinition } from '../../define/data.ts';
import { asBytes } from '../../define/typed-arrays.ts';
import { DesyncError, PreceptError } from '../../errors.ts';
import type { Checkpoint } from '../../saves/saved-world.ts';
import { badArgument } from '../../world/arguments.ts';
import { internalsOf } from '../../world/internals.ts';
import type { World } from '../../world/world.ts';
import { ByteReader } from '../bytes.ts';
import { checkWorld } from '../options.ts';
import { readContents, readGiven, type Contents } from './contents.ts';
import { readHash } from './format.ts';

/** Plays a recording in a world, and checks the hash of every tick. */
export interface Replay {
  /** The tick that the world is at. */
  readonly tick: number;
  readonly firstTick: number;
  readonly lastTick: number;
  /** The ticks in a second of the game. */
  readonly tickRate: number;
  /** `false` for a file that was cut short, which plays up to the cut. */
  readonly complete: boolean;
  /**
   * Plays one tick, or returns `false` at the end.
   * @throws DesyncError if it ends on another hash than was recorded. The world is then left there.
   */
  step(): boolean;
  /**
   * Goes to a tick, or the nearest that it has, from the last state before that. Fails as `step` does.
   * @param maxTicks Stops it after playing so many, so that a page can draw and then call it again.
   * @returns Whether it has arrived.
   */
  seek(tick: number, maxTicks?: number): boolean;
  /** Frees the checkpoints that it has kept for seeking. The world stays the caller's. */
  close(): void;
}

/** A checkpoint is kept once in so many items, and of those only the latest to be made. */
const [CHECKPOINT_ITEMS, MOST_CHECKPOINTS] = [120, 32];

const REMEDY = 'Play it with the rules, definitions and options that it was recorded with';

class Playback implements Replay {
  readonly firstTick: number;
  readonly lastTick: number;
  readonly tickRate: number;
  readonly complete: boolean;
  readonly #world: World;
  readonly #contents: Contents;
  /** By the index of the item that led to it. */
  readonly #checkpoints = new Map<number, Checkpoint>();
  /** The index of the last item that was played, or tried. */
  #at = 0;
  /** Why that item failed. The world then has no state of the recording. */
  #failure: unknown;
  #closed = false;

  constructor(world: World, contents: Contents) {
    const { items } = contents;
    this.#world = world;
    this.#contents = contents;
    this.firstTick = items[0].tick;
    this.lastTick = items[items.length - 1].tick;
    this.tickRate = 1 / (items.find((item) => item.kind === 'tick')?.dt ?? 1 / 60);
    this.complete = contents.complete;
    const before = world.checkpoint();
    try {
      this.#play(0);
    } catch (error) {
      world.restore(before);
      throw error;
    } finally {
      before.release();
    }
  }

  get tick(): number {
    return this.#contents.items[this.#at].tick;
  }

  step(): boolean {
    this.#checkOpen();
    if (this.#failure) throw this.#failure;
    const { tick } = this;
    if (tick === this.lastTick) return false;
    while (this.tick === tick) this.#next();
    return true;
  }

  seek(tick: number, maxTicks = Infinity): boolean {
    this.#checkOpen();
    if (typeof tick !== 'number' || Number.isNaN(tick)) throw badArgument('seek', 'a tick', tick);
    if (!(maxTicks >= 1)) throw badArgument('seek', 'a count from 1 up second', maxTicks);
    const { items } = this.#contents;
    const target = this.#indexOf(tick);
    const isHere = (index: number) => index === this.#at && !this.#failure;
    let start = target;
    while (items[start].kind === 'tick' && !isHere(start) && !this.#checkpoints.has(start)) start--;
    const checkpoint = this.#checkpoints.get(start);
    if (checkpoint && !isHere(start)) this.#world.restore(checkpoint);
    else if (!isHere(start)) this.#play(start);
    [this.#at, this.#failure] = [start, undefined];
    const last = this.tick + maxTicks;
    while (this.#at < target && this.tick < last) this.#next();
    return this.#at === target;
  }

  close(): void {
    this.#closed = true;
    for (const checkpoint of this.#checkpoints.values()) checkpoint.release();
    this.#checkpoints.clear();
  }

  #checkOpen(): void {
    if (this.#closed) throw new PreceptError('disposed', 'the replay has been closed');
  }

  /** The item that `step` would stop at for this tick, or for the last before it. */
  #indexOf(tick: number): number {
    const { items } = this.#contents;
    let [low, high] = [0, items.length - 1];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if (items[middle].tick <= tick) low = middle;
      else high = middle - 1;
    }
    // A later state of the same tick has what the host gave the next one.
    while (items[low].kind === 'state' && items[low - 1]?.tick === items[low].tick) low--;
    return low;
  }

  #next(): void {
    const index = this.#at + 1;
    if (this.#contents.items[index].kind === 'keyframe') this.#at = index;
    else this.#play(index);
    const checkpoints = this.#checkpoints;
    if (index % CHECKPOINT_ITEMS !== 0 || checkpoints.has(index)) return;
    if (checkpoints.set(index, this.#world.checkpoint()).size <= MOST_CHECKPOINTS) return;
    const [[oldest, checkpoint]] = checkpoints;
    checkpoint.release();
    checkpoints.delete(oldest);
  }

  #play(index: number): void {
    const item = this.#contents.items[(this.#at = index)];
    const from = new ByteReader(item.body);
    try {
      const recorded = readHash(from);
      if (item.kind === 'tick') this.#run(from, item.dt);
      else this.#load(from.bytes());
      const hash = this.#world.hash();
      if (hash === recorded) return;
      throw new DesyncError(
        `the replay differs from tick ${String(item.tick)}: the world's hash is ${hash}, and the ` +
          `recording's is ${recorded}. ${REMEDY}`,
        item.tick,
      );
    } catch (error) {
      throw (this.#failure = error);
    }
  }

  #load(save: Uint8Array): void {
    this.#explained('state', () => this.#world.load(save));
  }

  #run(from: ByteReader, dt: number): void {
    const world = this.#world;
    this.#explained('inputs', () => {
      for (const { name, record } of readGiven(from, this.#contents.events)) {
        const plan = internalsOf(world).registry.named(name);
        if (plan?.kind !== 'event') {
          const problem = `the world has no event ${JSON.stringify(name)}; name it in \`components\``;
          throw new PreceptError('schema-mismatch', problem);
        }
        world.emit({ [DATA]: plan } as EventDefinition, record);
      }
    });
    world.tick(dt);
  }

  /** Says where in the replay the world has refused something. */
  #explained(what: string, work: () => void): void {
    try {
      work();
    } catch (cause) {
      if (!(cause instanceof PreceptError)) throw cause;
      const misfit = cause.code === 'unknown-field' || cause.code === 'invalid-value';
      const message = `the world refuses the replay's ${what} at tick ${String(this.tick)}`;
      const code = misfit ? 'schema-mismatch' : cause.code;
      throw new PreceptError(code, `${message}: ${cause.message}`, { cause });
    }
  }
}

/**
 * Checks a replay's file, and puts the world at its first tick. If it throws, the world is as it was.
 * The bytes are not copied, so leave them alone while it is open.
 */
export function openReplay(world: World, file: ArrayBufferView | ArrayBuffer): Replay {
  checkWorld('openReplay', world);
  const bytes = asBytes(file);
  if (!bytes) throw badArgument('openReplay', 'the bytes of a replay second', file);
  return new Playback(world, readContents(bytes));
}

import { dataPlan, Time, type Definition } from '../../define/data.ts';
import { checkOptions } from '../../define/names.ts';
import type { Checkpoint } from '../../saves/saved-world.ts';
import { badArgument, refusal } from '../../world/arguments.ts';
import type { Feed } from '../../world/batch.ts';
import { internalsOf } from '../../world/internals.ts';
import type { World } from '../../world/world.ts';
import { emitInput, type Input } from '../inputs.ts';
import type { WorldFacts } from '../messages.ts';
import { checkWorld } from '../options.ts';
import { PredictedRecords, type RecordListeners } from './predicted-records.ts';
import { PredictedSpawns } from './predicted-spawns.ts';
import { fitToServer } from './prediction-checks.ts';
import type { Moment, ServerTime } from '../server-time.ts';

/** A prediction that the server has overtaken by more than this starts afresh. */
const CATCH_UP_SECONDS = 0.25;

/** Hears the stages of a rollback, in this order, and the last two for new ticks too. */
export interface PredictionObserver {
  /** @param isContinuous whether `replayed` will find the world at the same point on screen. */
  beforeRollback(isContinuous: boolean): void;
  /** The world has the server's state. */
  restored(): void;
  replayed(moment: Moment): void;
  /** It may come before `replayed`. */
  beforeLastTick(): void;
  advanced(moment: Moment): void;
}

/** What the ticks of one `advance` need. */
interface Advance {
  readonly moment: Moment;
  readonly waiting: readonly Input[];
  readonly sender: string;
  readonly target: number;
}

/**
 * A world that runs ahead of the replica. It follows a feed of the replica, and not the server's
 * bytes, so that a burst of updates costs one rollback and the server's records stay out of it.
 */
export class Prediction {
  readonly ahead: World;
  /** The names of its components and resources. */
  readonly names: readonly string[];
  readonly spawns: PredictedSpawns;
  readonly records: PredictedRecords;
  readonly observers = new Set<PredictionObserver>();
  /** Set when the replica has had an update that this has not. */
  stale = true;
  step = 0;
  readonly #replica: World;
  readonly #feed: Feed;
  /** The inputs that have been emitted since the last rollback. */
  readonly #emitted = new Set<Input>();
  /** The state that the server has confirmed. */
  #confirmed: { state: Checkpoint; step: number; serverTime: ServerTime } | undefined;
  #facts: WorldFacts | undefined;

  constructor(
    replica: World,
    ahead: World,
    definitions: unknown,
    options: unknown,
    listeners: RecordListeners,
  ) {
    if (checkWorld('predict', ahead) === replica) {
      throw refusal('predict')("takes a second world, as the client's own is never rolled back");
    }
    if (!Array.isArray(definitions)) {
      throw badArgument('predict', 'an array of components and resources', definitions);
    }
    const plans = definitions.map((definition) => dataPlan(definition, 'predict'));
    const watched = [Time, ...(definitions as Definition[])];
    this.ahead = ahead;
    this.names = plans.map(({ name }) => name);
    this.#replica = replica;
    // So that it knows those that none of its rules mention.
    ahead.watch(watched, { encode: false }).close();
    this.#feed = replica.watch(watched, checkOptions(options, ['where'], refusal('predict')));
    const components = plans.filter(({ kind }) => kind === 'component');
    this.spawns = new PredictedSpawns(ahead, components);
    this.records = new PredictedRecords(ahead, listeners);
  }

  /** Call it for each connection. Throws if that server cannot be predicted. */
  useServer(facts: WorldFacts): void {
    const [engine, replica] = [this.ahead, this.#replica].map((of) =>
      internalsOf(of).guard.enter(),
    );
    fitToServer(engine, this.names, replica.sender.origin, facts, this.#facts !== undefined);
    this.#facts = facts;
  }

  /** Runs up to the step in which a new input would take effect, but at most a second ahead. */
  advance(moment: Moment, waiting: readonly Input[], sender: string): void {
    const { confirmed, tickRate } = moment.serverTime;
    const lead = Math.min(Math.max(Math.floor(moment.predicted) - confirmed, 0), tickRate);
    const advance = { moment, waiting, sender, target: confirmed + lead };
    if (!this.stale && this.step >= advance.target) return;
    if (this.stale) this.#rollBack(advance);
    this.#runTo(advance.target, advance, false);
    for (const observer of this.observers) observer.advanced(moment);
  }

  close(): void {
    this.#feed.close();
    this.#confirmed?.state.release();
    this.spawns.close();
    this.records.close();
  }

  /** Goes back to the server's state, and runs as far as it had been. */
  #rollBack(advance: Advance): void {
    const { ahead, spawns, observers } = this;
    const { serverTime } = advance.moment;
    const { confirmed, tickRate } = serverTime;
    const last = this.#confirmed;
    const isContinuous =
      last?.serverTime === serverTime && confirmed - this.step <= CATCH_UP_SECONDS * tickRate;
    // A correction is the difference between two states of one step.
    if (isContinuous) this.#runTo(confirmed, advance, false);
    const reached = isContinuous ? Math.min(this.step, advance.target) : confirmed;

    const waiting = new Set(advance.waiting);
    for (const observer of observers) observer.beforeRollback(isContinuous);
    spawns.beforeRollback(serverTime, waiting);
    this.records.beforeRollback(serverTime, waiting);
    if (last) ahead.restore(last.state);
    spawns.update(() => ahead.apply(this.#feed.take()));
    const seed = this.#facts?.seed;
    if (seed !== undefined) internalsOf(ahead).guard.enter().setSeed(seed);
    this.#confirmed = { state: ahead.checkpoint(), step: confirmed, serverTime };
    last?.state.release();
    this.stale = false;
    this.step = confirmed;
    this.#emitted.clear();
    for (const observer of observers) observer.restored();

    this.#runTo(reached, advance, true);
    const firstUpdate = last?.serverTime === serverTime ? last.step + 1 : confirmed;
    spawns.confirm(firstUpdate, confirmed);
    for (const observer of observers) observer.replayed(advance.moment);
  }

  #runTo(end: number, { moment, waiting, sender, target }: Advance, isReplay: boolean): void {
    const { ahead } = this;
    // They are emitted in order, so those that have been come first.
    let next = waiting.findIndex((input) => !this.#emitted.has(input));
    if (next < 0) next = waiting.length;
    while (this.step < end) {
      const step = ++this.step;
      if (step === target) for (const observer of this.observers) observer.beforeLastTick();
      const first = next;
      while (next < waiting.length && waiting[next].step <= step) next++;
      const tick = { step, inputs: waiting.slice(first, next), isReplay };
      for (const input of tick.inputs) {
        this.#emitted.add(input);
        emitInput(ahead, input, sender);
      }
      this.records.during(tick, () => ahead.tick(1 / moment.serverTime.tickRate));
      this.spawns.ticked(tick);
    }
  }
}

import type { Component } from '../../define/data.ts';
import type { World } from '../../world/world.ts';
import type { Interpolation, InterpolationOptions } from './client.ts';
import type { Input } from '../inputs.ts';
import { interpolationSettings, Interpolator } from './interpolation.ts';
import { ClientListeners } from './listeners.ts';
import type { WorldFacts } from '../messages.ts';
import { Prediction } from './prediction.ts';
import type { Moment, ServerTime } from '../server-time.ts';
import { Smoother } from './smoothing.ts';

/** Samples show the moment of the last `update`, unless that was longer ago than this. */
const LONGEST_FRAME_MILLISECONDS = 100;
/** A page in the background has no frames. Its listeners hear a record once it is this late. */
const OVERDUE_SECONDS = 1;

/** What a client's player sees and hears: its interpolations, predictions and listeners. */
export class Display {
  readonly listeners: ClientListeners;
  readonly #world: World;
  readonly #now: () => number;
  readonly #interpolators = new Set<Interpolator>();
  readonly #predictions = new Set<Prediction>();
  /** The facts of the last welcome, and the clock of the last update. */
  #facts: WorldFacts | undefined;
  #serverTime: ServerTime | undefined;
  #frame: Moment | undefined;

  constructor(world: World, now: () => number) {
    this.listeners = new ClientListeners(world);
    this.#world = world;
    this.#now = now;
  }

  get predicts(): boolean {
    return this.#predictions.size > 0;
  }

  interpolate(component: Component, options: InterpolationOptions | undefined): Interpolation {
    const settings = interpolationSettings(this.#world, component, options);
    const smoother = settings.predicted && new Smoother(settings, this.#predictions);
    const interpolator = new Interpolator(this.#world, settings, this.#serverTime);
    this.#interpolators.add(interpolator);
    if (smoother) {
      smoother.prediction.observers.add(smoother);
      smoother.prediction.stale = true;
    }
    return {
      sample: () => {
        const moment = this.#moment();
        const delayed = interpolator.sample(moment);
        if (!moment || !smoother || !this.#predictions.has(smoother.prediction)) return delayed;
        return smoother.merge(delayed, interpolator.stepAt(moment), moment);
      },
      close: () => {
        if (this.#interpolators.delete(interpolator)) interpolator.close();
        smoother?.prediction.observers.delete(smoother);
      },
    };
  }

  predict(ahead: World, definitions: unknown, options: unknown): () => void {
    const prediction = new Prediction(this.#world, ahead, definitions, options, this.listeners);
    try {
      if (this.#facts) prediction.useServer(this.#facts);
    } catch (error) {
      prediction.close();
      throw error;
    }
    this.#predictions.add(prediction);
    return () => {
      if (this.#predictions.delete(prediction)) prediction.close();
    };
  }

  /** Throws if a prediction does not suit the server. */
  welcomed(facts: WorldFacts): void {
    this.#facts = facts;
    for (const prediction of this.#predictions) prediction.useServer(facts);
  }

  /** Call it when an update has reached the replica. */
  updated(serverTime: ServerTime): void {
    if (serverTime !== this.#serverTime) {
      this.#deliver(-Infinity);
      this.listeners.restart();
      this.#serverTime = serverTime;
      this.#frame = undefined;
    }
    const moment = this.#moment() as Moment;
    for (const interpolator of this.#interpolators) interpolator.record(moment);
    for (const prediction of this.#predictions) prediction.stale = true;
    const overdue = moment.drawn - OVERDUE_SECONDS * serverTime.tickRate;
    if (this.listeners.oldestStep < overdue) this.#deliver(overdue);
  }

  /** Starts a frame. Predictions advance only for a client that is connected. */
  update(connected: { waiting: readonly Input[]; sender: string } | undefined): void {
    const frame = (this.#frame = this.#serverTime?.at(this.#now()));
    if (frame === undefined) return;
    for (const prediction of this.#predictions) {
      if (connected) prediction.advance(frame, connected.waiting, connected.sender);
    }
    this.#deliver(frame.drawn);
  }

  close(): void {
    for (const prediction of this.#predictions) prediction.close();
    this.#predictions.clear();
    for (const interpolator of this.#interpolators) interpolator.close();
    this.#interpolators.clear();
    this.listeners.close();
  }

  #deliver(step: number): void {
    const predicted = Array.from(this.#predictions, ({ records }) => records);
    this.listeners.deliver(step, predicted);
  }

  #moment(): Moment | undefined {
    const [frame, now] = [this.#frame, this.#now()];
    if (frame && now - frame.time <= LONGEST_FRAME_MILLISECONDS) return frame;
    return this.#serverTime?.at(now);
  }
}

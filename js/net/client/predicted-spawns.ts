import type { DataPlan } from '../../define/plan.ts';
import { internalsOf } from '../../world/internals.ts';
import type { World } from '../../world/world.ts';
import { Guesses, type Guess, type Tick, type Traits } from './guesses.ts';
import type { Input } from '../inputs.ts';
import type { ServerTime } from '../server-time.ts';

/** Gives each entity that a prediction spawns one key, which passes to the server's entity. */
export class PredictedSpawns {
  readonly close: () => void;
  readonly #ahead: World;
  readonly #components: readonly DataPlan[];
  readonly #guesses = new Guesses();
  /** By their ids since the last rollback. */
  readonly #spawned = new Map<number, Guess>();
  /** By the server's ids. */
  readonly #confirmedKeys = new Map<number, number>();
  /** Since they were last cleared. */
  #entered: number[] = [];
  #exited: number[] = [];
  /** The server's entities that the last rollback brought. */
  #born: [number, Traits][] = [];

  constructor(ahead: World, components: readonly DataPlan[]) {
    this.#ahead = ahead;
    this.#components = components;
    this.close = ahead.query().subscribe({
      enter: (id) => void this.#entered.push(id),
      exit: (id) => this.#exited.push(id),
    });
  }

  /** The id itself, unless the entity began as a predicted spawn. */
  keyOf(id: number): number {
    return this.#spawned.get(id)?.key ?? this.#confirmedKeys.get(id) ?? id;
  }

  beforeRollback(serverTime: ServerTime, waiting: ReadonlySet<Input>): void {
    for (const [id, guess] of this.#spawned) guess.expected = this.#asOfNow(id, guess.made);
    this.#guesses.rewind(serverTime, waiting);
  }

  /** Call it with the function that brings the server's changes to the restored world. */
  update(apply: () => void): void {
    const mayConfirm = this.#guesses.size > 0;
    this.#spawned.clear();
    this.#clear();
    apply();
    for (const id of this.#exited) this.#confirmedKeys.delete(id);
    this.#born = mayConfirm ? this.#entered.map((id) => [id, this.#traitsOf(id)]) : [];
    this.#clear();
  }

  ticked(tick: Tick): void {
    const ids = this.#entered;
    const made = ids.map((id) => this.#traitsOf(id));
    this.#guesses.make(made, tick).forEach(([guess], row) => this.#spawned.set(ids[row], guess));
    this.#clear();
  }

  /**
   * Call it once the ticks have been run again. The server's entities are then as old as the
   * guesses were before the rollback, so a right guess has their very values.
   */
  confirm(firstStep: number, lastStep: number): void {
    const born = this.#born;
    const traits = born.map(([id, atBirth]) => this.#asOfNow(id, atBirth));
    this.#guesses.confirm(traits, firstStep, lastStep).forEach((guess, row) => {
      if (guess) this.#confirmedKeys.set(born[row][0], guess.key);
    });
  }

  #clear(): void {
    this.#entered = [];
    this.#exited = [];
  }

  /** Its present traits, unless it has died or become another kind of thing. */
  #asOfNow(id: number, atBirth: Traits): Traits {
    const now = this.#traitsOf(id);
    return now.kind === atBirth.kind ? now : atBirth;
  }

  /** Its components and strings must be equal. Other fields may change within an update. */
  #traitsOf(id: number): Traits {
    const { guard, registry } = internalsOf(this.#ahead);
    const kind: string[] = [];
    const numbers: number[] = [];
    for (const component of this.#components) {
      const plan = registry.current(component);
      const values = guard.enter().access(plan).get(id);
      if (values === undefined) continue;
      kind.push(plan.name);
      for (const { name, first } of plan.properties) {
        const type = plan.fields[first].kind;
        const elements = [values[name]].flat();
        if (type === 'string') kind.push(...(elements as string[]));
        else if (type === 'number' || type === 'entity') numbers.push(...elements.map(Number));
      }
    }
    return { kind: JSON.stringify(kind), ids: [], numbers };
  }
}

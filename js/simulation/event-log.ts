import type { DataPlan } from '../define/plan.ts';
import type { Row } from '../world/store.ts';

/** One event's records, and when they expire. Records are numbered from 0 as they are emitted. */
export class EventLog {
  readonly plan: DataPlan;
  readonly observers = new Set<(record: Row) => void>();
  unexpired: Row[] = [];
  /** What the last tick's rules emitted, expired or not. */
  lastTick: readonly Row[] = [];
  /** The number that the next record gets. */
  end = 0;
  #tickStart = 0;

  constructor(plan: DataPlan) {
    this.plan = plan;
  }

  emit(record: Row): void {
    this.unexpired.push(record);
    this.end++;
    for (const observer of this.observers) observer(record);
  }

  /** The unexpired records from this number on. */
  since(number: number): Row[] {
    return this.unexpired.slice(Math.max(0, this.unexpired.length - (this.end - number)));
  }

  startTick(): void {
    this.#tickStart = this.end;
  }

  endTick(): void {
    this.lastTick = this.since(this.#tickStart);
    this.unexpired = this.plan.purpose.scope === 'tick' ? [] : [...this.lastTick];
  }
}

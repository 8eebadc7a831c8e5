import type { DataPlan } from '../../define/plan.ts';
import type { Row } from '../interface/store.ts';
import { MAX_WAITING_RECORDS } from '../../generated/constants.ts';
import type { RowRewriter } from './rows.ts';

/** One event's records, and when they expire. Records are numbered from 0 as they are emitted. */
export class EventLog {
  /** The version that its records have. */
  plan: DataPlan;
  readonly rewriters = new Set<RowRewriter>().add((replace) => {
    this.unexpired = this.unexpired.map(replace);
    this.lastTick = this.lastTick.map(replace);
  });
  /** They hear how many of the latest records a `replace` has taken back, and what it has put there. */
  readonly rewindObservers = new Set<(replaced: number, records: readonly Row[]) => void>();
  readonly observers = new Set<(record: Row) => void>();
  /** While it is set, no observer hears anything. */
  silent = false;
  unexpired: Row[] = [];
  /** What the last tick's rules emitted, expired or not. */
  lastTick: readonly Row[] = [];
  /** The number that the next record gets. */
  end = 0;
  /** The records before this were dropped by `limitWaiting`, since the last tick or `replace`. */
  droppedEnd = 0;
  #tickStart = 0;
  #tickEnd = 0;

  constructor(plan: DataPlan) {
    this.plan = plan;
  }

  emit(record: Row): void {
    this.unexpired.push(record);
    this.end++;
    if (!this.silent) for (const observer of this.observers) observer(record);
  }

  /** The unexpired records from this number on. */
  since(number: number): Row[] {
    return this.unexpired.slice(Math.max(0, this.unexpired.length - (this.end - number)));
  }

  /** What has been emitted since the last tick ended. */
  get inputs(): Row[] {
    return this.since(this.#tickEnd);
  }

  /** The last tick's records and then the inputs. Without an `end` they are numbered as new. */
  replace(records: readonly Row[], fromLastTick: number, end = this.end + records.length): void {
    const replaced = Math.max(0, this.end - (end - records.length));
    if (!this.silent) for (const observer of this.rewindObservers) observer(replaced, records);
    this.end = end;
    this.#expire(records.slice(0, fromLastTick), records.slice(fromLastTick));
  }

  limitWaiting(): void {
    if (this.unexpired.length <= MAX_WAITING_RECORDS) return;
    this.unexpired = this.unexpired.slice(-MAX_WAITING_RECORDS);
    this.droppedEnd = this.end - MAX_WAITING_RECORDS;
    const kept = Math.max(0, MAX_WAITING_RECORDS - (this.end - this.#tickEnd));
    this.lastTick = this.lastTick.slice(Math.max(0, this.lastTick.length - kept));
  }

  startTick(): void {
    this.#tickStart = this.end;
  }

  endTick(): void {
    this.#expire(this.since(this.#tickStart), []);
  }

  #expire(lastTick: readonly Row[], inputs: readonly Row[]): void {
    this.droppedEnd = 0;
    this.lastTick = lastTick;
    this.unexpired = [...(this.plan.purpose.scope === 'tick' ? [] : lastTick), ...inputs];
    this.#tickEnd = this.end - inputs.length;
  }
}

import { Backlog } from './backlog.ts';
import type { Viewer } from './broadcast.ts';
import { Traffic } from '../connection.ts';
import { InputQueue } from './input-queue.ts';
import type { Ledger } from '../messages.ts';
import type { RemoteClient } from './remote-client.ts';
import type { ServerSettings } from './settings.ts';
import type { ConnectionStats } from '../stats.ts';

/** One `createClient`, as a server knows it. */
export interface Identity {
  /** Its secret. */
  readonly key: string;
  readonly ledger: Ledger;
}

/** A client's place on the server, from its join to its leave, across connections and reloads of the page. */
export class Seat implements Viewer {
  readonly sender: string;
  readonly joinedAt: number;
  readonly inputs: InputQueue;
  readonly traffic = new Traffic();
  backlog = new Backlog(0);
  /** The client that has the seat, or had it last, unless it was kicked or has moved to another. */
  identity: Identity | undefined;
  /** The number of that client's latest hello. */
  hello = 0;
  remote: RemoteClient | undefined;
  /** The step in which it leaves; `Infinity` while it is connected. */
  leavesAt = Infinity;
  /** Whether the rules have had a `drop` for it, and no `resume` since. */
  dropped = false;
  /** The most that any of its clients has acknowledged, which decides whether the seat is held after a drop. */
  acknowledged: 'nothing' | 'welcome' | 'state' = 'nothing';
  readonly #settings: ServerSettings;

  constructor(sender: string, joinedAt: number, settings: ServerSettings) {
    this.sender = sender;
    this.joinedAt = joinedAt;
    this.inputs = new InputQueue(settings);
    this.#settings = settings;
  }

  wants(): 'nothing' | 'changes' | 'state' {
    return this.remote?.wants() ?? 'nothing';
  }

  deliver(
    step: number,
    batches: readonly Uint8Array[],
    full: boolean,
    records: Uint8Array | undefined,
  ): void {
    if (records) this.backlog.add(records);
    this.remote?.update(step, batches, full);
    if (records) this.backlog.trim(this.#settings.maxBacklogBytes);
  }

  viewFailed(error: Error): void {
    const { onError } = this.#settings;
    if (onError) onError(error, this.sender);
    else console.error(`The view of ${JSON.stringify(this.sender)} has failed:`, error);
  }

  stats(): ConnectionStats {
    const { remote, inputs } = this;
    return {
      connected: remote !== undefined,
      roundTripMilliseconds: remote?.flow.roundTrip,
      ...this.traffic.total([remote?.connection]),
      queuedBytes: remote?.flow.unacknowledgedBytes ?? 0,
      backlogBytes: this.backlog.bytes,
      waitingInputs: inputs.waiting.length,
      lateInputs: inputs.late,
      refusedInputs: inputs.refused,
    };
  }
}

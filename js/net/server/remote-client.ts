import { describe } from '../../define/describe.ts';
import { PreceptError } from '../../errors.ts';
import type { Broadcast } from './broadcast.ts';
import { Connection, type ConnectionListener, type Traffic } from '../connection.ts';
import { ACK_SHARE, FlowControl } from './flow-control.ts';
import { damaged, isCount, jsonFrame, type Frame } from '../frames.ts';
import { checkInput, schemaHash } from '../inputs.ts';
import { MOST_CLIENT_BYTES, MOST_WAITING_INPUTS } from '../messages.ts';
import { outdated, readClientMessage } from '../messages.ts';
import type { Bye, ClientMessage, Hello, Ledger, ServerMessage } from '../messages.ts';
import type { ServerSettings } from './settings.ts';
import type { AcceptOptions } from './server.ts';
import type { SeatTable } from './seat-table.ts';
import type { Identity, Seat } from './seat.ts';
import type { Transport } from '../transport.ts';
import { tryAck, updatePieces, type Ack, type Report } from '../updates.ts';

/** What the connections of one server share. */
export interface ServerContext {
  readonly settings: ServerSettings;
  readonly seats: SeatTable;
  readonly remotes: Set<RemoteClient>;
  readonly traffic: Traffic;
  readonly broadcast: Broadcast;
  /** When the send under way began. */
  sendTime: number;
}

type Message<Type> = Extract<ClientMessage, { type: Type }>;

const NO_RECORDS: readonly Uint8Array[] = [];

const frameOf: (message: ServerMessage) => Frame = jsonFrame;
const ledgerOf = (seat: Seat) => (seat.identity as Identity).ledger;

/** One connection, as the server sees it. It is in `remotes` until it ends. */
export class RemoteClient implements ConnectionListener {
  readonly connection: Connection;
  readonly flow: FlowControl;
  /** The step in which its last message arrived. */
  heardAt: number;
  readonly #server: ServerContext;
  readonly #options: AcceptOptions;
  /** From its hello on. */
  #seat: Seat | undefined;
  /** The last result of `wants`, or `undefined` before the first. */
  #wanted: ReturnType<Seat['wants']> | undefined;
  /** The number of the first batch of records that it has not been sent. */
  #nextRecords = 0;
  /** The ledger's count as the client knows it, and what else the next report will say. */
  readonly #report: Report = { inputs: 0, roundTrip: NaN, echoTime: NaN, echoStep: 0 };
  #hasNewTimes = false;

  constructor(server: ServerContext, transport: Transport, options: AcceptOptions) {
    this.#server = server;
    this.#options = options;
    this.heardAt = server.seats.step;
    this.connection = new Connection(transport, MOST_CLIENT_BYTES, this);
    this.flow = new FlowControl(this.connection, server.settings.maxQueuedBytes);
    server.remotes.add(this);
  }

  /** One that is too far behind gets nothing more until all that it was sent has arrived. */
  wants(): ReturnType<Seat['wants']> {
    const last = this.#wanted;
    if (last === undefined) this.#wanted = 'state';
    else if (last === 'nothing') this.#wanted = this.flow.isDrained() ? 'state' : 'nothing';
    else this.#wanted = this.flow.isBehind() ? 'nothing' : 'changes';
    return this.#wanted;
  }

  /** Sends what it has asked for, with the records that it has not had. */
  update(step: number, batches: readonly Uint8Array[], full: boolean): void {
    const seat = this.#seat;
    if (seat === undefined || this.#wanted === undefined || this.#wanted === 'nothing') return;
    const report = this.#takeReport(ledgerOf(seat));
    const pieces = updatePieces(report, step, batches, this.#takeRecords(seat));
    this.#report.echoTime = NaN;
    let bytes = 0;
    for (const { length } of pieces) bytes += length;
    this.flow.sending(bytes, full, this.#server.sendTime);
    for (const piece of pieces) this.connection.send(piece);
  }

  /** Ends it with a reason. No more of its inputs take effect, and the client is told so. */
  dismiss(bye: Pick<Bye, 'reason' | 'cause'>): void {
    const seat = this.#seat;
    if (seat) seat.inputs.waiting.length = 0;
    this.#close(frameOf({ type: 'bye', ...bye, ledger: seat?.identity?.ledger }));
  }

  body(bytes: Uint8Array): void {
    const seat = this.#seat;
    const ack = tryAck(bytes);
    const message = ack ? undefined : readClientMessage(bytes);
    if ((message?.type === 'hello') !== (seat === undefined)) {
      throw damaged('a connection starts with a hello, and has no other');
    }
    this.heardAt = this.#server.seats.step;
    if (seat === undefined) this.#greet(message as Hello);
    else if (ack) this.#acknowledge(seat, ack);
    else if (message?.type === 'input') this.#queue(seat, message);
    else if (message?.type === 'outdated') this.#leaveOutdated(seat, message);
    else this.#leave(seat);
  }

  failed(error: Error): void {
    const seat = this.#seat;
    const isOutdated = error instanceof PreceptError && error.code === 'schema-mismatch';
    if (seat && isOutdated) this.#keepSeat(seat);
    else if (seat) seat.leavesAt = 0;
    this.dismiss({ reason: error.message, cause: isOutdated ? 'outdated' : undefined });
    this.#server.settings.onError?.(error, seat?.sender);
  }

  ended(): void {
    if (this.#seat) this.#server.seats.hold(this.#seat);
    this.connection.abandon();
    this.#close();
  }

  dismissed(reason: string): void {
    if (this.#seat) this.#server.seats.kick(this.#seat, reason);
    this.#close();
  }

  #close(last?: Frame): void {
    if (!this.#server.remotes.delete(this)) return;
    const seat = this.#seat;
    if (seat) seat.remote = undefined;
    this.#seat = undefined;
    this.connection.close(last);
    seat?.traffic.add(this.connection);
    this.#server.traffic.add(this.connection);
  }

  #greet(hello: Hello): void {
    const { settings, seats } = this.#server;
    const seat = (this.#seat = seats.admit(hello, this.#options));
    const { sender, backlog } = seat;
    const ledger = ledgerOf(seat);
    seat.remote = this;
    this.#report.inputs = ledger.count;
    this.#nextRecords = backlog.acknowledged;
    this.connection.send(
      frameOf({
        type: 'welcome',
        sender,
        tickRate: settings.tickRate,
        sendRate: settings.sendRate,
        ackSeconds: settings.ackSeconds,
        ackBytes: Math.ceil(Math.min(settings.maxQueuedBytes * ACK_SHARE, 2 ** 30)),
        epoch: backlog.epoch,
        ledger,
        records: backlog.acknowledged,
        savedRecords: backlog.savedEnd,
        world: this.#server.broadcast.facts(settings.shareSeed),
      }),
    );
  }

  #queue({ inputs }: Seat, message: Message<'input'>): void {
    const { settings, seats } = this.#server;
    if (inputs.waiting.length >= MOST_WAITING_INPUTS) {
      const problem = `more than ${String(MOST_WAITING_INPUTS)} inputs are waiting`;
      throw new PreceptError('too-large', problem);
    }
    const { event, schema, fields, step } = message;
    const known = settings.inputs.get(event);
    try {
      if (known === undefined) {
        const problem = `the event ${describe(event)} is not among the server's \`inputs\``;
        throw new PreceptError('invalid-argument', problem);
      }
      inputs.waiting.push({
        event: known.event,
        fields: checkInput(known.plan, fields),
        step: Math.min(step, seats.step + settings.tickRate),
      });
    } catch (error) {
      const differs = schema !== undefined && schema !== (known && schemaHash(known.plan));
      throw differs ? outdated((error as Error).message, error) : error;
    }
    if (step > 0 && step <= seats.step) inputs.late++;
  }

  #acknowledge(seat: Seat, { bytes, records, time }: Ack): void {
    const { settings, seats } = this.#server;
    this.flow.acknowledge(bytes, settings.now());
    this.#acknowledgeRecords(seat, records);
    if (seat.acknowledged !== 'state') {
      seat.acknowledged = this.flow.hasAcknowledgedState ? 'state' : 'welcome';
    }
    const report = this.#report;
    report.roundTrip = this.flow.roundTrip ?? NaN;
    report.echoTime = time;
    report.echoStep = Number.isNaN(time) ? 0 : seats.step;
    this.#hasNewTimes = true;
  }

  #acknowledgeRecords({ backlog }: Seat, records: number): void {
    if (!isCount(records) || records > this.#nextRecords) {
      throw damaged('records that were never sent are acknowledged');
    }
    backlog.acknowledge(records);
  }

  #leaveOutdated(seat: Seat, { reason, records }: Message<'outdated'>): void {
    this.#acknowledgeRecords(seat, records);
    this.#keepSeat(seat);
    this.#close();
    this.#server.settings.onError?.(outdated(reason), seat.sender);
  }

  #keepSeat(seat: Seat): void {
    if (seat.acknowledged === 'nothing') seat.acknowledged = 'welcome';
    this.#server.seats.hold(seat);
  }

  /** Its waiting inputs still take effect first. */
  #leave(seat: Seat): void {
    seat.leavesAt = 0;
    this.#close();
  }

  #takeReport({ count, refused }: Ledger): Report | undefined {
    const report = this.#report;
    if (count === report.inputs && !this.#hasNewTimes) return undefined;
    if ((refused.at(-1) ?? -1) >= report.inputs) {
      const inputs = refused.filter((number) => number >= report.inputs);
      this.connection.send(frameOf({ type: 'refused', inputs }));
    }
    report.inputs = count;
    this.#hasNewTimes = false;
    return report;
  }

  #takeRecords({ backlog }: Seat): readonly Uint8Array[] {
    const { first, end } = backlog;
    const next = this.#nextRecords;
    if (next === end) return NO_RECORDS;
    const records = backlog.from(Math.max(next, first));
    this.#nextRecords = end;
    if (next < first) this.connection.send(frameOf({ type: 'missed', records: first }));
    return records;
  }
}

import { PreceptError } from '../../errors.ts';
import type { World } from '../../world/world.ts';
import { Backlog } from './backlog.ts';
import type { Broadcast } from './broadcast.ts';
import type { Hello } from '../messages.ts';
import { randomName } from '../random-name.ts';
import type { FormerClient, SavedSeats } from './save.ts';
import type { ServerSettings } from './settings.ts';
import type { AcceptOptions } from './server.ts';
import { Seat, type Identity } from './seat.ts';

const SENDER_BYTES = 6;
const MOST_FORMER_CLIENTS = 1000;

/**
 * The seats, and the events that tell rules of them. Between ticks, the world has had a `join`
 * and no `leave` for exactly these, and exactly the inputs in their ledgers, so the two can be saved
 * together.
 */
export class SeatTable {
  readonly bySender = new Map<string, Seat>();
  /** The steps that have been run. */
  step = 0;
  readonly #byKey = new Map<string, Seat>();
  /** The latest to have lost their seats, by key, for when they come back. */
  readonly #former = new Map<string, FormerClient>();
  /** Those that went before they had a state. A full server gives their seats to newcomers. */
  readonly #evictable = new Set<Seat>();
  /** Those whose seats have been given away, until their `leave`. */
  readonly #evicted = new Set<Seat>();
  /** Those whose `join` the rules have yet to see. Their views are not asked for until then. */
  readonly #joining: Seat[] = [];
  readonly #world: World;
  readonly #settings: ServerSettings;
  readonly #broadcast: Broadcast;

  constructor(world: World, settings: ServerSettings, broadcast: Broadcast) {
    this.#world = world;
    this.#settings = settings;
    this.#broadcast = broadcast;
  }

  /** Gives a seat to a client that has said hello, and ends any other connection to it. */
  admit(hello: Hello, { sender, join }: AcceptOptions): Seat {
    const { key, number } = hello;
    const reason = this.#former.get(key)?.kickedFor;
    if (reason !== undefined) throw new PreceptError('disconnected', reason);
    const last = this.#byKey.get(key);
    if (last && number < last.hello) {
      throw new PreceptError('disconnected', 'a later connection has taken its place');
    }
    const known = sender === undefined ? last : this.bySender.get(sender);
    if (known === undefined || this.#evicted.has(known)) this.#makeRoom();
    const seat = known ?? this.#join(sender ?? randomName(SENDER_BYTES), join, hello);

    for (const taken of [seat, last]) {
      taken?.remote?.dismiss({ reason: 'another connection has taken its place' });
    }
    // The client sends again what its ledger lacks.
    seat.inputs.waiting.length = 0;
    if (seat !== last) {
      if (last) this.#release(last);
      if (last?.leavesAt === Infinity) this.hold(last);
      const ledger = this.#former.get(key)?.ledger ?? { id: number, count: 0, refused: [] };
      this.#former.delete(key);
      this.#release(seat);
      this.#bind(seat, { key, ledger });
    }
    seat.backlog.resume(hello, seat === last);
    seat.hello = number;
    seat.leavesAt = Infinity;
    this.#evictable.delete(seat);
    this.#evicted.delete(seat);
    return seat;
  }

  /** Gives a seat that has lost its connection time to come back, if it was ever answered. */
  hold(seat: Seat): void {
    const { acknowledged } = seat;
    seat.leavesAt = acknowledged === 'nothing' ? 0 : this.step + this.#settings.reconnectSteps;
    if (acknowledged !== 'state') this.#evictable.add(seat);
  }

  /** Makes it leave, and keeps its client out, which learns why even if it is away now. */
  kick(seat: Seat, reason: string): void {
    seat.remote?.dismiss({ reason });
    seat.leavesAt = 0;
    this.#release(seat, reason);
  }

  save(): SavedSeats {
    const seats = Array.from(this.bySender.values(), (seat) => ({
      sender: seat.sender,
      identity: seat.identity,
      dropped: seat.dropped,
      leaving: seat.leavesAt <= this.step,
      backlog: seat.backlog.save(),
    }));
    return { seats, former: [...this.#former.values()] };
  }

  load({ seats, former }: SavedSeats): void {
    for (const client of former) this.#remember(client);
    for (const { sender, identity, dropped, leaving, backlog } of seats) {
      const seat = this.#add(sender);
      if (identity) this.#bind(seat, identity);
      seat.backlog = Backlog.load(backlog);
      seat.dropped = dropped;
      seat.acknowledged = 'state';
      this.#broadcast.add(seat);
      if (leaving) seat.leavesAt = 0;
      else this.hold(seat);
    }
  }

  /**
   * Starts a step: emits its inputs, drops, returns and leaves. A seat has at most one of `join`,
   * `drop`, `resume` and `leave` in a tick, so the order of the rules cannot matter.
   */
  advance(): void {
    const { drop, resume } = this.#settings;
    const step = ++this.step;
    for (const seat of this.#joining.splice(0)) this.#broadcast.add(seat);
    for (const seat of this.bySender.values()) {
      const { sender, identity, inputs, leavesAt } = seat;
      const away = seat.remote === undefined;
      if (step > seat.joinedAt) {
        if (step >= leavesAt && inputs.waiting.length === 0) {
          this.#leave(seat);
          continue;
        }
        if (away !== seat.dropped && step < leavesAt) {
          const event = away ? drop : resume;
          if (event) this.#world.emit(event, { sender });
          seat.dropped = away;
        }
      }
      if (identity && inputs.waiting.length > 0) {
        inputs.deliver(this.#world, sender, identity.ledger, step);
      }
    }
  }

  #makeRoom(): void {
    if (this.bySender.size - this.#evicted.size < this.#settings.maxClients) return;
    const [oldest] = this.#evictable;
    if (!this.#evictable.delete(oldest)) {
      throw new PreceptError('disconnected', 'the server is full');
    }
    this.#evicted.add(oldest);
    oldest.leavesAt = 0;
  }

  #join(sender: string, fields: AcceptOptions['join'], { epoch, records }: Hello): Seat {
    const { join } = this.#settings;
    if (join) this.#world.emit(join, { ...fields, sender });
    const seat = this.#add(sender);
    // A client's count never starts again, so no server takes it for one that is behind.
    seat.backlog = new Backlog(records);
    // It has lost an earlier seat, with whatever was kept for it there.
    if (epoch > 0) seat.backlog.first++;
    this.#joining.push(seat);
    return seat;
  }

  #add(sender: string): Seat {
    const seat = new Seat(sender, this.step + 1, this.#settings);
    this.bySender.set(sender, seat);
    return seat;
  }

  #leave(seat: Seat): void {
    const { leave } = this.#settings;
    if (leave) this.#world.emit(leave, { sender: seat.sender });
    this.#release(seat);
    this.bySender.delete(seat.sender);
    this.#evictable.delete(seat);
    this.#evicted.delete(seat);
    this.#broadcast.remove(seat);
  }

  #bind(seat: Seat, identity: Identity): void {
    seat.identity = identity;
    this.#byKey.set(identity.key, seat);
  }

  /** Parts a seat from its client, whose waiting inputs are discarded. */
  #release(seat: Seat, kickedFor?: string): void {
    const { identity } = seat;
    if (identity === undefined) return;
    seat.identity = undefined;
    seat.inputs.waiting.length = 0;
    this.#byKey.delete(identity.key);
    this.#remember({ ...identity, kickedFor });
  }

  #remember(client: FormerClient): void {
    const former = this.#former.set(client.key, client);
    if (former.size > MOST_FORMER_CLIENTS) former.delete(former.keys().next().value as string);
  }
}

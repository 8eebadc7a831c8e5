import { DesyncError, PreceptError } from '../../errors.ts';
import type { ByteReader } from '../bytes.ts';
import { concatenate, damaged, type Frame } from '../frames.ts';
import { randomName } from '../random-name.ts';
import type { RemotePeer } from './remote-peer.ts';
import { Member } from './member.ts';
import { begin, frameOf, TIE, type Hello, type SeatState, type Terms } from './protocol.ts';
import { Referee } from './referee.ts';
import type { RelaySettings } from './relay-side.ts';
import { Transfers } from './transfers.ts';

/** The ticks that are kept. A peer that is further behind needs a state. */
const HISTORY_SECONDS = 30;
/** The clock stops this far ahead of the quickest player, and one this far behind is not waited for. */
const LEAD_SECONDS = 2;
/** A relay that is further behind lets the time go. */
const MOST_TICKS_AT_ONCE = 8;
/** A peer that differs still has the state of this many ticks before its last report. */
const COMPARABLE_TICKS = 16;
const ROSTER_MILLISECONDS = 1000;
/** In milliseconds: a clock that has moved on by exactly one tick may show a little less. */
const ROUNDING = 1e-6;

const refusal = (reason: string) => new PreceptError('disconnected', reason);

function checkTerms(ours: Terms, theirs: Terms): void {
  for (const name of ['players', 'minPlayers', 'tickRate', 'inputs', 'events'] as const) {
    if (JSON.stringify(ours[name]) === JSON.stringify(theirs[name])) continue;
    const what =
      name === 'events' ? '`inputs`, `join`, `leave`, `drop` or `resume`' : `\`${name}\``;
    throw new PreceptError('schema-mismatch', `this peer differs from the game in its ${what}`);
  }
}

/** One game on a relay: its members, its clock and its latest ticks. */
export class Match {
  readonly id = randomName(8);
  readonly settings: RelaySettings;
  readonly terms: Terms;
  readonly referee: Referee;
  readonly transfers = new Transfers(this);
  /** The last that has been sealed. */
  tick: number;
  nextTickAt: number;
  isOver = false;
  /** In the order that they came. */
  readonly #members = new Set<Member>();
  /** The frames of the ticks after `oldestTick`. */
  readonly #history: Frame[] = [];
  readonly #firstTick: number;
  #roster = { text: '', sentAt: -Infinity };

  /** The first player's state is the game's. */
  constructor(settings: RelaySettings, { terms, tick, hash }: Hello) {
    this.settings = settings;
    this.terms = terms;
    this.tick = this.#firstTick = tick;
    this.nextTickAt = settings.now();
    this.referee = new Referee(tick, hash, (...found) => this.#differs(...found));
  }

  /** Those that hold a seat. */
  get players(): Member[] {
    return [...this.#members].filter(
      ({ seat, differs, isUnannounced }) => seat !== undefined && !(differs && isUnannounced),
    );
  }

  get spectators(): number {
    return [...this.#members].filter(({ seat }) => seat === undefined).length;
  }

  /** The earliest that a peer can go on from. */
  get oldestTick(): number {
    return this.tick - this.#history.length;
  }

  get heldBytes(): number {
    const sizes = [
      ...this.#history.map(({ length }) => length),
      ...this.players.map(({ waitingBytes }) => waitingBytes),
    ];
    return sizes.reduce((sum, size) => sum + size, this.transfers.heldBytes);
  }

  /** Ends the game if no player has its state any more. A player whose page has reloaded has none. */
  endIfLost(hello?: Hello): void {
    const now = this.settings.now();
    const isFresh = ({ hello: last }: Member) =>
      hello?.spectator === false &&
      hello.match === undefined &&
      last.key === hello.key &&
      last.instance !== hello.instance;
    const holds = (player: Member) =>
      player.hasState && !player.differs && now < player.leavesAt && !isFresh(player);
    if (this.isOver || this.players.some(holds)) return;
    this.isOver = true;
    for (const member of this.#members) this.expel(member, 'every player has left the game');
  }

  /** Gives a place to a peer that has said hello, or nothing if a later hello has overtaken this. */
  admit(hello: Hello): Member | undefined {
    checkTerms(this.terms, hello.terms);
    const { maxSpectators, inputsPerSecond, now } = this.settings;
    const known = [...this.#members].find(
      (member) =>
        member.hello.key === hello.key &&
        member.hello.spectator === hello.spectator &&
        !member.differs &&
        now() < member.leavesAt,
    );
    if (known?.hello.instance === hello.instance) {
      if (hello.number < known.hello.number) return undefined;
      known.remote?.ended();
    } else if (hello.match !== undefined && (known || !hello.spectator)) {
      throw refusal(`this player's seat has been ${known ? 'taken over' : 'given up'}`);
    } else if (known) {
      known.remote?.dismiss('another connection with the same key has taken its place');
      known.hasState = false;
    }
    if (known && !hello.spectator) return known;

    const taken = this.players.map(({ seat }) => seat);
    const seat = this.terms.players.findIndex((_, seat) => !taken.includes(seat));
    if (hello.spectator ? this.spectators >= maxSpectators : seat < 0) {
      throw refusal(hello.spectator ? 'the game has no room to watch' : 'every seat is taken');
    }
    const member = new Member(hello, hello.spectator ? undefined : seat, inputsPerSecond);
    this.#members.add(member);
    return member;
  }

  welcome(member: Member, remote: RemotePeer, hello: Hello): void {
    const { tick, hash } = hello;
    // A newcomer would otherwise hear the records of all the ticks since the start.
    const isRecent = this.tick - tick <= LEAD_SECONDS * this.terms.tickRate;
    const agrees = hash === this.referee.hashAt(tick);
    const isKept = tick >= this.oldestTick && tick <= this.tick;
    const follows = isKept && (hello.started || (agrees && isRecent));

    Object.assign(member, { hello, remote, leavesAt: Infinity });
    // The peer sends again those that were not sealed.
    member.discardInputs();
    if (follows) member.hasState = true;
    else this.transfers.request(member);
    const { seat, sealed: inputs } = member;
    const welcome = { match: this.id, seat, tick: this.tick, inputs, follows };
    const frames = [frameOf({ type: 'welcome', ...welcome })];
    if (follows) frames.push(this.#follow(member, tick));
    member.send(concatenate(frames));
    this.#roster.text = '';
  }

  /** Takes the first tick and the hashes of a report. */
  report(member: Member, from: ByteReader): void {
    const first = from.count();
    if (from.left === 0 || member.differs) return;
    if (from.left % 4 !== 0 || first + from.left / 4 - 1 > this.tick) {
      throw damaged('it reports ticks that have not been sent');
    }
    if (!member.follows) {
      if (!this.transfers.isServed(member)) throw damaged('it reports a state that it lacks');
      if (first < this.oldestTick) return member.remote?.ended();
      this.transfers.cancel(member);
      member.hasState = true;
      member.send(this.#follow(member, first));
    }
    for (let tick = first; from.left > 0; tick++) {
      const hash = from.number('u32');
      if (tick <= member.reported) continue;
      member.reported = tick;
      this.referee.vote(member, tick, hash);
    }
  }

  /** Its connection has closed. A player may come back. */
  disconnected(member: Member): void {
    const { now, reconnectSeconds } = this.settings;
    [member.remote, member.follows] = [undefined, false];
    this.transfers.cancel(member);
    if (member.seat === undefined) this.#members.delete(member);
    const waits = member.hasState && !member.differs;
    const keptFor = waits || !member.isUnannounced ? reconnectSeconds * 1000 : 0;
    member.leavesAt = Math.min(member.leavesAt, now() + keptFor);
  }

  /** Its waiting inputs still take effect first. */
  leave(member: Member): void {
    member.leavesAt = -Infinity;
    member.remote?.close();
  }

  expel(member: Member, reason: string): void {
    member.discardInputs();
    member.remote?.dismiss(reason);
    this.leave(member);
  }

  refuse(member: Member, reason: string): void {
    this.expel(member, reason);
    if (!member.differs) this.settings.onError?.(refusal(reason), member.sender);
  }

  update(now: number): void {
    const lead = LEAD_SECONDS * this.terms.tickRate;
    const active = this.players.filter(({ isActive }) => isActive);
    const quickest = Math.max(...active.map(({ reported }) => reported));
    const awaited = active.filter(({ reported }) => reported >= quickest - lead);
    this.referee.settle(this.players, awaited);

    const period = 1000 / this.terms.tickRate;
    const hasBegun = this.tick > this.#firstTick || active.length >= this.terms.minPlayers;
    for (let sealed = 0; now + ROUNDING >= this.nextTickAt; sealed++) {
      if (hasBegun && this.tick < quickest + lead && sealed < MOST_TICKS_AT_ONCE) {
        this.#seal(now);
        this.nextTickAt += period;
      } else {
        this.nextTickAt = now + period;
      }
    }

    for (const member of this.#members) {
      if (now >= member.leavesAt && member.remote) this.expel(member, 'their state did not arrive');
      if (now >= member.leavesAt && member.isUnannounced) this.#members.delete(member);
      // It comes back, and gets a state.
      else if (member.follows && member.reported < this.oldestTick - 1) member.remote?.ended();
    }
    this.transfers.update(now);
    this.endIfLost();
    this.#sendRoster(now);
  }

  /** Gives the ticks that a member has missed, which the later ones then follow. */
  #follow(member: Member, tick: number): Frame {
    member.follows = true;
    member.reported = tick - 1;
    return concatenate(this.#history.slice(tick - this.oldestTick));
  }

  #seal(now: number): void {
    const out = begin('tick');
    const bySeat = this.players.sort((a, b) => Number(a.seat) - Number(b.seat));
    for (const player of bySeat) player.seal(out, this.tick + 1, now);
    const frame = out.toFrame();
    this.tick++;
    if (this.#history.push(frame) > HISTORY_SECONDS * this.terms.tickRate) {
      this.referee.forget(this.oldestTick);
      this.#history.shift();
    }
    for (const member of [...this.#members].filter(({ follows }) => follows)) member.send(frame);
  }

  #differs(member: Member, tick: number, tie: boolean): void {
    if (member.differs || !this.#members.has(member)) return;
    const { now, timeoutSeconds, onError } = this.settings;
    member.differs = true;
    member.discardInputs();
    member.leavesAt = Math.min(member.leavesAt, now() + timeoutSeconds * 1000);
    if (member.remote)
      this.transfers.request(member, Math.max(tick, member.reported - COMPARABLE_TICKS));
    member.send(frameOf({ type: 'desync', tick, tie }));
    const message = `a peer's game differs from the others' from tick ${String(tick)}`;
    onError?.(new DesyncError(tie ? `${message}. ${TIE}` : message, tick), member.sender);
  }

  /** When it has changed, and otherwise now and then, as a sign of life. */
  #sendRoster(now: number): void {
    const seats = this.terms.players.map((): SeatState => 'free');
    for (const { seat, remote, differs, leavesAt } of this.players) {
      if (!differs && now < leavesAt) seats[seat as number] = remote ? 'connected' : 'away';
    }
    const { spectators } = this;
    const text = String([seats, spectators]);
    if (text === this.#roster.text && now < this.#roster.sentAt + ROSTER_MILLISECONDS) return;
    this.#roster = { text, sentAt: now };
    const frame = frameOf({ type: 'roster', seats, spectators });
    for (const member of this.#members) member.send(frame);
  }
}

import { PreceptError } from '../../errors.ts';
import { ByteReader } from '../bytes.ts';
import { Connection, type ConnectionListener, type Traffic } from '../connection.ts';
import { damaged } from '../frames.ts';
import { MOST_CLIENT_BYTES } from '../messages.ts';
import { TokenBucket } from '../step-queue.ts';
import type { Transport } from '../transport.ts';
import { Match } from './match.ts';
import type { Member } from './member.ts';
import { begin, frameOf, KINDS, readPeerMessage, type Hello } from './protocol.ts';
import type { RelaySettings } from './relay-side.ts';

/** What the connections of one relay share. */
export interface RelayContext {
  readonly settings: RelaySettings;
  readonly remotes: Set<RemotePeer>;
  readonly traffic: Traffic;
  match: Match | undefined;
}

/** Twice a peer's usual rate. After a stall, a whole timeout's worth may arrive at once. */
const REPORTS_PER_SECOND = 20;
/** What may wait in a connection's buffer, beside a state. */
const MOST_QUEUED_BYTES = 2 ** 25;

/** One connection, as the relay sees it. It is in `remotes` until it ends. */
export class RemotePeer implements ConnectionListener {
  readonly connection: Connection;
  /** How many parts of a state it may yet send. */
  credit = 0;
  readonly #relay: RelayContext;
  readonly #reports: TokenBucket;
  #heardAt: number;
  /** From its hello on. */
  #place: { readonly match: Match; readonly member: Member } | undefined;

  constructor(relay: RelayContext, transport: Transport) {
    this.#relay = relay;
    this.#heardAt = relay.settings.now();
    // The bucket holds one timeout's worth of reports, and counts its steps in milliseconds.
    const span = Math.min(relay.settings.timeoutSeconds, 3600);
    this.#reports = new TokenBucket(REPORTS_PER_SECOND * span, span * 1000);
    this.connection = new Connection(transport, MOST_CLIENT_BYTES, this);
    relay.remotes.add(this);
  }

  /** Whether it is silent, or does not read what it is sent. */
  isStuck(now: number): boolean {
    const { timeoutSeconds, maxStateBytes } = this.#relay.settings;
    const isSilent = now - this.#heardAt > timeoutSeconds * 1000;
    return isSilent || this.connection.queuedBytes > maxStateBytes + MOST_QUEUED_BYTES;
  }

  body(bytes: Uint8Array): void {
    const now = (this.#heardAt = this.#relay.settings.now());
    if (this.#place === undefined) {
      const message = readPeerMessage(bytes);
      if (message.type !== 'hello') throw damaged('a connection starts with a hello');
      return this.#greet(message);
    }
    const { match, member } = this.#place;
    const from = new ByteReader(bytes);
    const kind = from.number('u8');
    if (kind === KINDS.input) {
      member.queue(from, match.terms, match.tick);
    } else if (kind === KINDS.report) {
      if (!this.#reports.take(now)) throw new PreceptError('too-large', 'it floods the relay');
      this.connection.send(begin('echo').bytes(from.bytes(8)).count(match.tick).toFrame());
      match.report(member, from);
    } else if (kind === KINDS.part) {
      if (this.credit-- <= 0) throw damaged('it sends a state that was not asked for');
      match.transfers.receive(member, from);
    } else {
      const message = readPeerMessage(bytes);
      if (message.type === 'hello') throw damaged('a connection has only one hello');
      if (message.type === 'unfit') match.transfers.refused(member, message.reason);
      else match.leave(member);
    }
  }

  failed(error: Error): void {
    const place = this.#place;
    const mismatch = error instanceof PreceptError && error.code === 'schema-mismatch';
    this.dismiss(error.message, mismatch ? 'mismatch' : undefined);
    place?.match.expel(place.member, error.message);
    this.#relay.settings.onError?.(error, place?.member.sender);
  }

  /** Gives it up. The peer may come back. */
  ended(): void {
    this.connection.abandon();
    this.close();
  }

  dismissed(): void {
    this.#place?.match.leave(this.#place.member);
    this.close();
  }

  /** Ends it, and tells the peer why. */
  dismiss(reason: string, cause?: 'mismatch' | 'early'): void {
    this.connection.close(frameOf({ type: 'bye', reason, cause }));
    this.close();
  }

  close(): void {
    if (!this.#relay.remotes.delete(this)) return;
    this.connection.close();
    this.#relay.traffic.add(this.connection);
    const place = this.#place;
    this.#place = undefined;
    place?.match.disconnected(place.member);
  }

  #greet(hello: Hello): void {
    const relay = this.#relay;
    relay.match?.endIfLost(hello);
    if (relay.match?.isOver) relay.match = undefined;
    if (hello.match !== undefined && hello.match !== relay.match?.id) {
      throw new PreceptError('disconnected', 'the game that this peer was in has ended');
    }
    if (hello.spectator && relay.match === undefined) {
      return this.dismiss('there is no game to watch yet', 'early');
    }
    const match = (relay.match ??= new Match(relay.settings, hello));
    const member = match.admit(hello);
    if (member === undefined) return this.ended();
    this.#place = { match, member };
    match.welcome(member, this, hello);
  }
}

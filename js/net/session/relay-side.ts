import { badArgument } from '../../world/arguments.ts';
import { checkTransport, Traffic } from '../connection.ts';
import { OptionReader, realTime, TIMEOUT_SECONDS } from '../options.ts';
import type { Transport } from '../transport.ts';
import { RemotePeer, type RelayContext } from './remote-peer.ts';
import { MOST_PLAYERS } from './protocol.ts';
import type { Relay, RelayOptions, RelayStats } from './relay.ts';

/** Connections beyond those of the players and spectators, which have yet to say hello. */
const MOST_BEFORE_HELLO = 256;
const IDLE_MILLISECONDS = 50;

function relaySettings(options: RelayOptions | undefined) {
  const read = new OptionReader('createRelay', options, [
    'maxSpectators',
    'inputsPerSecond',
    'maxStateBytes',
    'timeoutSeconds',
    'reconnectSeconds',
    'onError',
    'now',
  ]);
  return {
    maxSpectators: read.number('maxSpectators', 100, 0),
    inputsPerSecond: read.number('inputsPerSecond', 240, 1),
    maxStateBytes: read.number('maxStateBytes', 2 ** 25, 1, 2 ** 28),
    timeoutSeconds: read.number('timeoutSeconds', TIMEOUT_SECONDS, 2),
    reconnectSeconds: read.number('reconnectSeconds', 30, 0),
    onError: read.callback('onError'),
    now: read.callback('now') ?? realTime,
  };
}

export type RelaySettings = ReturnType<typeof relaySettings>;

export class SessionRelay implements Relay {
  readonly settings: RelaySettings;
  readonly #context: RelayContext;
  #closedFor: string | undefined;

  constructor(options: RelayOptions | undefined) {
    const settings = (this.settings = relaySettings(options));
    this.#context = { settings, remotes: new Set(), traffic: new Traffic(), match: undefined };
  }

  get senders(): string[] {
    return this.#context.match?.players.map(({ sender }) => sender as string) ?? [];
  }

  accept(transport: Transport): void {
    const remote = new RemotePeer(this.#context, checkTransport('accept', transport));
    remote.connection.listen();
    const most = MOST_PLAYERS + this.settings.maxSpectators + MOST_BEFORE_HELLO;
    if (this.#closedFor !== undefined) remote.dismiss(this.#closedFor);
    else if (this.#context.remotes.size > most) remote.ended();
  }

  async run(): Promise<void> {
    while (this.#closedFor === undefined) {
      this.update();
      const due = (this.#context.match?.nextTickAt ?? Infinity) - this.settings.now();
      const wait = Math.max(Math.ceil(Math.min(due, IDLE_MILLISECONDS)), 0);
      await new Promise((resolve) => setTimeout(resolve, wait));
    }
  }

  update(): void {
    const { remotes, settings, match } = this.#context;
    const now = settings.now();
    for (const remote of remotes) if (remote.isStuck(now)) remote.ended();
    match?.update(now);
    if (match?.isOver) this.#context.match = undefined;
  }

  kick(sender: string, reason = 'the relay has removed this player'): boolean {
    if (typeof reason !== 'string') throw badArgument('kick', 'a string as the reason', reason);
    const { match } = this.#context;
    const player = match?.players.find((member) => member.sender === sender);
    if (player) match?.expel(player, reason);
    return player !== undefined;
  }

  stats(): RelayStats {
    const { match, remotes, traffic } = this.#context;
    return {
      tick: match?.tick ?? 0,
      spectators: match?.spectators ?? 0,
      heldBytes: match?.heldBytes ?? 0,
      ...traffic.total(Array.from(remotes, ({ connection }) => connection)),
    };
  }

  close(reason = 'the relay has closed'): void {
    if (typeof reason !== 'string') throw badArgument('close', 'a string as the reason', reason);
    this.#closedFor ??= reason;
    for (const remote of this.#context.remotes) remote.dismiss(reason);
    this.#context.match = undefined;
  }
}

/** Makes the meeting point of one session's peers. Start it with `run`. */
export function createRelay(options?: RelayOptions): Relay {
  return new SessionRelay(options);
}

import { PreceptError, type World } from 'precept-ecr';
import { createSession, recordReplay, type Recording, type Session } from 'precept-ecr/net';
import { Designate, Order, Treaty } from '../../scenes/colony/data.ts';
import { TEAM_NAMES } from '../../scenes/colony/index.ts';
import type { Driver } from './game.ts';
import { portTransport } from './port.ts';
import { Mark } from './rules.ts';

/** Further behind than this many ticks, the page says so. */
const BEHIND_TICKS = 60;
/** Each keyframe takes 2 MB. */
const KEYFRAME_SECONDS = 120;

export interface Joining {
  readonly spectator: boolean;
  /** The secret of this tab's team. */
  readonly key: string;
  readonly latency: number;
  onError(error: Error): void;
}

/** The game that the tabs of this browser play in one session. The first brings its cave. */
export class SharedGame implements Driver {
  readonly pausable = false;
  readonly session: Session;
  readonly recording: Recording;
  readonly spectator: boolean;
  /** Whether the world has become the shared one. */
  started = false;
  #port: MessagePort | undefined;
  #latency: number;
  /** The tick that the last frame showed. */
  #shown = 0;

  constructor(world: World, { spectator, key, latency, onError }: Joining) {
    this.spectator = spectator;
    this.#latency = latency;
    this.session = createSession(world, {
      inputs: [Order, Designate, Mark, Treaty],
      players: TEAM_NAMES,
      minPlayers: 1,
      spectator,
      key,
      onError,
      connect: () => this.#connect(),
    });
    this.recording = recordReplay(this.session, { keyframeSeconds: KEYFRAME_SECONDS });
  }

  get sender(): string | undefined {
    return this.started ? this.session.sender : undefined;
  }

  get trouble(): string | undefined {
    const { status, stats, error } = this.session;
    if (status === 'connecting') {
      return error ? `Not connected: ${error.message}. Trying again…` : 'Connecting…';
    }
    if (status === 'waiting') return this.started ? 'Waiting for the game…' : 'Fetching the cave…';
    return stats.ticksBehind > BEHIND_TICKS ? 'This tab is behind, and catching up…' : undefined;
  }

  /** Whether the game would end without this tab. */
  get isLastPlayer(): boolean {
    const { sender, players } = this.session;
    const others = players.filter((player) => player.connected && player.sender !== sender);
    return this.sender !== undefined && others.length === 0;
  }

  /** In milliseconds, added to this tab's round trip. */
  set latency(latency: number) {
    this.#port?.postMessage((this.#latency = latency));
  }

  send: Driver['send'] = (event, record) => this.session.send(event, record);

  advance() {
    const { session } = this;
    session.update();
    const ticks = session.tick - this.#shown;
    const arrived = !this.started && session.status === 'playing';
    this.started ||= arrived;
    this.#shown = session.tick;
    return arrived ? 'jumped' : this.started ? ticks : 0;
  }

  /** Ends the connection and keeps the team, for a page that may be reloading. */
  hangUp(): void {
    this.#port?.postMessage(null);
  }

  close(): void {
    this.session.close();
  }

  #connect() {
    if (typeof SharedWorker === 'undefined') {
      throw new PreceptError('disconnected', 'this browser has no shared workers for its relay');
    }
    const { port } = new SharedWorker(new URL('./relay.ts', import.meta.url), { type: 'module' });
    (this.#port = port).postMessage(this.#latency);
    return portTransport(port);
  }
}

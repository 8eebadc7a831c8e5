/** The part of the panel that joins a shared game, and plays replays. */

import type { Recording } from 'precept-ecr/net';
import { ask, askBeforeLeaving } from '../shell/ask.ts';
import { find } from '../shell/elements.ts';
import { clearProblem, minutes, show, showProblem } from '../shell/readouts.ts';
import { connectSlider } from '../shell/slider.ts';
import { download, onFilePicked } from '../shell/files.ts';
import type { Game } from './game.ts';
import { SharedGame } from './shared-game.ts';
import { ReplayDriver } from './replay-driver.ts';

/** Six hours of play take less. */
const MOST_FILE_MEGABYTES = 400;
const ALONE =
  'Tabs of this browser can share a game. It needs no server, and reaches no other device.';

const withCommas = (count: number) => count.toLocaleString('en');
const sentence = ({ message }: Error) => message.replace(/\.?$/, '.');

function describeShared({ session, sender, spectator, started }: SharedGame): string {
  if (!started) return 'Joining. Your own game is kept until you leave.';
  const others = session.players
    .filter((player) => player.sender !== sender)
    .map((player) => (player.connected ? player.sender : `${player.sender} (away)`));
  return [
    spectator ? 'You are watching.' : `You lead ${String(sender)}.`,
    others.length > 0 ? `Playing: ${others.join(', ')}.` : 'No other tab is playing.',
    session.spectators > 0 ? `Watching: ${withCommas(session.spectators)}.` : '',
  ].join(' ');
}

function describeConnection({ session, recording }: SharedGame): string {
  const { roundTripMilliseconds, rollbacks } = session.stats;
  if (recording.error)
    return `The replay is no longer being recorded: ${sentence(recording.error)}`;
  if (roundTripMilliseconds === undefined) return 'The relay has not answered.';
  const guessed = session.tick - session.confirmed.tick;
  const roundTrip = withCommas(Math.round(roundTripMilliseconds));
  return `Round trip ${roundTrip} ms.\nTicks guessed: ${withCommas(guessed)}. Rollbacks: ${withCommas(rollbacks)}.`;
}

function describeReplay({ replay, failure, hasEnded }: ReplayDriver, game: Game): string {
  if (failure) return `This replay does not play on: ${sentence(failure)}`;
  if (!hasEnded) return 'A replay. Your own game is kept until you leave it.';
  const how = replay.complete ? 'The replay ended' : 'The file is cut short. It ended';
  return `${how} at tick ${withCommas(replay.tick)} on hash ${game.world.hash()}, as recorded.`;
}

export class SharingPanel {
  readonly #game: Game;
  readonly #changed: () => void;
  readonly #latency = find<HTMLInputElement>('#latency');
  readonly #position = find<HTMLInputElement>('#position');
  readonly #showPosition: () => void;
  /** The recording of the last shared game that started, and whether all of it is in a file. */
  #last: { readonly recording: Recording; downloaded: boolean } | undefined;
  #statusWhenAlone = ALONE;

  /** @param changed Hears when the page goes to another game, or back to its own. */
  constructor(game: Game, changed: () => void) {
    this.#game = game;
    this.#changed = changed;
    find('#join').onclick = () => this.#join(false);
    find('#watch').onclick = () => this.#join(true);
    find('#leave').onclick = () => this.#askToLeave();
    find('#replay').onclick = () => this.#last && this.#playReplay(this.#last.recording.bytes());
    find('#download').onclick = () => this.#download();
    onFilePicked('#open', '#replay-file', (file) => this.#open(file));

    connectSlider(this.#latency, (milliseconds) => `${withCommas(milliseconds)} ms`);
    this.#latency.addEventListener('input', () => {
      if (this.#shared) this.#shared.latency = this.#latency.valueAsNumber;
    });
    const position = this.#position;
    this.#showPosition = connectSlider(position, (tick) => minutes(tick / 60));
    position.addEventListener('input', () => {
      if (this.#playback) this.#playback.wanted = position.valueAsNumber;
    });

    addEventListener('pagehide', () => this.#shared?.hangUp());
    // While others play on, a tab that comes back rejoins them.
    askBeforeLeaving(() => this.#shared?.isLastPlayer ?? this.#last?.downloaded === false);
    const asked = new URLSearchParams(location.search);
    if (asked.has('play') || asked.has('watch')) void this.#join(asked.has('watch'));
  }

  get #shared(): SharedGame | undefined {
    return this.#game.driver instanceof SharedGame ? this.#game.driver : undefined;
  }

  get #playback(): ReplayDriver | undefined {
    return this.#game.driver instanceof ReplayDriver ? this.#game.driver : undefined;
  }

  /** Call it every frame. */
  show(): void {
    const [shared, playback] = [this.#shared, this.#playback];
    if (shared?.started && this.#last?.recording !== shared.recording) {
      this.#last = { recording: shared.recording, downloaded: false };
    }
    find('#together').dataset.mode = shared ? 'shared' : playback ? 'replay' : 'alone';
    find('#replay').hidden = !this.#last || this.#game.driver !== undefined;
    find('#download').hidden = !this.#last;
    const told = shared ? describeShared(shared) : playback && describeReplay(playback, this.#game);
    show('#company', told ?? this.#statusWhenAlone);
    if (shared) show('#connection', describeConnection(shared));
    if (playback) {
      const { firstTick: min, lastTick: max, tick } = playback.replay;
      Object.assign(this.#position, { min, max, value: playback.wanted ?? tick });
      this.#showPosition();
    }
  }

  async #join(spectator: boolean): Promise<void> {
    const question = 'The replay of your last shared game is not downloaded, and will be lost.';
    if (this.#last?.downloaded === false && !(await ask(question, 'Go on'))) return;
    // A page's place in the history outlasts a reload, and no other tab has it.
    const key = (history.state as { key?: string } | null)?.key ?? String(Math.random());
    history.replaceState({ key }, '', spectator ? '?watch' : '?play');
    // The error comes from inside the session, which has yet to let go of the world.
    const onError = (error: Error) => queueMicrotask(() => this.#lose(error));
    const latency = this.#latency.valueAsNumber;
    this.#handOver(() => new SharedGame(this.#game.world, { spectator, key, latency, onError }));
  }

  #handOver(open: Parameters<Game['handOver']>[0]): void {
    this.#game.handOver(open);
    show('#unplayed', '');
    clearProblem();
    this.#changed();
  }

  async #askToLeave(): Promise<void> {
    const question = 'No other tab is playing, so the shared game will end. Its replay is kept.';
    if (!this.#shared?.isLastPlayer || (await ask(question, 'End it'))) this.#leave();
  }

  #leave(): void {
    const shared = this.#shared;
    this.#game.takeBack();
    this.#statusWhenAlone = ALONE;
    if (shared?.started && this.#last) {
      const { tick, hash } = shared.session.confirmed;
      this.#statusWhenAlone = `You left at tick ${withCommas(tick)} on hash ${hash}. This is your own game again.`;
      this.#last.downloaded = false;
    }
    history.replaceState(null, '', location.pathname);
    this.#changed();
  }

  #lose(error: Error): void {
    this.#leave();
    const message = `This tab is out of the shared game: ${sentence(error)} Your own game is back.`;
    showProblem(message, { label: 'OK', run() {} });
  }

  #download(): void {
    if (!this.#last) return;
    download(this.#last.recording.bytes(), 'colony.replay');
    this.#last.downloaded = true;
  }

  async #open(file: File): Promise<void> {
    if (file.size > MOST_FILE_MEGABYTES * 1e6) {
      return this.#refuse(file.name, new Error(`it is over ${MOST_FILE_MEGABYTES} MB`));
    }
    await file.arrayBuffer().then(
      (bytes) => this.#playReplay(new Uint8Array(bytes), file.name),
      (error: unknown) => this.#refuse(file.name, error as Error),
    );
  }

  #playReplay(file: Uint8Array, name = 'the replay'): void {
    try {
      this.#handOver(() => new ReplayDriver(this.#game.world, file));
    } catch (error) {
      this.#refuse(name, error as Error);
    }
  }

  #refuse(name: string, error: Error): void {
    show('#unplayed', `Could not play ${name}: ${sentence(error)} Your game is as it was.`);
    find('#unplayed').scrollIntoView({ block: 'nearest' });
  }
}

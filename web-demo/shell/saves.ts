/** The buttons that keep a run in this browser or in a file, and bring it back. */

import { get, set } from 'idb-keyval';
import { PreceptError, type ErrorCode, type World } from 'precept-ecr';
import { ask, askBeforeLeaving } from './ask.ts';
import { find } from './elements.ts';
import { download, onFilePicked } from './files.ts';
import { minutes } from './readouts.ts';

export interface SavedGame {
  readonly world: World;
  /** What the game's clock shows. */
  readonly seconds: number;
  /** Whether the visitor has played this run, and so would miss it after leaving the page. */
  readonly isPlayed: boolean;
  /** If it throws, the game is as it was. */
  load(save: Uint8Array): void;
  pause(): void;
}

export interface Saves {
  /** Says whether a run is under way. One that is not can neither be saved nor be missed. */
  allow(savable: boolean): void;
  /** Calls `start`, unless that would end an unsaved run and the player wants to keep it. */
  startOver(start: () => void): Promise<void>;
}

/** No demo's save takes more than 3 MB. */
const MOST_FILE_MEGABYTES = 8;

const CAUSES: Partial<Record<ErrorCode, string>> = {
  'damaged-bytes': 'It is damaged, or is not a save.',
  'schema-mismatch': 'It is from another game.',
};

function explain(error: unknown): string {
  const cause = error instanceof PreceptError && CAUSES[error.code];
  return cause || `${(error as Error).message.replace(/\.$/, '')}.`;
}

/** Runs a call on the browser's storage, whose own errors mean little to a player. */
async function stored<Result>(call: () => Promise<Result>): Promise<Result> {
  try {
    return await call();
  } catch (cause) {
    const isFull = (cause as Error | null)?.name === 'QuotaExceededError';
    const state = isFull ? 'full' : 'blocked';
    throw new Error(`This browser's storage is ${state}, so use Export and Import`, { cause });
  }
}

function clearMessages(): void {
  find('#done').textContent = find('#refused').textContent = '';
}

function say(selector: string, message: string): void {
  find(selector).textContent = message;
  if (message) find(selector).scrollIntoView({ block: 'nearest' });
}

/** Shows what `action` says it did, or why it could not. */
async function attempt(failure: string, action: () => Promise<string>): Promise<void> {
  clearMessages();
  try {
    say('#done', await action());
  } catch (error) {
    say('#refused', `${failure}. ${explain(error)} Your game is as it was.`);
  }
}

/** @param name Of the game, for its place in the browser's storage and for its files. */
export function connectSaves(name: string, game: SavedGame): Saves {
  const key = `precept ${name}`;
  const [save, toFile] = ['#save', '#export'].map((id) => find<HTMLButtonElement>(id));
  const readSave = () => stored(() => get<Uint8Array>(key));
  /** The hash of the last state that was saved or loaded. */
  let keptHash: string | undefined;
  /** The browser's save, if it is an earlier moment of this run. */
  let ownSave: Uint8Array | undefined;

  function confirm(question: string, yes: string): Promise<boolean> {
    game.pause();
    return ask(question, yes);
  }

  async function mayEndRun(yes: string): Promise<boolean> {
    if (save.disabled || game.world.hash() === keptHash) return true;
    return confirm(`Your game at ${minutes(game.seconds)} is not saved, and will be lost.`, yes);
  }

  async function load(bytes: Uint8Array, isFromBrowser: boolean): Promise<string> {
    if (!(await mayEndRun('Load anyway'))) return '';
    game.load(bytes);
    keptHash = game.world.hash();
    ownSave = isFromBrowser ? bytes : undefined;
    return `Loaded the game at ${minutes(game.seconds)}.`;
  }

  askBeforeLeaving(() => game.isPlayed && game.world.hash() !== keptHash);

  save.onclick = () =>
    attempt('Could not save', async () => {
      const [time, hash, bytes] = [minutes(game.seconds), game.world.hash(), game.world.save()];
      const earlier = await readSave();
      const isOthers = earlier && (!ownSave || indexedDB.cmp(earlier, ownSave) !== 0);
      const question = 'This browser has the save of another game, which will be lost.';
      if (isOthers && !(await confirm(question, 'Replace it'))) return '';
      await stored(() => set(key, bytes));
      [keptHash, ownSave] = [hash, bytes];
      return `Saved the game at ${time}, in this browser.`;
    });

  find('#load').onclick = () =>
    attempt('Could not load the save', async () => {
      const bytes = await readSave();
      return bytes === undefined ? 'This browser has no saved game yet.' : load(bytes, true);
    });

  toFile.onclick = () => {
    game.pause();
    download(game.world.save(), `${name}.save`);
    keptHash = game.world.hash();
  };

  onFilePicked('#import', '#file', (file) =>
    attempt(`Could not load ${file.name}`, async () => {
      if (file.size > MOST_FILE_MEGABYTES * 1e6) {
        throw new Error(`It is over ${MOST_FILE_MEGABYTES} MB, which no save of this game is`);
      }
      return load(new Uint8Array(await file.arrayBuffer()), false);
    }),
  );

  return {
    allow(savable) {
      save.disabled = toFile.disabled = !savable;
    },
    async startOver(start) {
      if (!(await mayEndRun('Start a new game'))) return;
      ownSave = undefined;
      clearMessages();
      start();
    },
  };
}

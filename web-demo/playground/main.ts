import { Player } from '../glow/player.ts';
import { askBeforeLeaving } from '../shell/ask.ts';
import { element, find } from '../shell/elements.ts';
import { offerInspector } from '../shell/inspector.ts';
import { show } from '../shell/readouts.ts';
import { showSource } from '../shell/source.ts';
import { chosenExample, draftOf } from './drafts.ts';
import { Editor } from './editor.ts';
import { EXAMPLES } from './examples.ts';
import { PlaygroundWorld } from './playground-world.ts';
import { dots } from './look.ts';
import { Mistake } from './mistake.ts';
import { showMistake, showRules, showSuccess } from './outcome.ts';
import stageSource from './stage.ts?raw';

const TYPING_PAUSE_MILLISECONDS = 350;
const FROZE =
  'This code froze the page last time, so it has not been run. Edit it, or press Restart.';

const picker = find<HTMLSelectElement>('#example');
const resetButton = find('#reset');
const editor = new Editor(find('#editor'), onEdit);
const player = new Player(dots);
const inspect = offerInspector();
const draft = () => draftOf(picker.value);
let live: PlaygroundWorld | undefined;
let typingPause: number | undefined;
/** The draft that Reset has replaced, until the next edit. */
let beforeReset: string | undefined;
/** Whether the edit that is being made comes from another tab. */
let isFollowing = false;
/** Starts and edits take effect one at a time, in the order that they were asked for. */
let queue: Promise<unknown> = Promise.resolve();

function enqueue(job: () => unknown): void {
  clearTimeout(typingPause);
  queue = queue.then(job).catch(player.fail);
}

function play(next: PlaygroundWorld): void {
  inspect(next.world);
  live?.world.dispose();
  live = next;
  showRules(next.world);
  function reporting<Result>(work: () => Result): Result | undefined {
    try {
      return work();
    } catch (error) {
      if (!(error instanceof Mistake)) throw error;
      draft().good.write(next.source);
      showMistake(editor, error);
      showRules(next.world);
      return undefined;
    }
  }
  player.play({
    tick: (dt, pointing) => reporting(() => next.tick(dt, pointing)),
    take() {
      const lists = reporting(() => next.take()) ?? [];
      show('#warning', next.warning);
      return lists;
    },
  });
}

/** Replaces the world, unless the source fails. Returns whether it did. */
async function start(source: string): Promise<boolean> {
  const { attempt, good } = draft();
  const next = await PlaygroundWorld.create({ threads: 'auto' });
  try {
    attempt(source, () => next.start(source));
  } catch (error) {
    next.world.dispose();
    showMistake(editor, error);
    return false;
  }
  play(next);
  good.write(source);
  if (source === editor.text) showSuccess(editor, 'Running. Edit a rule to change it live.');
  return true;
}

function applyEdit(): void {
  const [current, source] = [live, editor.text];
  if (!current) return;
  try {
    const began = performance.now();
    draft().attempt(source, () => current.edit(source));
    const milliseconds = Math.ceil(performance.now() - began);
    draft().good.write(source);
    const done = current.isWaiting ? 'Recompiled' : 'Recompiled and running';
    const setup = current.hasNewSetup ? ' Press Restart to run the new setup.' : '';
    showSuccess(editor, `${done} in ${milliseconds} ms, with the state kept.${setup}`);
  } catch (error) {
    showMistake(editor, error);
  }
  showRules(current.world);
}

const storedText = () => draft().text.read() ?? EXAMPLES[picker.value];

function offerUndo(text?: string): void {
  beforeReset = text;
  resetButton.textContent = text === undefined ? 'Reset' : 'Undo reset';
}

function reset(): void {
  const [text, original] = [editor.text, EXAMPLES[picker.value]];
  editor.replace(beforeReset ?? original);
  if (text !== original) offerUndo(text);
  restart();
}

/** Tabs share a draft, so each follows the others' edits, and none writes an old text over them. */
function followOtherTabs(): void {
  const text = storedText();
  if (text === editor.text) return;
  isFollowing = true;
  editor.replace(text);
  isFollowing = false;
}

function onEdit(): void {
  offerUndo();
  if (!isFollowing) {
    const edited = editor.text !== EXAMPLES[picker.value];
    find('#unsaved').hidden = draft().text.write(edited ? editor.text : undefined);
  }
  clearTimeout(typingPause);
  typingPause = window.setTimeout(() => enqueue(applyEdit), TYPING_PAUSE_MILLISECONDS);
}

function restart(): void {
  enqueue(() => start(editor.text));
}

function openExample(): void {
  const original = EXAMPLES[picker.value];
  const { good, froze } = draft();
  chosenExample.write(picker.value);
  editor.open(storedText());
  offerUndo();
  enqueue(async () => {
    const source = editor.text;
    if (source !== original && froze(source)) showMistake(editor, new Mistake(FROZE, source));
    else if (await start(source)) return;
    const lastGood = good.read();
    if (lastGood === undefined || froze(lastGood) || !(await start(lastGood)))
      await start(original);
  });
}

const remembered = chosenExample.read();
picker.append(
  ...Object.keys(EXAMPLES).map((name) =>
    element('option', { selected: name === remembered }, name),
  ),
);
picker.onchange = openExample;
find('#restart').onclick = restart;
resetButton.onclick = reset;
player.remedy = { label: 'Restart', run: restart };
// A tab that the browser has frozen hears of no change.
for (const type of ['storage', 'focus']) addEventListener(type, followOtherTabs);
askBeforeLeaving(() => !find('#unsaved').hidden);
showSource(
  { 'stage.ts': stageSource },
  'The stage',
  'Your code exports its rules, and may export a setup function. It can import precept-ecr and this file.',
);
openExample();

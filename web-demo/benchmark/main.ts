/// <reference types="vite/client" />

import { type Lineup, type Pace, race, USUAL_PACE } from '../../bench/race.ts';
import { count, type Race } from '../../bench/standings.ts';
import { chosenRaces, chosenScenes, cores, form, offerChoices, remarksOn } from './choices.ts';
import { element, find } from '../shell/elements.ts';
import { SceneCard } from './scene-card.ts';
import { openWorkerSandbox } from './worker-sandbox.ts';

const pace: Pace = { ...USUAL_PACE, rounds: 10 };
/** Setting up takes the most memory, so only a few do it at once. */
const SET_UP_AT_ONCE = Math.min(cores, 4);

const [runButton, stopButton, exportButton] = ['#run', '#stop', '#export'].map((id) =>
  find<HTMLButtonElement>(id),
);
const progress = find<HTMLProgressElement>('progress');
const [status, problems] = [find('#status'), find('#problems')];
const cards = new Map<string, SceneCard>();
let races: Race[] = [];
/** During the race that is under way. */
let wasHidden = false;

/** Shows a card for each chosen scene, and keeps those that have results. */
function showCards(): void {
  const scenes = new Set([...chosenScenes(), ...races.map(({ scene }) => scene)]);
  for (const [scene, card] of cards) {
    if (scenes.has(scene)) continue;
    card.remove();
    cards.delete(scene);
  }
  for (const scene of scenes) {
    const card = cards.get(scene) ?? new SceneCard(scene);
    cards.set(scene, card);
    if (!races.some((race) => race.scene === scene)) card.remark(remarksOn(scene));
    find('#results').append(card.root);
  }
}

/** Scrolls to it, unless its top is well in view. */
function reveal(shown: Element): void {
  const { top } = shown.getBoundingClientRect();
  if (top < 0 || top > innerHeight / 2) shown.scrollIntoView();
}

function setRunning(running: boolean): void {
  for (const fieldset of form.querySelectorAll('fieldset')) fieldset.disabled = running;
  const hadFocus = (running ? runButton : stopButton).matches(':focus');
  runButton.disabled = running;
  stopButton.disabled = !running;
  if (hadFocus) (running ? stopButton : runButton).focus({ preventScroll: true });
  document.body.classList.toggle('running', running);
}

async function runRaces(lineups: readonly Lineup[], signal: AbortSignal): Promise<void> {
  for (const [index, lineup] of lineups.entries()) {
    const title = `${lineup.scene}, ${count(lineup.entities)} entities`;
    wasHidden = document.hidden;
    try {
      const result = await race(lineup, {
        ...pace,
        cores: SET_UP_AT_ONCE,
        openSandbox: () => openWorkerSandbox(signal),
        onProgress(doing, done) {
          status.textContent = `${title}: ${doing}`;
          progress.value = (index + done) / lineups.length;
        },
      });
      races.push(result);
      cards.get(lineup.scene)?.add(result);
      exportButton.disabled = false;
      if (wasHidden) problems.append(`${title}: this tab was hidden, which distorts the times.\n`);
    } catch (error) {
      if (signal.aborted) return;
      problems.append(`${title}: ${(error as Error).message}\n`);
    }
  }
  progress.value = 1;
}

async function run(): Promise<void> {
  const lineups = chosenRaces();
  if (lineups.length === 0) {
    status.textContent = 'Choose a scene, a size, and a contestant that the scene has.';
    return;
  }
  // The results of other scenes stay.
  const scenes = new Set(lineups.map(({ scene }) => scene));
  races = races.filter(({ scene }) => !scenes.has(scene));
  const kept = races.length;
  for (const scene of scenes) {
    cards.get(scene)?.remove();
    cards.delete(scene);
  }
  showCards();
  problems.replaceChildren();
  exportButton.disabled = kept === 0;

  const stopper = new AbortController();
  stopButton.onclick = () => stopper.abort();
  setRunning(true);
  reveal(find('main'));
  await runRaces(lineups, stopper.signal);
  setRunning(false);
  const outcome = stopper.signal.aborted ? 'Stopped' : 'Finished';
  status.textContent = `${outcome}: ${races.length - kept} of ${lineups.length} races.`;
  if (problems.hasChildNodes()) reveal(problems);
}

/** In the form that `npm run bench -- --from` reads. */
function exportRun(): void {
  const run = { machine: `${navigator.userAgent}, ${cores} cores`, pace, races };
  const href = URL.createObjectURL(new Blob([JSON.stringify(run)], { type: 'application/json' }));
  element('a', { href, download: 'precept-benchmark.json' }).click();
  URL.revokeObjectURL(href);
}

offerChoices();
showCards();
status.textContent = 'Keep this tab in front, and the machine quiet.';
document.onvisibilitychange = () => (wasHidden ||= document.hidden);
form.onchange = showCards;
form.onsubmit = (event) => {
  event.preventDefault();
  void run();
};
exportButton.onclick = exportRun;

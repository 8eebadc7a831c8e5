/** What the keys, the buttons and the rewind slider do to a game. */

import { pauseWhenAway } from '../shell/attention.ts';
import { find } from '../shell/elements.ts';
import type { Saves } from '../shell/saves.ts';
import { connectSlider } from '../shell/slider.ts';
import type { Game } from './game.ts';
import { MOST_MOMENTS } from './history.ts';
import { watchSteering } from './steering.ts';
import type { View } from './view.ts';

const USUAL_ENEMIES = 20_000;
const UNDO_SECONDS = 5;

const sizes = [...document.querySelectorAll<HTMLButtonElement>('#sizes button')];

export const newSeed = () => Math.floor(Math.random() * 2 ** 32);

/** The choice is kept in the address, so a reload or a link has it too. */
export function chosenEnemies(): number {
  const wanted = new URLSearchParams(location.search).get('enemies');
  return sizes.some(({ value }) => value === wanted) ? Number(wanted) : USUAL_ENEMIES;
}

function showEnemies(enemies: number): void {
  for (const size of sizes) size.ariaPressed = String(Number(size.value) === enemies);
  const address = new URL(location.href);
  if (enemies === Number(address.searchParams.get('enemies') ?? USUAL_ENEMIES)) return;
  address.searchParams.set('enemies', String(enemies));
  history.replaceState(null, '', address);
}

/** @returns The player's heading, and what to call every frame to keep the controls in step. */
export function connectControls(game: Game, view: View, canvas: HTMLElement, saves: Saves) {
  const slider = find<HTMLInputElement>('#rewind');
  const undo = find<HTMLButtonElement>('#undo');
  const map = find('#map');

  const play = () => game.play();
  const pause = () => (game.phase === 'paused' ? game.play() : game.pause());
  const again = () =>
    saves.startOver(() => {
      game.reset(game.run.enemies, newSeed());
      game.play();
    });
  function toggleMap(): void {
    view.wholeArena = !view.wholeArena;
    map.ariaPressed = String(view.wholeArena);
  }

  const heading = watchSteering(canvas, {
    move: play,
    pause,
    map: toggleMap,
    nova: () => (game.phase === 'playing' ? game.nova() : play()),
    confirm: () => (game.phase === 'over' ? again() : play()),
    rewind: () => game.rewind(game.history.stepsBack + 1),
  });
  find('#play').onclick = play;
  find('#pause').onclick = pause;
  find('#again').onclick = again;
  map.onclick = toggleMap;
  undo.onclick = () => game.rewind(game.history.stepsFor(UNDO_SECONDS));
  // A second finger makes no click, and a keyboard makes no pointer event.
  find('#nova').onpointerdown = find('#nova').onclick = () => game.nova();
  pauseWhenAway(canvas, () => game.pause());

  for (const size of sizes) {
    size.onclick = () => saves.startOver(() => game.reset(Number(size.value), newSeed()));
  }

  slider.min = String(1 - MOST_MOMENTS);
  slider.onpointerdown = () => game.pause();
  slider.oninput = () => game.rewind(-slider.valueAsNumber);
  const showSlider = connectSlider(slider, () => {
    const { stepsBack, secondsBack } = game.history;
    return (slider.ariaValueText = stepsBack > 0 ? `${secondsBack.toFixed(1)} s ago` : 'Now');
  });
  for (const id of ['#timeline', '#sizes']) find<HTMLFieldSetElement>(id).disabled = false;

  let shown = '';
  function refresh(): void {
    const { stepsBack, reach } = game.history;
    const state = String([game.jumps, stepsBack, reach > 0]);
    if (state === shown) return;
    shown = state;
    slider.valueAsNumber = -stepsBack;
    slider.disabled = undo.disabled = reach === 0;
    showSlider();
    showEnemies(game.run.enemies);
  }
  return { heading, refresh };
}

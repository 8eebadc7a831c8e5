/** What the keys and the buttons do to a game. */

import { find } from '../shell/elements.ts';
import { DIRECTION_KEYS, watchKeys } from '../shell/keys.ts';
import type { Saves } from '../shell/saves.ts';
import { centreOf } from './cells.ts';
import type { Game } from './game.ts';
import { watchPointers } from './pointers.ts';
import { TOOLS, type Tool } from './tools.ts';
import type { View } from './view.ts';

const KEYS = {
  ...DIRECTION_KEYS,
  KeyE: 'in',
  KeyQ: 'out',
  Equal: 'in',
  Minus: 'out',
  Space: 'use',
  Digit1: 'select',
  Digit2: 'build',
  Digit3: 'mine',
  Digit4: 'pan',
  Escape: 'cancel',
  KeyP: 'pause',
  KeyM: 'map',
  KeyH: 'home',
} as const;

/** While a key is held. Panning starts slowly, so that a tap of a key moves by about a tile. */
const [PIXELS_A_SECOND, RUN_UP_SECONDS, OCTAVES_A_SECOND] = [700, 0.5, 2];
const LONGEST_STEP_SECONDS = 0.1;

const radios = (name: string) => [...document.querySelectorAll<HTMLInputElement>(`[name=${name}]`)];

/** @returns What to call every frame, to follow the keys that are held and keep the controls in step. */
export function connectControls(game: Game, view: View, canvas: HTMLElement, saves: Saves) {
  const { camera, tools, fog } = view;
  const commands: Partial<Record<string, () => void>> = {
    pause: () => (game.paused = !game.paused),
    home: () => camera.closeInOn(game.own ? centreOf(game.own.depot) : camera),
    map: () => (camera.showsWholeMap ? commands.home?.() : camera.showWholeMap()),
    cancel: () => tools.cancel(),
    again: () => saves.startOver(() => game.reset(Math.floor(Math.random() * 2 ** 32))),
  };
  for (const [id, command] of Object.entries(commands)) find(`#${id}`).onclick = command ?? null;
  commands.home?.();

  const toolRadios = radios('tool');
  for (const radio of toolRadios) radio.onclick = () => tools.choose(radio.value as Tool);
  for (const radio of radios('speed')) radio.onclick = () => (game.speed = Number(radio.value));
  for (const radio of radios('fog')) radio.onclick = () => (fog.enabled = radio.value === 'on');
  for (const fieldset of document.querySelectorAll('fieldset')) fieldset.disabled = false;

  watchPointers(canvas, camera, tools);
  const held = watchKeys(canvas, KEYS, (action, repeat) => {
    if (repeat) return;
    if (action === undefined) {
      if (tools.aiming && !held('use')) tools.release();
    } else if (action === 'use') {
      tools.aiming = true;
      tools.press(camera.centre);
    } else {
      const tool = TOOLS.find((name) => name === action);
      if (tool) tools.choose(tool);
      else commands[action]?.();
    }
  });

  let panning = 0;
  let { player } = game;
  return (frameSeconds: number) => {
    // A page that has another team, or none, looks at that.
    if (player !== game.player) {
      ({ player } = game);
      tools.choose('select');
      if (player === undefined) camera.showWholeMap();
      else commands.home?.();
    }
    if (player === undefined) tools.choose('pan');
    const isShared = game.driver?.pausable === false;
    for (const id of ['pause', 'speed']) find<HTMLButtonElement>(`#${id}`).disabled = isShared;
    for (const id of ['tools', 'fog'])
      find<HTMLButtonElement>(`#${id}`).disabled = player === undefined;
    // Export stays, with which any moment of another game can be kept.
    for (const id of ['save', 'load', 'import', 'again']) {
      find<HTMLButtonElement>(`#${id}`).disabled = game.driver !== undefined;
    }

    const seconds = Math.min(frameSeconds, LONGEST_STEP_SECONDS);
    const dx = Number(held('left')) - Number(held('right'));
    const dy = Number(held('up')) - Number(held('down'));
    const dz = Number(held('in')) - Number(held('out'));
    panning = dx === 0 && dy === 0 ? 0 : panning + seconds;
    const pixels = PIXELS_A_SECOND * Math.min(0.2 + panning / RUN_UP_SECONDS, 1) * seconds;
    camera.drag(dx * pixels, dy * pixels);
    if (dz !== 0) camera.zoom(2 ** (dz * OCTAVES_A_SECOND * seconds));
    // Panning by key in the middle of a drag by mouse leaves the drag to the mouse.
    if (panning > 0 && !tools.drag) tools.aiming = true;
    if (tools.aiming) tools.move(camera.centre);

    for (const radio of toolRadios) radio.checked = radio.value === tools.tool;
  };
}

/** The form: what to race. */

import { MODES } from '../../bench/contest.ts';
import type { Lineup } from '../../bench/race.ts';
import { BY_HAND, isThreaded, labelOf, PEERS, suitsMachine } from '../../bench/contestant-names.ts';
import { SCENES } from '../../bench/scenes/index.ts';
import { churningScene, SHAPE_SCENES, SHAPE_TARGET_SIZE } from '../../bench/shapes/index.ts';
import { STEADY_SHAPES } from '../../bench/shapes/index.ts';
import { count } from '../../bench/standings.ts';
import { chip, find } from '../shell/elements.ts';

export const cores = navigator.hardwareConcurrency;
export const form = find<HTMLFormElement>('form');

const SIZES = [1000, 10_000, SHAPE_TARGET_SIZE, 100_000, 1_000_000];
const FIRST_SIZES = [1000, 10_000, 100_000];
const MODE_NAMES = Object.keys(MODES).filter((name) => suitsMachine(name, cores));
const RIVALS = [...PEERS, BY_HAND];

const NO_THREADS =
  'Threads are unavailable, so Precept runs on one. They need a cross-origin isolated page: ' +
  'served over HTTPS or from localhost, with "Cross-Origin-Opener-Policy: same-origin" and ' +
  '"Cross-Origin-Embedder-Policy: require-corp". Without that the clock is coarser too, so quick ' +
  'ticks are timed in batches.';

export function offerChoices(): void {
  for (const [value, { about }] of Object.entries(SCENES)) {
    if (value in SHAPE_SCENES) continue;
    find('#scenes').append(chip(value, { name: 'scene', value, checked: value === 'move' }, about));
  }
  for (const value of STEADY_SHAPES) {
    find('#shapes').append(chip(value, { name: 'shape', value }, SCENES[value].about));
  }
  for (const value of ['steady', 'churning']) {
    find('#worlds').append(chip(value, { name: 'world', value, checked: value === 'steady' }));
  }
  for (const size of SIZES) {
    const checked = FIRST_SIZES.includes(size);
    find('#sizes').append(chip(count(size), { name: 'size', value: String(size), checked }));
  }
  for (const value of MODE_NAMES) {
    const disabled = isThreaded(value) && !crossOriginIsolated;
    const checked = !disabled && (cores <= 2 || MODES[value].threads !== 2);
    const text = value === 'js' ? 'as JS' : value;
    find('#modes').append(chip(text, { name: 'contestant', value, checked, disabled }));
  }
  for (const value of RIVALS) {
    find('#rivals').append(chip(labelOf(value), { name: 'contestant', value, checked: true }));
  }
  Object.assign(find('#no-threads'), { hidden: crossOriginIsolated, textContent: NO_THREADS });
}

const chosen = (name: string) => new FormData(form).getAll(name).map(String);

export const chosenScenes = () => [
  ...chosen('scene'),
  ...chosen('shape').flatMap((shape) =>
    chosen('world').map((world) => (world === 'steady' ? shape : churningScene(shape))),
  ),
];

/**
 * The box that decides whether it takes part. A library that races in several ways has one for all,
 * and a contestant that only its own scene has, has none.
 */
const choiceFor = (name: string) =>
  name in MODES ? name : RIVALS.find((rival) => name.startsWith(rival));

function entrantsOf(scene: string): string[] {
  const wanted = chosen('contestant');
  return Object.keys(SCENES[scene].contestants).filter((name) => {
    const choice = choiceFor(name);
    return choice === undefined || wanted.includes(choice);
  });
}

/** Where a scene departs from what is chosen, in sentences. */
export function remarksOn(scene: string): string {
  const { contestants, fixed, sizes } = SCENES[scene];
  const list = (names: readonly string[]) => names.map(labelOf).join('; ');
  const entrants = entrantsOf(scene);
  const absent = chosen('contestant').filter((name) => !(name in contestants));
  const unasked = entrants.filter((name) => choiceFor(name) === undefined);
  return [
    entrants.length === 0 && 'It will not run, as it has none of the chosen contestants.',
    absent.length > 0 && `Chosen, but not written for this scene: ${list(absent)}.`,
    unasked.length > 0 && `It always has its own: ${list(unasked)}.`,
    fixed && `It runs only with ${sizes.map(count).join(' and ')} entities.`,
  ]
    .filter(Boolean)
    .join('\n');
}

export function chosenRaces(): Lineup[] {
  return chosenScenes().flatMap((scene) => {
    const names = entrantsOf(scene);
    if (names.length === 0) return [];
    const sizes = SCENES[scene].fixed ? SCENES[scene].sizes : chosen('size').map(Number);
    return sizes.map((entities) => ({ scene, entities, names }));
  });
}

import { FLOCKING } from '../../scenes/boids.ts';
import flockSource from '../../scenes/boids.ts?raw';
import { limitForJs, playWithSwitches } from '../glow/engine-switches.ts';
import { Player } from '../glow/player.ts';
import { find } from '../shell/elements.ts';
import { connectSlider } from '../shell/slider.ts';
import { showSource } from '../shell/source.ts';
import hawkSource from './hawk.ts?raw';
import { darts } from './look.ts';
import { createFlock, type Settings } from './simulation.ts';

const MOST_IN_JS = 20_000;

const count = find<HTMLInputElement>('#wanted');
let settings: Settings = { count: count.valueAsNumber, tuning: FLOCKING };
connectSlider(count);
// A new count scatters the flock, so it waits until the slider is let go.
count.onchange = () => (settings = { ...settings, count: count.valueAsNumber });

const rewrite = showSource({ 'boids.ts': flockSource, 'hawk.ts': hawkSource });
let source = flockSource;

for (const urge of ['SEPARATION', 'ALIGNMENT', 'COHESION'] as const) {
  const slider = find<HTMLInputElement>(`#${urge.toLowerCase()}`);
  const tune = () => {
    settings = { ...settings, tuning: { ...settings.tuning, [urge]: slider.valueAsNumber } };
    source = source.replace(RegExp(`${urge}: [\\d.]+`), `${urge}: ${slider.value}`);
    rewrite('boids.ts', source);
  };
  connectSlider(slider);
  slider.oninput = tune;
  tune();
}

playWithSwitches(new Player(darts), (engine) =>
  createFlock(engine, () => ({
    ...settings,
    count: limitForJs(engine, MOST_IN_JS, settings.count),
  })),
);

import { limitForJs, playWithSwitches } from '../glow/engine-switches.ts';
import { Player } from '../glow/player.ts';
import { find } from '../shell/elements.ts';
import { connectSlider } from '../shell/slider.ts';
import { showSource } from '../shell/source.ts';
import { sparks } from './look.ts';
import source from './scene.ts?raw';
import { createFountain } from './simulation.ts';

const MOST_IN_JS = 200_000;

const wanted = find<HTMLInputElement>('#wanted');
connectSlider(wanted);
showSource({ 'scene.ts': source });
playWithSwitches(new Player(sparks), (engine) =>
  createFountain(engine, () => limitForJs(engine, MOST_IN_JS, wanted.valueAsNumber)),
);

import enemies from '../../scenes/shooter/enemies.ts?raw';
import data from '../../scenes/shooter/data.ts?raw';
import players from '../../scenes/shooter/players.ts?raw';
import weapons from '../../scenes/shooter/weapons.ts?raw';
import { watchContext } from '../shell/attention.ts';
import { find } from '../shell/elements.ts';
import { everyFrame } from '../shell/frames.ts';
import { offerInspector } from '../shell/inspector.ts';
import { showProblem } from '../shell/readouts.ts';
import { connectSaves } from '../shell/saves.ts';
import { showSource } from '../shell/source.ts';
import { chosenEnemies, connectControls, newSeed } from './controls.ts';
import { Game } from './game.ts';
import { Hud } from './hud.ts';
import rules from './rules.ts?raw';
import { View } from './view.ts';

async function start(): Promise<void> {
  const inspect = offerInspector();
  const canvas = find<HTMLCanvasElement>('canvas');
  const game = await Game.create(chosenEnemies(), newSeed());
  const view = await View.create(game, canvas).catch((cause: unknown) => {
    throw new Error('This game draws with WebGL, which the browser has not provided.', { cause });
  });
  const hud = new Hud(game);
  const saves = connectSaves('shooter', game);
  saves.allow(game.isPlayed);
  const controls = connectControls(game, view, canvas, saves);
  const isContextLost = watchContext(canvas);
  inspect(game.world);

  function frame(seconds: number): void {
    if (isContextLost()) game.pause();
    const began = performance.now();
    game.advance(seconds, controls.heading());
    const milliseconds = performance.now() - began;
    view.draw(seconds);
    hud.showRun();
    hud.showFigures(milliseconds, view.sprites);
    controls.refresh();
    // A run that has not begun, or has ended, must not replace a good save.
    saves.allow(game.isPlayed);
  }
  everyFrame(frame, () => game.recover());
}

showSource({
  'enemies.ts': enemies,
  'weapons.ts': weapons,
  'players.ts': players,
  'data.ts': data,
  'rules.ts': rules,
});
start().catch(showProblem);

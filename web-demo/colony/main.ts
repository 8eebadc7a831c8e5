import data from '../../scenes/colony/data.ts?raw';
import grid from '../../scenes/colony/grid.ts?raw';
import jobs from '../../scenes/colony/jobs.ts?raw';
import movement from '../../scenes/colony/movement.ts?raw';
import orders from '../../scenes/colony/orders.ts?raw';
import war from '../../scenes/colony/war.ts?raw';
import { find } from '../shell/elements.ts';
import { everyFrame } from '../shell/frames.ts';
import { offerInspector } from '../shell/inspector.ts';
import { showProblem } from '../shell/readouts.ts';
import { connectSaves } from '../shell/saves.ts';
import { showSource } from '../shell/source.ts';
import { connectControls } from './controls.ts';
import { Game } from './game.ts';
import { Hud } from './hud.ts';
import rules from './rules.ts?raw';
import sharedGame from './shared-game.ts?raw';
import { SharingPanel } from './sharing-panel.ts';
import { View } from './view.ts';

async function start(): Promise<void> {
  const inspecting: { cannotPause?: string | undefined } = {};
  const inspect = offerInspector(inspecting);
  const canvas = find<HTMLCanvasElement>('canvas');
  const game = await Game.create();
  const view = new View(game, canvas);
  const hud = new Hud(game, view);
  const followControls = connectControls(game, view, canvas, connectSaves('colony', game));
  inspect(game.world);
  const sharing = new SharingPanel(game, () => {
    inspecting.cannotPause = game.driver && 'A shared game or a replay runs this world.';
    inspect(game.world);
  });

  everyFrame((seconds) => {
    followControls(seconds);
    const began = performance.now();
    game.advance(seconds);
    const milliseconds = performance.now() - began;
    view.draw();
    hud.show(milliseconds);
    sharing.show();
  });
}

showSource({
  'movement.ts': movement,
  'grid.ts': grid,
  'jobs.ts': jobs,
  'war.ts': war,
  'orders.ts': orders,
  'data.ts': data,
  'rules.ts': rules,
  'shared-game.ts': sharedGame,
});
start().catch(showProblem);

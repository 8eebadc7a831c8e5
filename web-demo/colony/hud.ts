import { JOB_KINDS } from '../../scenes/colony/data.ts';
import { TEAM_NAMES } from '../../scenes/colony/index.ts';
import { element, find } from '../shell/elements.ts';
import { minutes, show, TickMeter } from '../shell/readouts.ts';
import type { Game } from './game.ts';
import { jobsOf } from './marks.ts';
import { TEAM_COLOURS } from './paint.ts';
import type { View } from './view.ts';

const REFUSAL_MILLISECONDS = 2000;

const HINTS = {
  select: 'Drag a box round some of your units.',
  build: 'Drag a line over the floor to build a wall.',
  mine: 'Drag a box over rock to dig it out.',
  pan: 'Drag to move the map.',
};

/** A row of the table of teams, with the switch for a treaty. */
function teamRow(game: Game, name: string, index: number): HTMLElement {
  const box = element('input', { type: 'checkbox', id: `ally-${name}` });
  box.ariaLabel = `Allied with ${name}`;
  box.onchange = () => {
    const team = game.teams.find((team) => team.name === name);
    if (team) game.treat(team.id, box.checked);
  };
  const row = element(
    'tr',
    {},
    element('th', { scope: 'row' }, name),
    element('td', { id: `ore-${name}` }),
    element('td', { id: `stone-${name}` }),
    element('td', {}, element('span', { id: `you-${name}` }), element('label', {}, box)),
  );
  row.style.setProperty('--team', TEAM_COLOURS[index]);
  return row;
}

/** All that the page says of a game, over the map and beside it. */
export class Hud {
  readonly #game: Game;
  readonly #view: View;
  readonly #meter = new TickMeter();
  #allies = '';

  constructor(game: Game, view: View) {
    this.#game = game;
    this.#view = view;
    find('#teams').append(...TEAM_NAMES.map((name, index) => teamRow(game, name, index)));
  }

  /** Takes what one frame spent on ticks. */
  show(milliseconds: number): void {
    const game = this.#game;
    const { own, paused, selection, ticks, jumps } = game;
    const { camera, tools, units } = this.#view;
    Object.assign(find('#stage').dataset, {
      phase: paused ? 'paused' : 'playing',
      tool: tools.tool,
    });
    show('#ore', own?.ore ?? '–');
    show('#stone', own?.stone ?? '–');
    show('#clock', minutes(game.seconds));
    show('#pause', paused ? 'Resume' : 'Pause');
    show('#selected', selection.length);
    show('#hint', game.driver?.trouble ?? this.#hint());
    find('#hint').classList.toggle('trouble', game.driver?.trouble !== undefined);
    show('#leader', `You lead ${game.player ?? 'no team'}.`);
    find('#cancel').hidden = selection.length === 0;
    find('#map').ariaPressed = String(camera.showsWholeMap);

    // A box that was just ticked is ahead of the game until the next tick.
    const allies = String([jumps, own?.id, own?.allies]);
    if (allies !== this.#allies) this.#showAllies();
    this.#allies = allies;

    if (!this.#meter.record(ticks, milliseconds)) return;
    const jobs = JOB_KINDS.map((kind) => jobsOf(game, kind));
    show('#drawn', units);
    show('#asked', jobs.flatMap(({ asked }) => asked).length);
    show('#routine', jobs.flatMap(({ routine }) => routine).length);
    for (const name of TEAM_NAMES) {
      const team = game.teams.find((team) => team.name === name);
      show(`#ore-${name}`, team?.ore ?? '–');
      show(`#stone-${name}`, team?.stone ?? '–');
    }
  }

  #hint(): string {
    const { tool, ping } = this.#view.tools;
    if (ping?.reachable === false && performance.now() - ping.at < REFUSAL_MILLISECONDS) {
      return 'No way leads there.';
    }
    if (this.#game.overloaded) return 'Too many orders are waiting, so the last was not sent.';
    const ordering = this.#game.selection.length > 0 && (tool === 'select' || tool === 'pan');
    return ordering ? 'Pick a place to send them to.' : HINTS[tool];
  }

  #showAllies(): void {
    const { teams, own } = this.#game;
    for (const name of TEAM_NAMES) {
      const allied = teams.some((team) => team.name === name && own?.allies.includes(team.id));
      const box = find<HTMLInputElement>(`#ally-${name}`);
      box.checked = allied;
      (box.parentElement as HTMLElement).hidden = !own || own.name === name;
      show(`#you-${name}`, own?.name === name ? 'You' : '');
    }
  }
}

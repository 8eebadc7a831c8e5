import { Enemy, Health, Player, TUNING } from '../../scenes/shooter/data.ts';
import { find } from '../shell/elements.ts';
import { minutes, show, TickMeter } from '../shell/readouts.ts';
import type { Game } from './game.ts';
import { pointsFor } from './rules.ts';

const LOW_HEALTH = 0.3;

const fill = (selector: string, share: number) =>
  find(selector).style.setProperty('--share', share.toFixed(3));

/** All that the page says of a game, over the arena and beside it. */
export class Hud {
  readonly #game: Game;
  #last = { health: 0, jumps: 0 };
  readonly #meter = new TickMeter();

  constructor(game: Game) {
    this.#game = game;
  }

  showRun(): void {
    const { world, hero, run, phase, history, jumps } = this.#game;
    const points = (hero && world.get(hero, Player)?.points) ?? 0;
    const health = Math.max((hero && world.get(hero, Health)?.value) ?? 0, 0);
    const [from, to] = [pointsFor(run.level), pointsFor(run.level + 1)];

    find('#stage').dataset.phase = phase;
    show('#horde', run.enemies);
    show('#level', run.level);
    show('#clock', minutes(run.seconds));
    show('#points', points);
    show('#pause', phase === 'paused' ? 'Resume' : 'Pause');
    // The slider takes the arrow keys for itself.
    const how = find('#rewind').matches(':focus-visible') ? 'Press Enter' : 'Move';
    show('#paused', `${history.stepsBack > 0 ? 'Rewound' : 'Paused'}. ${how} to play on.`);
    if (phase === 'over') {
      const score = points.toLocaleString('en');
      show(
        '#result',
        `You lasted ${minutes(run.seconds)}, to level ${run.level} and ${score} points.`,
      );
    }
    fill('#progress', (points - from) / (to - from));
    fill('#nova', run.charge);
    fill('#health', health / TUNING.PLAYER_HEALTH);
    find('#nova').ariaDisabled = String(run.charge < 1);
    find('#health').ariaValueNow = String(health);
    find('#health').classList.toggle('low', health <= LOW_HEALTH * TUNING.PLAYER_HEALTH);

    if (phase === 'playing' && jumps === this.#last.jumps && health < this.#last.health) {
      const hurt = find('#hurt');
      if (hurt.getAnimations().length === 0) hurt.animate({ opacity: [1, 0] }, 400);
    }
    this.#last = { health, jumps };
  }

  /** Takes what one frame spent on ticks. */
  showFigures(milliseconds: number, sprites: number): void {
    const { world, ticks } = this.#game;
    if (!this.#meter.record(ticks, milliseconds)) return;
    show('#enemies', world.query(Enemy).count);
    show('#sprites', sprites);
    show('#memory', ((world.stats().bytes ?? 0) / 1e6).toFixed(1));
  }
}

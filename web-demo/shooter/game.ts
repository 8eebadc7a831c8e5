import { createWorld, type Checkpoint, type LiveQuery } from 'precept-ecr';
import type { ValueOf, World } from 'precept-ecr';
import { Position, type Point } from '../../scenes/motion.ts';
import { Health, Player, TUNING, Walk } from '../../scenes/shooter/data.ts';
import { FIRST_PLAYER, populate } from '../../scenes/shooter/index.ts';
import { loadOwnSave } from '../shell/own-save.ts';
import { History } from './history.ts';
import { gameRules, Nova, Run, Shockwave } from './rules.ts';

const LONGEST_TICK_SECONDS = 1 / 45;
/** After a longer frame, the game slows down instead of jumping ahead. */
const LONGEST_FRAME_SECONDS = 0.1;
/** `Walk` takes whole numbers. */
const HEADING_SCALE = 100;

export type Phase = ValueOf<typeof Run>['phase'] | 'paused';

/** The game with no display: one world, which every run, save and rewind reuses. */
export class Game {
  readonly world: World;
  readonly history: History;
  /** Counts the times that the state was replaced, so that a view can tell those from play. */
  jumps = 0;
  /** Counts the ticks played. Unlike the world's own count, it never goes back. */
  ticks = 0;
  readonly #empty: Checkpoint;
  readonly #heroes: LiveQuery;
  #paused = false;
  /** Stands in while the inspector has removed the resource. */
  #lastRun: ValueOf<typeof Run> | undefined;
  /** The player keeps a heading until the next, or until the state is replaced. */
  #sent: (Point & { jumps: number }) | undefined;

  static async create(enemies: number, seed: number): Promise<Game> {
    const game = new Game(await createWorld({ rules: gameRules }));
    game.reset(enemies, seed);
    return game;
  }

  private constructor(world: World) {
    this.world = world;
    this.history = new History(world);
    this.#empty = world.checkpoint();
    this.#heroes = world.query(Player, Position, Health);
  }

  get run(): ValueOf<typeof Run> {
    this.#lastRun = this.world.get(Run) ?? this.#lastRun;
    return this.#lastRun as ValueOf<typeof Run>;
  }

  get seconds(): number {
    return this.run.seconds;
  }

  get phase(): Phase {
    const { phase } = this.run;
    return phase === 'playing' && this.#paused ? 'paused' : phase;
  }

  /** The player's entity, unless the inspector has destroyed it. */
  get hero(): number | undefined {
    return this.#heroes.entities().at(0);
  }

  /** A new arena, behind the title. */
  reset(enemies: number, seed: number): void {
    this.world.restore(this.#empty);
    populate(this.world, enemies, seed);
    this.world.set(Run, { enemies });
    this.#jumped();
  }

  /** Starts from the title, or goes on from a pause. */
  play(): void {
    const { world, hero } = this;
    this.#paused = false;
    if (this.phase !== 'title' || hero === undefined) return;
    world.set(Run, { phase: 'playing' });
    // The horde has been closing in behind the title.
    world.set(hero, Health, { value: TUNING.PLAYER_HEALTH });
    world.spawn(Shockwave({ pos: world.get(hero, Position) }));
  }

  get isPlayed(): boolean {
    return this.run.phase === 'playing';
  }

  pause(): void {
    this.#paused = true;
  }

  nova(): void {
    if (this.phase === 'playing') this.world.emit(Nova);
  }

  /** Plays a frame, with the player going towards `heading`, whose parts are from -1 to 1. */
  advance(frameSeconds: number, heading: Point): void {
    const { world, phase } = this;
    if (!world.get(Run)) throw new Error('The game cannot go on without its resource Run.');
    if (phase === 'paused' || phase === 'over') return;
    if (phase === 'playing') {
      this.history.record();
      this.#walk(heading);
    }
    const seconds = Math.min(frameSeconds, LONGEST_FRAME_SECONDS);
    const ticks = Math.ceil(seconds / LONGEST_TICK_SECONDS);
    for (let i = 0; i < ticks && this.phase === phase; i++) {
      world.tick(seconds / ticks);
      this.ticks++;
    }
  }

  /** Pauses at an earlier moment. */
  rewind(stepsBack: number): void {
    if (this.history.reach === 0) return;
    this.pause();
    this.history.seek(stepsBack);
    this.jumps++;
  }

  /** After a failed frame: pauses in the latest state that is likely to be sound. */
  recover(): void {
    if (!this.world.get(Run)) this.world.set(Run, this.run);
    else if (this.history.reach > 0) this.rewind(this.history.stepsBack + 1);
    this.pause();
  }

  /** Pauses in a saved run. If it throws, the present run and its history are as they were. */
  load(save: Uint8Array): void {
    const { world } = this;
    loadOwnSave(world, save, () => Boolean(world.get(Run)?.enemies) && this.#heroes.count === 1);
    this.pause();
    this.#jumped();
  }

  #walk(heading: Point): void {
    const [x, y] = [heading.x, heading.y].map((part) => Math.round(part * HEADING_SCALE));
    const sent = this.#sent;
    if (sent?.x === x && sent.y === y && sent.jumps === this.jumps) return;
    this.world.emit(Walk, { x, y, sender: FIRST_PLAYER });
    this.#sent = { x, y, jumps: this.jumps };
  }

  #jumped(): void {
    this.history.clear();
    this.jumps++;
  }
}

import { createWorld, ruleSet, Time, type Checkpoint, type Fields, type World } from 'precept-ecr';
import type { Session } from 'precept-ecr/net';
import { Designate, Flow, Level, MAP, Order, Stock, Team } from '../../scenes/colony/data.ts';
import { Treaty, TUNING, Unit } from '../../scenes/colony/data.ts';
import { populate } from '../../scenes/colony/index.ts';
import { plan } from '../../scenes/colony/movement.ts';
import { command, designate, treat } from '../../scenes/colony/orders.ts';
import { Position, type Point } from '../../scenes/motion.ts';
import { DT } from '../../scenes/scene.ts';
import { loadOwnSave } from '../shell/own-save.ts';
import { cellAt, type Box } from './cells.ts';
import { Dig, dig, gameRules, Mark, mark, PLAYER, urge } from './rules.ts';

const UNITS = 2000;
/** After a longer frame, the game slows down instead of jumping ahead. */
const LONGEST_FRAME_SECONDS = 0.1;

/** The rules that show what an input will do, with no time passing. */
const takeInputs = ruleSet('take inputs', [mark, dig, urge, command, designate, treat]);
/** While the game is paused, each frame finds as many paths as so many ticks would. */
const PAUSED_ROUNDS = 4;

/** What moves the world in place of the page's own clock: a shared game, or a replay. */
export interface Driver {
  /** The team that takes this page's orders, if any does. */
  readonly sender: string | undefined;
  readonly pausable: boolean;
  /** Why the game is not running as it should. */
  readonly trouble: string | undefined;
  readonly send: Session['send'];
  /** Takes the ticks that are due by the page's clock, and gives how many it has played. */
  advance(due: number): number | 'jumped';
  close(): void;
}

/** The game with no display: one world, which every new cave and every save reuses. */
export class Game {
  readonly world: World;
  /** Counts the times that the state was replaced, so that a view can tell those from play. */
  jumps = 0;
  /** Counts the ticks played. Unlike the world's own count, it never goes back. */
  ticks = 0;
  /** The game's seconds in one of the player's. */
  speed = 1;
  selection: readonly number[] = [];
  /** Whether the last input was turned down, as too many are waiting. */
  overloaded = false;
  /** Whether the page's own game has had an input. Until then it has only run by itself. */
  isPlayed = false;
  readonly #empty: Checkpoint;
  /** While the page is in another game, its own is kept. */
  #handedOver: { readonly driver: Driver; readonly home: Checkpoint } | undefined;
  #paused = false;
  /** The runs of `plan` that the orders so far may still need. */
  #rounds = 0;
  /** The seconds that are yet to be played. */
  #owed = 0;

  static async create(): Promise<Game> {
    const game = new Game(await createWorld({ rules: gameRules }));
    game.reset();
    return game;
  }

  private constructor(world: World) {
    this.world = world;
    this.#empty = world.checkpoint();
  }

  get driver(): Driver | undefined {
    return this.#handedOver?.driver;
  }

  /** The name of the page's team. A spectator has none. */
  get player(): string | undefined {
    return this.driver ? this.driver.sender : PLAYER;
  }

  get paused(): boolean {
    return this.#paused;
  }

  set paused(paused: boolean) {
    this.#paused = paused && this.driver?.pausable !== false;
  }

  get seconds(): number {
    return this.world.get(Time)?.elapsed ?? 0;
  }

  get teams() {
    const query = this.world.query(Team, Stock).sortedBy(Team, 'index');
    const { name, index, depot, allies } = query.columns(Team);
    const { ore, stone } = query.columns(Stock);
    return Array.from(query.entities(), (id, i) => ({
      id,
      name: name[i],
      index: index[i],
      depot: depot[i],
      allies: allies[i],
      ore: ore[i],
      stone: stone[i],
    }));
  }

  /** The player's team, unless the inspector has destroyed it. */
  get own(): Game['teams'][number] | undefined {
    return this.teams.find(({ name }) => name === this.player);
  }

  /** The cells that the player has marked for mining, and that cannot be reached yet. */
  get digs(): number[] {
    const { cell, sender } = this.world.query(Dig).columns(Dig);
    return [...cell].filter((_, i) => sender[i] === this.player);
  }

  /** Hands the world to what `open` gives. If that throws, or is no colony, nothing changes. */
  handOver(open: () => Driver): void {
    const before = this.world.checkpoint();
    let driver: Driver | undefined;
    try {
      driver = open();
      if (this.teams.length === 0) throw new Error('it is from another game');
    } catch (error) {
      driver?.close();
      this.world.restore(before);
      before.release();
      throw error;
    }
    // Only a replay is ever left for another, and closing one does not touch the world.
    this.driver?.close();
    if (this.#handedOver) before.release();
    this.#handedOver = { driver, home: this.#handedOver?.home ?? before };
    this.paused = false;
    this.#jumped();
  }

  /** Ends the driver, and pauses in the page's own game where that was left. */
  takeBack(): void {
    if (!this.#handedOver) return;
    const { driver, home } = this.#handedOver;
    this.#handedOver = undefined;
    driver.close();
    this.world.restore(home);
    home.release();
    this.pause();
    this.#jumped();
  }

  /** Starts in another cave, and plays until every unit has looked around. */
  reset(seed?: number): void {
    this.world.restore(this.#empty);
    populate(this.world, UNITS, seed);
    for (let tick = 0; tick < TUNING.SWEEP_TICKS; tick++) this.world.tick(DT);
    this.paused = this.isPlayed = false;
    this.#jumped();
  }

  pause(): void {
    this.paused = true;
  }

  /** Pauses in a saved game. If it throws, the present one is as it was. */
  load(save: Uint8Array): void {
    loadOwnSave(this.world, save, () => this.own !== undefined);
    this.isPlayed = false;
    this.pause();
    this.#jumped();
  }

  advance(frameSeconds: number): void {
    if (!this.paused) this.#owed += Math.min(frameSeconds, LONGEST_FRAME_SECONDS) * this.speed;
    // Rounded, so that the jitter of frames at 60 Hz does not give some two ticks and others none.
    const due = Math.max(Math.round(this.#owed / DT), 0);
    this.#owed -= due * DT;
    const played = this.driver ? this.driver.advance(due) : this.#play(due);
    if (played === 'jumped') this.#jumped();
    else this.ticks += played;
  }

  selectWithin(box: Box): void {
    this.selection = this.#ownOf(this.world.query(Unit).within(Position, box));
  }

  selectNearest(place: Point, radius: number): void {
    this.selection = this.#ownOf(this.world.query(Unit).near(Position, place, radius)).slice(0, 1);
  }

  /** Sends the selected units to a place. Returns whether it can be reached. */
  order({ x, y }: Point): boolean {
    const cell = cellAt(x, y);
    this.#send(Order, { units: this.selection, cell });
    this.#rounds = Math.max(
      this.#rounds,
      Math.ceil(this.selection.length / TUNING.SEARCHES_PER_TICK),
    );
    this.#sent();
    return this.world.getRange(Flow, 'distance', cell, cell + 1)?.[0] !== MAP.CUT_OFF;
  }

  build(cells: readonly number[]): void {
    for (const cell of cells) this.#send(Designate, { kind: 'build', cell });
    this.#sent();
  }

  mine(cells: readonly number[]): void {
    const loads = this.world.getRange(Level, 'loads') ?? [];
    const waiting = new Set(this.digs);
    const fresh = cells.filter((cell) => loads[cell] > 0 && !waiting.has(cell));
    this.#send(Mark, { cells: fresh });
    this.#sent();
  }

  treat(team: number, allied: boolean): void {
    this.#send(Treaty, { team, allied });
    this.#sent();
  }

  #ownOf(units: ArrayLike<number>): number[] {
    const own = this.own?.id;
    return Array.from(units).filter((id) => this.world.get(id, Unit)?.team === own);
  }

  #play(ticks: number): number {
    for (let tick = 0; tick < ticks; tick++) this.world.tick(DT);
    if (this.paused) this.#planSome();
    else this.#rounds -= ticks;
    return ticks;
  }

  #planSome(): void {
    for (let round = 0; round < PAUSED_ROUNDS && this.#rounds-- > 0; round++) this.world.run(plan);
  }

  readonly #send: Session['send'] = (event, record) => {
    if (this.driver) this.overloaded = !this.driver.send(event, record);
    else this.world.emit<Fields>(event, { ...record, sender: PLAYER });
    this.isPlayed ||= !this.driver;
    return !this.overloaded;
  };

  #sent(): void {
    if (!this.paused || this.driver) return;
    this.world.run(takeInputs);
    this.#planSome();
  }

  #jumped(): void {
    [this.selection, this.overloaded, this.#rounds] = [[], false, 0];
    this.jumps++;
  }
}

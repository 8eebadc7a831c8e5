/** What the host does to a random world. With equal dice it does the same to equal worlds. */

import type { Component, World } from 'precept-ecr';
import { not } from 'precept-ecr';
import type { Dice } from './dice.ts';
import { ARCHETYPES, COMPONENTS, EVENTS, Filler, Look, RESOURCES, TEXTS } from './schema.ts';

const { Pos, Stat, Label, Bag, Link, Owner, Red, Blue, Parent, Rare } = COMPONENTS;
const { Score, Focus, Scratch, Grid } = RESOURCES;

const RARE_COUNT = 5;
const COHORTS = 6;

export interface Population {
  readonly size: number;
  /** Slots left to fillers after each cohort. */
  readonly gap: number;
}

export class Host {
  readonly #world: World;
  readonly #dice: Dice;
  /** In half units, so that equal distances are common. There is one entity to 4 square units. */
  readonly #extent: number;
  #ids: readonly number[];

  constructor(world: World, dice: Dice, { size }: Population) {
    this.#world = world;
    this.#dice = dice;
    this.#extent = Math.ceil(4 * Math.sqrt(size));
    this.#ids = [...world.query(not(Filler)).entities()];
  }

  populate({ size, gap }: Population): void {
    const [world, dice] = [this.#world, this.#dice];
    for (let cohort = 0; cohort < COHORTS; cohort++) {
      this.#ids = [...this.#ids, ...this.#spawnCohort(Math.ceil(size / COHORTS))];
      world.spawnMany(gap, Filler);
    }
    for (const id of this.#ids) {
      if (dice.percent(50)) world.set(id, Link, { to: this.#anyone() });
    }
    for (let count = 0; count < RARE_COUNT; count++) {
      world.spawn(this.#mob(), Rare, Bag, Look, dice.pick([Red, Blue]));
    }
    world.set(Focus, { ...this.#place(), who: this.#anyone() });
  }

  /** Makes one call, and returns its result. */
  act(): unknown {
    const [world, dice] = [this.#world, this.#dice];
    const id = this.#anyone();
    if (id === null) return world.spawn(this.#mob());
    const hit = { ...this.#place(), who: id, team: dice.below(4), text: dice.pick(TEXTS) };
    return dice.either<unknown>(
      () => world.spawn(this.#mob()),
      () => world.spawn(ARCHETYPES.Pet({ owner: { of: id }, parent: { of: id } })),
      () => [...this.#spawnCohort(dice.below(12))],
      () => world.destroy(id),
      () => world.spawn(this.#mob(), Look({ tint: dice.below(9) })),
      () => world.set(id, Look, { tint: dice.below(9), text: dice.pick(TEXTS) }),
      () => void world.remove(id, Look),
      () => world.remove(id, dice.pick<Component>([Pos, Stat, Link, Label, Red])),
      () => [world.remove(id, Pos), world.set(id, Pos, this.#place())],
      () => world.set(id, Pos, this.#place()),
      () => world.set(id, Pos, { x: dice.pick([NaN, Infinity, -1e30, -0]) }),
      () => world.set(id, Stat, { hp: dice.below(9), angry: dice.percent(50) }),
      () => world.set(id, Label, { text: dice.pick(TEXTS) }),
      () => world.set(id, Bag, { slots: { [dice.below(3)]: dice.below(99) } }),
      () => world.set(id, Bag, { trail: [dice.below(9), 2, 3], pals: this.#some(3) }),
      () => [world.set(Score, { fans: this.#some(4) }), ...world.referrers(id, Bag, 'pals')],
      () => world.set(Grid, { cells: { [250 + dice.below(16)]: dice.below(9) } }),
      () => world.set(id, Owner, { of: this.#anyone() }),
      () => world.set(id, dice.pick([Red, Blue])),
      () => world.set(Score, { points: dice.below(9), best: id }),
      () => world.set(Focus, { ...this.#place(), team: dice.below(4) }),
      () => world.remove(dice.percent(50) ? Score : Scratch),
      () => world.emit(EVENTS.Hit, hit),
      () => [world.emit(EVENTS.Hit, hit), world.emit(EVENTS.Hit, { ...hit, x: hit.x + 1 })],
      () => world.emit(EVENTS.Ping, { who: id, amount: dice.below(9) }),
      () => [...world.referrers(id, Link, 'to'), 0, ...world.referrers(id, Parent, 'of')],
      () => [
        world.clone(id),
        ...world.componentsOf(id).flatMap((it) => (it === Look ? [] : it.name)),
      ],
      () => world.query(not(Red)).near(Pos, this.#place(), dice.below(5)),
      () => world.query(Stat).within(Pos, { min: { x: 0, y: hit.y }, max: { x: 6, y: hit.y + 3 } }),
      () => world.query(Pos, Stat).sortedBy(Pos, 'x').sortedBy(Stat, 'hp', 'descending').entities(),
    );
  }

  #anyone(): number | null {
    const id = this.#ids.at(this.#dice.below(this.#ids.length));
    return id !== undefined && this.#world.alive(id) ? id : null;
  }

  #some(most: number): number[] {
    return Array.from({ length: most }, () => this.#anyone()).filter((id) => id !== null);
  }

  #coordinate(): number {
    return (this.#dice.below(this.#extent) - 4) / 2;
  }

  #place() {
    return { x: this.#coordinate(), y: this.#coordinate(), z: this.#dice.below(3) };
  }

  #mob() {
    return ARCHETYPES.Mob({ pos: this.#place(), link: { to: this.#anyone() } });
  }

  #spawnCohort(count: number): Float64Array {
    const dice = this.#dice;
    const column = <T>(make: () => T) => Array.from({ length: count }, make);
    const small = (limit: number) => column(() => dice.below(limit));
    const coordinates = () => column(() => this.#coordinate());
    const anyone = (chance: number) => column(() => (dice.percent(chance) ? this.#anyone() : null));
    const parts = [
      Pos({ x: coordinates(), y: coordinates(), z: small(3) }),
      Stat({ hp: small(20), mana: small(7), angry: column(() => dice.percent(50)) }),
      Label({ text: column(() => dice.pick(TEXTS)), team: small(4) }),
      Link({ to: anyone(80), reach: small(4) }),
      Parent({ of: anyone(80) }),
    ];
    const extras = [
      Bag({
        slots: [...small(9), ...small(9), ...small(9)],
        pals: count > 0 ? column(() => this.#some(3)) : [],
      }),
      Red,
      Blue,
    ];
    return this.#world.spawnMany(
      count,
      ...parts.filter(() => dice.percent(85)),
      ...[...extras, Owner({ of: anyone(50) })].filter(() => dice.percent(55)),
    );
  }
}

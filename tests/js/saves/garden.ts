/** A small game with something of every kind of state. The frozen samples are saves of it. */

import {
  added,
  archetype,
  array,
  bool,
  changed,
  component,
  each,
  emits,
  entity,
  Entity,
  event,
  f32,
  f64,
  has,
  i16,
  i32,
  i8,
  local,
  oneOf,
  Random,
  read,
  removed,
  resource,
  rule,
  spawns,
  string,
  u16,
  u32,
  u8,
  write,
  type World,
  type WorldOptions,
} from 'precept-ecr';
import { objectStore } from 'precept-ecr/object-store';
import { testWorld } from '../world/fixtures.ts';

export const Plant = component('Plant', { height: f32, stage: oneOf('seed', 'leaf', 'bloom') });
export const Sign = component('Sign', { text: string, lit: bool, near: array(entity, 2) });
export const Sizes = component('Sizes', { f32, f64, i8, u8, i16, u16, i32, u32 });
export const Root = component('Root', { of: entity({ cascade: true }) });
export const Wild = component('Wild');
export const Weather = resource('Weather', { rain: f64(0.5), tallest: entity });
export const Tally = resource('Tally', {
  born: i32,
  grown: i32,
  lost: f64,
  water: f64,
  skies: i32,
});
export const Spare = resource('Spare', { value: i32(7) });
export const Pour = event('Pour', { amount: f32, by: string });
const Seedling = archetype('Seedling', { plant: Plant, wild: Wild });

export const drink = rule('drink', {
  query: { pour: each(Pour), tally: write(Tally) },
  body: ({ pour, tally }) => ({ tally: { water: tally.water + pour.amount } }),
});
export const greet = rule('greet', {
  query: { plant: added(has(Plant)), tally: write(Tally) },
  body: ({ tally }) => ({ tally: { born: tally.born + 1 } }),
});
export const measure = rule('measure', {
  query: { plant: changed(has(Plant)), tally: write(Tally) },
  body: ({ tally }) => ({ tally: { grown: tally.grown + 1 } }),
});
export const mourn = rule('mourn', {
  query: { gone: each(removed(Plant)), tally: write(Tally) },
  body: ({ gone, tally }) => ({ tally: { lost: tally.lost + gone.value.height } }),
});
export const forecast = rule('forecast', {
  query: { weather: changed(has(Weather)), tally: write(Tally) },
  body: ({ tally }) => ({ tally: { skies: tally.skies + 1 } }),
});
export const grow = rule('grow', {
  query: { self: write(Entity), plant: write(Plant), wild: has(Wild), random: read(Random) },
  body: ({ plant, random }) =>
    plant.height > 1 ? { self: null } : { plant: { height: plant.height + random.next() } },
});
export const sow = rule('sow', {
  query: { count: local({ sown: u32 }), seedling: spawns(Seedling), pour: emits(Pour) },
  body: ({ count }) => ({
    count: { sown: count.sown + 1 },
    seedling: {},
    pour: { amount: count.sown, by: 'cloud' },
  }),
});

export const GARDEN = {
  rules: [drink, greet, measure, mourn, forecast, grow, sow],
  components: [Sign, Sizes, Root, Spare],
};

export const ENGINES = [
  { engine: 'the core', options: (): WorldOptions => ({}) },
  { engine: 'the object store', options: (): WorldOptions => ({ store: objectStore() }) },
];

export const emptyGarden = (options?: WorldOptions) => testWorld({ ...GARDEN, ...options });

/** It stops with records, removals and changes that rules have yet to see. */
export async function plantedGarden(options?: WorldOptions): Promise<World> {
  const world = await emptyGarden({ seed: -(2 ** 40) - 3, ...options });
  const sign = world.spawn(Sign({ text: 'é\0\ud800🌱', lit: true }));
  const oak = world.spawn(Plant({ height: 12.5, stage: 'bloom' }));
  const weed = world.spawn(Plant({ height: 0.1 }), Root({ of: oak }));
  world.set(sign, Sign, { near: [oak, weed] });
  world.spawn(Sizes({ f32: NaN, f64: -0, i8: -128, u8: 255, i16: -2, u16: 65535, i32: -3 }));
  world.spawn(Sizes({ f32: Infinity, f64: -Infinity, u32: 2 ** 32 - 1 }));
  world.spawn();
  world.enable(mourn, false);
  for (let tick = 0; tick < 6; tick++) world.tick(0.25);
  world.destroy(weed);
  world.set(Weather, { tallest: oak });
  world.remove(Spare);
  world.emit(Pour, { amount: 2, by: 'gardener' });
  world.run(grow);
  return world;
}

/** The hashes and ids that come next. It wakes the disabled rule on the way. */
export function future(world: World): unknown[] {
  return Array.from({ length: 6 }, (_, tick) => {
    if (tick === 1) world.run(grow);
    if (tick === 2) world.enable(mourn);
    const before = [world.hash(), world.events(Pour)];
    world.tick(0.25);
    return [...before, world.spawn(Plant), world.spawn(Wild), world.get(Tally), world.hash()];
  });
}

/** Whatever follows a random world has its values, through ticks, loads and restores. */

import fc from 'fast-check';
import { createWorld, not } from 'precept-ecr';
import type { Checkpoint, Component, LiveQuery, Resource, World } from 'precept-ecr';
import { objectStore } from 'precept-ecr/object-store';
import { expect, test } from 'vitest';
import { Table } from '../net/table.ts';
import { checkpoint, detour } from './detour.ts';
import { Dice } from './dice.ts';
import { firstDifference } from './difference.ts';
import { Player, type Scenario } from './player.ts';
import { isOvergrown, runs, scenarios, seed } from './scenarios.ts';
import { COMPONENTS, RESOURCES } from './schema.ts';
import { WAYS } from './ways.ts';

const components: Component[] = Object.values(COMPONENTS);
const resources: Resource[] = [RESOURCES.Score, RESOURCES.Focus, RESOURCES.Grid];
const SHARED = [...components, ...resources];
const VIEW = [not(COMPONENTS.Red)];

function valuesIn(world: World, terms: typeof VIEW = []) {
  const columns = (query: LiveQuery, component: Component) => ({
    entities: query.entities(),
    ...query.columns(component),
  });
  return Object.fromEntries([
    ...components.map((it) => [it.name, columns(world.query(it, ...terms), it)] as const),
    ...resources.map((it) => [it.name, world.get(it) ?? null] as const),
  ]);
}

interface Follower {
  readonly name: string;
  readonly world: World;
  readonly terms?: typeof VIEW;
  readonly catchUp: () => unknown;
}

async function replicasOf(sender: World, open: World[]): Promise<Follower[]> {
  const start = async (options = {}) =>
    open[open.push(await createWorld({ components: SHARED, ...options })) - 1];
  const [byBytes, late, byCommands, limited, onObjects] = [
    await start(),
    await start(),
    await start(),
    await start(),
    await start({ store: objectStore() }),
  ];
  const [feed, narrow] = [sender.watch(SHARED), sender.watch(SHARED, { where: VIEW })];
  const [relay, back] = [byBytes.watch(SHARED), onObjects.watch(SHARED)];
  const asJson = (value: unknown) => JSON.parse(JSON.stringify(value)) as never;
  return [
    { name: 'by bytes', world: byBytes, catchUp: () => byBytes.apply(feed.take().encode()) },
    { name: 'by full states', world: late, catchUp: () => late.apply(feed.encodeState()) },
    { name: 'on objects', world: onObjects, catchUp: () => onObjects.apply(relay.take()) },
    {
      name: 'by commands',
      world: byCommands,
      catchUp: () => byCommands.apply(asJson(back.take().commands())),
    },
    {
      name: 'with `where`',
      world: limited,
      terms: VIEW,
      catchUp: () => limited.apply(narrow.take().encode()),
    },
  ];
}

async function play(scenario: Scenario): Promise<number> {
  const dice = new Dice(scenario.seed);
  const player = await Player.start(dice.pick([WAYS[1], WAYS[3]]), { ...scenario, watched: false });
  const { world } = player;
  const open = [world];
  const table = new Table(world, { watch: SHARED, view: () => VIEW });
  const past: Checkpoint[] = [];
  let comparisons = 0;
  try {
    const followers = await replicasOf(world, open);
    const catchUp = () => {
      table.catchUp();
      for (const { name, world: replica, terms, catchUp } of followers) {
        catchUp();
        const difference = firstDifference(valuesIn(replica), valuesIn(world, terms));
        expect(difference, name).toBeUndefined();
        comparisons++;
      }
    };
    for (const [index, calls] of scenario.ticks.entries()) {
      if (index % 3 === 0) {
        const guest = await table.seat({ delay: 0 });
        table.play(2);
        followers.push({ name: 'a client', world: guest.world, terms: VIEW, catchUp() {} });
      }
      player.meddle(calls);
      if (dice.percent(40)) past.push(checkpoint(world));
      if (dice.percent(30)) detour(world, dice, scenario, past);
      if (dice.percent(25) && past.length > 0) {
        world.restore(dice.pick(past));
        if (dice.percent(50)) player.meddle(calls + 1);
      }
      table.play(1);
      if (dice.percent(70)) catchUp();
      if (isOvergrown(player, scenario.population)) break;
    }
    expect([table.refusals, table.guests.flatMap(({ errors }) => errors)]).toEqual([[], []]);
  } finally {
    table.server.close();
    for (const guest of table.guests) guest.client.close();
    for (const each of [...open, ...table.guests.map((guest) => guest.world)]) each.dispose();
  }
  return comparisons;
}

test(
  'replicas and clients agree with the world',
  async () => {
    const populations = [12, 90].map((size) => ({ size, gap: 0 }));
    let comparisons = 0;
    const property = fc.asyncProperty(
      scenarios(populations, 10),
      async (scenario) => void (comparisons += await play(scenario)),
    );
    await fc.assert(property, { seed, numRuns: runs, unbiased: true, includeErrorInReport: true });
    expect(comparisons).toBeGreaterThan(6 * runs);
  },
  runs * 10_000,
);

import {
  component,
  each,
  emits,
  event,
  i32,
  maybe,
  read,
  rule,
  same,
  string,
  Time,
  u32,
} from 'precept-ecr';
import { write, type Component } from 'precept-ecr';
import { addressed, type ServerOptions } from 'precept-ecr/net';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Position, squaredDistance } from '../../../scenes/motion.ts';
// The compiler knows `Math.random` by identity, so it must load before that is replaced.
import '../../../js/compiler/index.ts';
import { seededNumbers } from '../../../scenes/seeded-numbers.ts';
import { Arena, Player, Score, Walk } from '../../../scenes/shooter/data.ts';
import { createOnlineShooter, onlineRules, SHARED } from '../../../scenes/shooter/online.ts';
import { SHARED_COMPONENTS, shooterService, SIGHT } from '../../../scenes/shooter/online.ts';
import { idsOf, part, played } from '../scenes/playing.ts';
import { contents, upTo } from './game.ts';
import type { Connection } from './network.ts';
import { onUpdate, Table } from './table.ts';

const CLIENTS = 50;
/** The trouble comes in so many rounds, each of which ends with a restart. */
const ROUNDS = 4;
const ROUND_TICKS = 2000;
/** The last ticks have delays and slow links, but no new stalls or drops. */
const CALM_TICKS = 1500;
const PRICE = 7;
const LIMITS = { timeoutSeconds: 4, reconnectSeconds: 6, maxQueuedBytes: 24_000, sendRate: 6 };
const SEED = Number(process.env.PRECEPT_SEED ?? 1);

const Buy = event('Buy', { number: u32 }, { input: true });
const Receipt = event('Receipt', { buyer: string, number: u32 });
const OldPurse = component('Purse', { spent: i32 });
const NewPurse = component('Purse', { stamps: u32(3), spent: i32 });

/** The shooter, in which heroes also buy things. */
async function openShop(Purse: typeof OldPurse) {
  const world = await played(createOnlineShooter(300, { seed: SEED }));
  const buy = rule('buy', {
    query: { buy: each(Buy), player: read(Player), purse: write(Purse), receipt: emits(Receipt) },
    combine: same('buy.sender', 'player.name'),
    uses: { PRICE },
    body: ({ buy, purse }, { PRICE }) => ({
      purse: { spent: purse.spent + PRICE },
      receipt: { buyer: buy.sender, number: buy.number },
    }),
  });
  const [lobby, ...rest] = onlineRules;
  const openPurse = rule('open purse', {
    query: { player: read(Player), purse: maybe(write(Purse)) },
    body: ({ purse }) => !purse && { purse: {} },
  });
  world.setRules([lobby, openPurse, buy, ...rest]);
  const watch = [...SHARED, Purse, addressed(Receipt, 'buyer')];
  const options: ServerOptions = {
    ...shooterService(world),
    ...LIMITS,
    watch,
    inputs: [Walk, Buy],
  };
  return [world, options] as const;
}

test(
  '50 clients buy and follow the shooter through stalls, drops, restarts and a deploy',
  { timeout: 900_000 },
  async () => {
    const random = seededNumbers(SEED);
    // The waits between connections, and the senders, which decide in which ticks a client is served.
    vi.spyOn(Math, 'random').mockImplementation(random);
    vi.spyOn(crypto, 'getRandomValues').mockImplementation((bytes) =>
      (bytes as Uint8Array).map(() => random() * 256),
    );
    onTestFinished(() => void vi.restoreAllMocks());
    const table = new Table(...(await openShop(OldPurse)));
    const { network, guests } = table;
    const seen = { catchUps: 0, senders: new Set<unknown>() };
    /** Which guest made each purchase. */
    const buyers: number[] = [];
    /** The receipts of all the servers. */
    const charged: { buyer: string; number: number }[] = [];
    const receipts: ReturnType<typeof table.world.watch>[] = [];

    function roughen({ up, down }: Connection): void {
      const usual = random() * 150;
      up.delay = down.delay = () => usual + random() * 60;
      if (random() < 0.3) up.piece = down.piece = () => 1 + Math.floor(random() * 1000);
      if (random() < 0.3) down.bytesPerMillisecond = 15 + random() * 30;
      let last = Infinity;
      onUpdate(down, ({ step }) => {
        if (step > last + 10) seen.catchUps++;
        last = step;
      });
    }

    function trouble(): void {
      const index = Math.floor(random() * guests.length);
      const { client, connection } = guests[index];
      const luck = random();
      if (luck < 0.01) connection.cut({ byClient: random() < 0.7, byServer: random() < 0.7 });
      else if (luck < 0.03) connection.down.stalledUntil = network.time + random() * 5000;
      else if (luck < 0.04) connection.up.stalledUntil = network.time + random() * 5000;
      else if (luck < 0.5) client.send(Buy, { number: buyers.push(index) - 1 });
      else client.send(Walk, { x: Math.round(random() * 2 - 1), y: Math.round(random() * 2 - 1) });
      seen.senders.add(client.sender);
    }

    function play(ticks: number, afterEach?: () => void): void {
      const feed = table.world.watch([Receipt]);
      feed.take();
      table.play(ticks, afterEach);
      charged.push(...feed.take().of(Receipt));
      feed.close();
    }

    async function seat(Purse: Component): Promise<void> {
      const components = [...SHARED, Purse, Receipt];
      const { timeoutSeconds } = LIMITS;
      const { world } = await table.seat({ components, timeoutSeconds, onConnect: roughen });
      receipts.push(world.watch([Receipt]));
      play(20, trouble);
    }

    // Ten of the clients come after the deploy, with its code. The first is away for too long.
    while (guests.length < CLIENTS - 10) await seat(OldPurse);
    for (let round = 0; round < ROUNDS; round++) {
      guests[0].offline = round === 1;
      guests[0].connection.cut();
      play(ROUND_TICKS, trouble);
      const next = await openShop(round === 0 ? OldPurse : (NewPurse as never));
      // Every other time, nothing that is on its way arrives.
      if (round % 2 === 0) table.restart(...next);
      else table.crash(next[0], table.server.save(), next[1]);
      while (round === 1 && guests.length < CLIENTS) await seat(NewPurse);
    }
    play(CALM_TICKS);
    table.catchUp();

    const losses = guests.flatMap(({ errors, losses }) => [...errors, ...losses]);
    expect([table.refusals, losses]).toEqual([[], []]);
    const { world } = table;
    const heroes = new Map(idsOf(world, Player).map((id) => [part(world, id, Player).name, id]));
    expect([...heroes.keys()].sort()).toEqual(guests.map(({ client }) => client.sender).sort());
    expect(charged.map(({ number }) => number).sort((a, b) => a - b)).toEqual(upTo(buyers.length));

    guests.forEach(({ client, world: replica, gaps }, index) => {
      const hero = heroes.get(client.sender as string) as number;
      const eye = part(world, hero, Position);
      const inSight = (id: number) =>
        world.has(id, Player) || squaredDistance(eye, part(world, id, Position)) <= SIGHT ** 2;
      const view = contents(world, SHARED_COMPONENTS, inSight);
      expect(contents(replica, SHARED_COMPONENTS)).toEqual(view);
      expect(view.length).toBeLessThan(world.query(Position).count);
      for (const shared of [Time, Arena, Score] as (typeof Time)[]) {
        expect(replica.get(shared)).toEqual(world.get(shared));
      }

      const spent = PRICE * charged.filter(({ buyer }) => buyer === client.sender).length;
      expect(world.get(hero, NewPurse)).toEqual({ stamps: 3, spent });
      if (index < CLIENTS - 10) expect(replica.get(hero, OldPurse)).toEqual({ spent });
      else expect(replica.get(hero, NewPurse)).toEqual({ stamps: 3, spent });

      // Only one that has had to join anew may lack receipts, and then just those from before.
      const own = charged.filter(({ number }) => buyers[number] === index);
      const had = receipts[index].take().of(Receipt);
      const kept = ({ buyer }: (typeof own)[number]) => gaps === 0 || buyer === client.sender;
      expect(had.filter(kept)).toEqual(own.filter(kept));
    });

    expect(world.get(Time)?.tick).toBe(CLIENTS * 20 + ROUNDS * ROUND_TICKS + CALM_TICKS);
    expect(world.get(Score)?.kills).toBeGreaterThan(1000);
    expect(buyers.length).toBeGreaterThan(3000);
    expect(guests.filter(({ gaps }) => gaps === 0).length).toBeGreaterThan(CLIENTS / 2);
    expect(guests.flatMap(({ connections }) => connections).length).toBeGreaterThan(5 * CLIENTS);
    expect(seen.catchUps).toBeGreaterThan(20);
    expect(seen.senders.size).toBeGreaterThan(CLIENTS + 1);
  },
);

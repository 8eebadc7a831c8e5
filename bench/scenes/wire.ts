/** Some entities move, and the change is encoded. A replica decodes it, outside the timer. */

import { component, createWorld, f32, has, read, rule, write } from 'precept-ecr';
import { Position, Velocity } from '../../scenes/motion.ts';
import { seededNumbers } from '../../scenes/seeded-numbers.ts';
import type { Contestant, Scene } from '../contest.ts';

const STEP = 0.01;
const coordinate = f32.quantised({ min: -100_000, max: 100_000, step: STEP });
const RoughPosition = component('Position', { x: coordinate, y: coordinate });
const Moving = component('Moving');

type Pair = { x: Float32Array; y: Float32Array };

interface Start {
  readonly pos: Pair;
  /** For each tick: under a unit, and never so small that bitECS would overlook it. */
  readonly vel: Pair;
  /** The indices, from 0. */
  readonly all: number[];
}

interface Sender {
  /** Names the entities that move next. */
  choose(movers: readonly number[]): void;
  moveAndEncode(): Uint8Array;
  decode(bytes: Uint8Array): void;
  /** The replica's x and y. */
  received(): ArrayLike<number>[];
}

type Open = (start: Start) => Sender | Promise<Sender>;

const colyseus: Open = async ({ pos, vel, all }) => {
  const { Decoder, Encoder, schema, t } = await import('@colyseus/schema');
  const Body = schema({ x: t.float32(), y: t.float32() }, 'Body');
  const State = schema({ bodies: t.array(Body) }, 'State');
  Encoder.BUFFER_SIZE = 64 * all.length + 1024;
  const [state, replica] = [new State(), new State()];
  const bodies = all.map((i) => new Body({ x: pos.x[i], y: pos.y[i] }));
  for (const body of bodies) state.bodies.push(body);
  const encoder = new Encoder(state);
  const decoder = new Decoder(replica);
  decoder.decode(encoder.encodeAll());
  encoder.discardChanges();
  let moving: readonly number[] = [];
  return {
    choose: (movers) => (moving = movers),
    moveAndEncode() {
      for (let k = 0; k < moving.length; k++) {
        const i = moving[k];
        const body = bodies[i];
        body.x = Math.fround(body.x + vel.x[i]);
        body.y = Math.fround(body.y + vel.y[i]);
      }
      // Its bytes last only until the next call: unlike the others, it is spared the copy.
      const bytes = encoder.encode();
      encoder.discardChanges();
      return bytes;
    },
    decode: (bytes) => void decoder.decode(bytes),
    received: () => (['x', 'y'] as const).map((axis) => replica.bodies.map((body) => body[axis])),
  };
};

/** @param told whether the game gives it the list of what has moved, so that it compares no more. */
const bitecs =
  (told: boolean): Open =>
  async ({ pos, vel, all }) => {
    const { createSoADeserializer, createSoASerializer } = await import('bitecs/serialization');
    const replica = { x: new Float32Array(all.length), y: new Float32Array(all.length) };
    const serialize = createSoASerializer([pos], { diff: true });
    const deserialize = createSoADeserializer([replica], { diff: true });
    deserialize(serialize(all));
    let moving: readonly number[] = [];
    return {
      choose: (movers) => (moving = movers),
      moveAndEncode() {
        const { x, y } = pos;
        for (let k = 0; k < moving.length; k++) {
          const i = moving[k];
          x[i] += vel.x[i];
          y[i] += vel.y[i];
        }
        return new Uint8Array(serialize(told ? moving : all));
      },
      decode: (bytes) => deserialize(bytes.buffer as ArrayBuffer),
      received: () => [replica.x, replica.y],
    };
  };

const precept =
  (Place: typeof RoughPosition): Open =>
  async ({ pos, vel, all }) => {
    const step = rule('step', {
      query: { moving: has(Moving), pos: write(Place), vel: read(Velocity) },
      body: ({ pos, vel }) => ({ pos: { x: pos.x + vel.x, y: pos.y + vel.y } }),
    });
    const world = await createWorld({ rules: [step] });
    const replica = await createWorld({ components: [Place] });
    const ids = world.spawnMany(all.length, Place(pos), Velocity(vel));
    const feed = world.watch([Place]);
    replica.apply(feed.take().encode());
    let moving: readonly number[] = [];
    return {
      choose(movers) {
        if (movers === moving) return;
        for (const i of moving) world.remove(ids[i], Moving);
        for (const i of (moving = movers)) world.set(ids[i], Moving);
      },
      moveAndEncode() {
        world.tick(1);
        return feed.take().encode();
      },
      decode: (bytes) => void replica.apply(bytes),
      received() {
        const [got, exact] = [replica, world].map((w) =>
          Object.values(w.query(Place).columns(Place)),
        );
        if (Place === Position) return got;
        // The rough values stand for the exact ones if each is the nearest step, as an f32.
        const isNear = (value: number, wanted: number) =>
          Math.abs(value - wanted) <= STEP / 2 + Math.abs(wanted) * 2 ** -23;
        return exact.map((column, axis) =>
          column.map((v, i) => (isNear(got[axis][i], v) ? v : NaN)),
        );
      },
    };
  };

/** @param groups take turns to move, each scattered at random. */
async function contestant(open: Open, entities: number, groups: number): Promise<Contestant> {
  const random = seededNumbers(1);
  const column = (value: () => number) => Float32Array.from({ length: entities }, value);
  const pair = (value: () => number) => ({ x: column(value), y: column(value) });
  const all = Array.from({ length: entities }, (_, i) => i);
  const turns = Array.from({ length: groups }, (): number[] => []);
  for (const i of all) turns[Math.floor(random() * groups)].push(i);
  const sender = await open({
    pos: pair(() => 1 + random() * 1000),
    vel: pair(() => (0.01 + random() * 0.98) * (random() < 0.5 ? -1 : 1)),
    all,
  });

  const total = { ticks: 0, moved: 0, bytes: 0 };
  let unread: Uint8Array | undefined;
  function deliver(): void {
    if (unread === undefined) return;
    total.bytes += unread.length;
    sender.decode(unread);
    unread = undefined;
  }
  return {
    prepare() {
      deliver();
      const movers = turns[total.ticks++ % groups];
      total.moved += movers.length;
      sender.choose(movers);
    },
    tick: () => void (unread = sender.moveAndEncode()),
    result() {
      deliver();
      return sender.received();
    },
    bytes: () => total.bytes / total.moved,
  };
}

function wire(groups: number, workPerRound: number, senders: Record<string, Open>): Scene {
  const entries = Object.entries(senders).map(
    ([name, open]) => [name, (entities: number) => contestant(open, entities, groups)] as const,
  );
  return {
    about: `${100 / groups}% of the entities move, and the change is encoded for the network.`,
    sources: ['bench/scenes/wire.ts'],
    sizes: [100_000],
    workPerRound,
    contestants: Object.fromEntries(entries),
  };
}

const ours = { Precept: precept(Position), 'Precept, quantised': precept(RoughPosition) };

export const wireFew = wire(100, 1_000_000, {
  Colyseus: colyseus,
  bitECS: bitecs(false),
  'bitECS, told what moved': bitecs(true),
  ...ours,
});

export const wireAll = wire(1, 300_000, { Colyseus: colyseus, bitECS: bitecs(false), ...ours });

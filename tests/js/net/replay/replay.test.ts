import { array, bool, component, createWorld, DesyncError, each, entity, event } from 'precept-ecr';
import { f32, f64, list, object, oneOf, rule, spawns, archetype, string, u8 } from 'precept-ecr';
import { createClient, createServer, openReplay, recordReplay } from 'precept-ecr/net';
import type { RecordingOptions } from 'precept-ecr/net';
import { describe, expect, onTestFinished, test } from 'vitest';
import { concatenate } from '../../../../js/net/frames.ts';
import { Network, STEP } from '../network.ts';
import { Fire, gameWorld, Join, Log, Rock, RULES, sail, Ship, Steer } from '../session/game.ts';
import { Table } from '../session/table.ts';

/** Two play for so many frames, with a rollback now and then. The first steers from frame 100. */
async function played(frames: number, options?: RecordingOptions) {
  const table = new Table();
  const [one, two] = [await table.join({ delay: () => 50 }), await table.join()];
  const recording = recordReplay(one.session, options);
  table.play(frames, (frame) => {
    if (frame % 7 === 0) two.session.send(Fire, { number: frame });
    if (frame >= 100 && frame % 9 === 0) one.session.send(Steer, { speed: frame % 50 });
  });
  return { table, one, two, recording };
}

describe("a session's replay", () => {
  test('goes through the confirmed hashes, and ends on the one that the session closed on', async () => {
    const { one, recording } = await played(300);
    one.session.close();
    const world = await gameWorld({ seed: 99, run: 'js' });
    const replay = openReplay(world, recording.bytes());
    expect(replay).toMatchObject({ tick: 0, firstTick: 0, tickRate: 60, complete: true });
    const hashes = new Map([[0, world.hash()]]);
    while (replay.step()) hashes.set(replay.tick, world.hash());
    expect(one.hashes.size).toBeGreaterThan(250);
    for (const [tick, hash] of one.hashes) expect(hashes.get(tick)).toBe(hash);
    expect([replay.tick, world.hash()]).toEqual([one.session.tick, one.world.hash()]);
    expect(replay.step()).toBe(false);
  });

  test.each([1, 60])(
    'seeks both ways, with a keyframe every %i seconds',
    async (keyframeSeconds) => {
      const { one, recording } = await played(400, { keyframeSeconds });
      const world = await gameWorld();
      const replay = openReplay(world, recording.bytes().buffer);
      for (const tick of [350, 20, 240, 241, 239, 120, 300, 60, 61]) {
        replay.seek(tick);
        expect([replay.tick, world.hash()]).toEqual([tick, one.hashes.get(tick)]);
      }
      replay.seek(Infinity);
      expect(world.hash()).toBe(one.session.confirmed.hash);
      replay.seek(-5);
      expect([replay.tick, world.query(Ship).count]).toEqual([0, 0]);
      expect(() => replay.seek(NaN)).toThrow('a tick');
      replay.close();
      expect(() => replay.step()).toThrow('closed');
    },
  );

  test('a seek starts from the last keyframe', async () => {
    const { recording } = await played(400, { keyframeSeconds: 2 });
    const world = await gameWorld();
    const replay = openReplay(world, recording.bytes());
    const { tick } = world;
    let ticks = 0;
    world.tick = (dt) => (ticks++, tick.call(world, dt));
    replay.seek(370);
    expect(ticks).toBe(10);
    expect([replay.seek(200, 50), replay.tick]).toEqual([false, 170]);
    expect([replay.seek(200, 50), replay.tick, ticks]).toEqual([true, 200, 90]);
  });

  test("starts where it was asked for, and a late spectator's where that came in", async () => {
    const { table, two } = await played(200);
    const from = two.session.confirmed.tick;
    const watcher = await table.join({ spectator: true });
    const recordings = [two, watcher].map(({ session }) => recordReplay(session));
    expect(() => openReplay(two.world, recordings[1].bytes())).toThrow('before its first state');
    table.play(90, (frame) => two.session.send(Fire, { number: frame }));
    const world = await gameWorld();
    for (const [index, { session }] of [two, watcher].entries()) {
      const replay = openReplay(world, recordings[index].bytes());
      expect(replay.firstTick - from).toBeGreaterThanOrEqual(index);
      replay.seek(replay.lastTick);
      expect({ tick: replay.tick, hash: world.hash() }).toEqual(session.confirmed);
    }
  });

  test('jumps over the ticks that its peer missed', async () => {
    const table = new Table({ tickRate: 10 }, { reconnectSeconds: 60 });
    const [, away] = [await table.join(), await table.join()];
    const recording = recordReplay(away.session);
    table.play(120);
    away.offline = true;
    away.connection.cut();
    const left = away.session.confirmed.tick;
    table.play(32 * 60);
    away.offline = false;
    table.play(7 * 60);
    const replay = openReplay(await gameWorld(), recording.bytes());
    replay.seek(left + 50);
    expect(replay.tick).toBe(left);
    replay.step();
    expect(replay.tick).toBeGreaterThan(left + 300);
    while (replay.step());
    expect(replay.tick).toBe(away.session.confirmed.tick);
  });

  test('other rules give the first tick that differs, and a seek back mends it', async () => {
    const { recording } = await played(200);
    const [own, other] = [await gameWorld(), await gameWorld({ rules: [...RULES, sail(2)] })];
    const sound = openReplay(own, recording.bytes());
    while (
      own
        .query(Ship)
        .columns(Ship)
        .speed.every((speed) => speed === 0)
    )
      sound.step();

    const replay = openReplay(other, recording.bytes());
    expect(() => replay.seek(Infinity)).toThrow(
      `the replay differs from tick ${String(sound.tick)}`,
    );
    expect(() => replay.step()).toThrow(DesyncError);
    replay.seek(50);
    expect([replay.step(), replay.tick]).toEqual([true, 51]);
  });

  test('a world of another game is refused, and is left as it was', async () => {
    const { one } = await played(30);
    const recording = recordReplay(one.session);
    const world = await gameWorld({ rules: [] });
    world.spawn(Rock);
    const hash = world.hash();
    expect(() => openReplay(world, recording.bytes())).toThrow(
      /refuses the replay's state at tick \d+: .*"(Ship|Bullet)"/,
    );
    expect(() => openReplay(world, world.save())).toThrow('not a replay');
    expect(() => openReplay(world, 'a.replay' as never)).toThrow('the bytes of a replay');
    expect(world.hash()).toBe(hash);
  });

  test('`write` gets the same file, and its failure ends the recording and not the game', async () => {
    const { table, one } = await played(30);
    const pieces: Uint8Array[] = [];
    const kept = recordReplay(one.session);
    const streamed = recordReplay(one.session, { write: (bytes) => pieces.push(bytes) });
    let room = 5;
    const write = () => {
      if (room-- === 0) throw new Error('the disk is full');
    };
    const failing = recordReplay(one.session, { write });
    table.play(30);
    for (const recording of [kept, streamed, streamed]) recording.stop();
    table.play(5);
    expect(concatenate(pieces)).toEqual(kept.bytes());
    expect(() => streamed.bytes()).toThrow('keeps no bytes');
    expect([failing.error?.message, one.session.status]).toEqual(['the disk is full', 'playing']);
    expect(() => failing.stop()).toThrow('the disk is full');
    expect(() => recordReplay(one.world as never)).toThrow('a session or a server');
  });
});

describe("a server's replay", () => {
  function serve(world: Awaited<ReturnType<typeof gameWorld>>, inputs = [Steer, Fire]) {
    const network = new Network();
    const server = createServer(world, { watch: [], inputs, join: Join, now: network.now });
    const play = (frames: number, each?: (frame: number) => void) => {
      for (let frame = 0; frame < frames; frame++) {
        each?.(frame);
        network.deliver((network.time += STEP));
        server.update();
      }
    };
    return { network, server, play };
  }

  test("has the clients' inputs and the host's own changes, each once", async () => {
    const world = await gameWorld();
    const { network, server, play } = serve(world);
    const connect = () => {
      const { serverEnd, clientEnd } = network.connect(10);
      server.accept(serverEnd);
      return clientEnd;
    };
    const client = createClient(await gameWorld(), { connect, now: network.now });
    onTestFinished(() => client.close());
    play(1);
    const recording = recordReplay(server, { keyframeSeconds: 1 });
    const hashes: string[] = [];
    play(200, (frame) => {
      hashes.push(world.hash());
      client.send(Fire, { number: frame });
      if (frame % 50 === 10) world.emit(Join, { sender: 'a bot' });
      if (frame === 60 || frame === 130) world.set(Log, { notes: frame });
    });

    const copy = await gameWorld();
    const replay = openReplay(copy, recording.bytes());
    while (replay.step());
    expect([replay.tick, copy.hash()]).toEqual([200, world.hash()]);
    expect([copy.query(Ship).count, copy.get(Log)?.notes]).toEqual([5, 130]);
    for (const tick of [131, 130, 60, 61, 59, 199]) {
      replay.seek(tick);
      expect(copy.hash()).toBe(hashes[tick]);
    }
    // Only the start, the two changes and the keyframes cost a state.
    expect(recording.bytes().length).toBeLessThan(200 * 50 + 6 * world.save().length);
  });

  test('has a rule that the host switches off and on', async () => {
    const world = await gameWorld();
    const { server, play } = serve(world);
    world.emit(Join, { sender: 'a bot' });
    play(1);
    const recording = recordReplay(server);
    play(30, (frame) => {
      if (frame === 10 || frame === 20) world.enable(RULES[0], frame === 20);
    });

    const copy = await gameWorld();
    const replay = openReplay(copy, recording.bytes());
    while (replay.step());
    expect([replay.tick, copy.hash()]).toEqual([30, world.hash()]);
  });

  test('keeps every kind of value', async () => {
    const fields = {
      text: string,
      odd: f64,
      at: f32.quantised({ min: 0, max: 1, step: 0.1 }),
      flags: array(bool, 2),
      mood: oneOf('calm', 'wild'),
      moods: list(oneOf('calm', 'wild')),
      who: entity,
      all: list(entity),
      bytes: list(u8),
    };
    const [Sample, Kept] = [event('Sample', fields), component('Kept', fields)];
    const Parcel = event('Parcel', { thing: object() });
    const keep = rule('keep', {
      query: { sample: each(Sample), kept: spawns(archetype('Keeper', { kept: Kept })) },
      run: 'js',
      body: ({ sample }) => ({ kept: { kept: sample } }),
    });
    using world = await createWorld({ rules: [keep], components: [Parcel] });
    const { server, play } = serve(world, []);
    const id = world.spawn();
    const recording = recordReplay(server);
    play(3);
    for (const odd of [NaN, -0, Infinity]) {
      world.emit(Sample, { text: 'é😀\ud800', odd, at: 7, flags: [false, true], mood: 'wild' });
      world.emit(Sample, { moods: ['wild', 'calm'], who: id, all: [id, id], bytes: [255, 0] });
      play(1);
    }
    world.emit(Parcel, { thing: [1] });
    play(2);

    using copy = await createWorld({ rules: [keep], components: [Parcel] });
    const replay = openReplay(copy, recording.bytes());
    while (replay.step());
    expect([copy.query(Kept).count, copy.hash()]).toEqual([6, world.hash()]);
  });
});

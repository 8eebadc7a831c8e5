import { component, object, u32 } from 'precept-ecr';
import { openReplay, recordReplay } from 'precept-ecr/net';
import { expect, test } from 'vitest';
import { STORES } from '../../world/stores.ts';
import { Bullet, Fire, Fired, gameWorld, Log, Ship } from './game.ts';
import { expectInStep, Table } from './table.ts';

const Look = component('Look', { mesh: object<object>(), frames: u32 }, { presentation: true });

test('one peer draws, through rollbacks and a late join, and no hash or mesh suffers', async () => {
  const table = new Table();
  const [drawer, other] = [await table.join({ delay: () => 60 }), await table.join()];
  const { world, session } = drawer;
  const recording = recordReplay(session, { keyframeSeconds: 1 });
  const scene = new Set<object>();
  for (const shown of [Ship, Bullet]) {
    world.query(shown).subscribe({
      enter(id) {
        const mesh = new (class Mesh {})();
        scene.add(mesh);
        world.set(id, Look, { mesh });
        return () => scene.delete(mesh);
      },
    });
  }
  const play = (frames: number) =>
    table.play(frames, (frame) => {
      [session, other.session][frame % 2].send(Fire);
      const meshes = world.query(Look).columns(Look).mesh;
      expect(new Set(meshes)).toEqual(scene);
      expect(meshes.length).toBe(world.query(Ship).count + world.query(Bullet).count);
      for (const id of world.query(Ship)) {
        world.set(id, Look, { frames: (world.get(id, Look)?.frames ?? 0) + 1 });
      }
    });
  play(60);
  const [ship] = world.query(Ship);
  const before = world.get(ship, Look);

  // So that the drawer is the one to send the state.
  other.connection.up.stalledUntil = table.network.time + 1000;
  play(30);
  const watcher = await table.join({ spectator: true });
  const sent = session.stats.bytesSent;
  play(150);

  expectInStep(drawer, other, watcher);
  expect(session.stats.rollbacks).toBeGreaterThan(50);
  expect(session.stats.bytesSent - sent).toBeGreaterThan(world.save().length);
  expect(world.get(ship, Look)?.mesh).toBe(before?.mesh);
  expect(world.get(ship, Look)?.frames).toBe(Number(before?.frames) + 180);
  const theatre = await gameWorld();
  openReplay(theatre, recording.bytes()).seek(Infinity);
  expect(theatre.hash()).toBe(session.confirmed.hash);
});

test.each(STORES)(
  'on %s, saving a confirmed tick leaves no trace in the present',
  async (_, options) => {
    const table = new Table({ players: 1 });
    const { world, session } = await table.join({
      world: await gameWorld(options()),
      delay: () => 60,
    });
    const feed = world.watch([Fired]);
    let [entered, heard] = [0, 0];
    world.query(Bullet).subscribe({ enter: () => void entered++ });
    table.play(60);
    const rollbacks = session.stats.rollbacks;
    recordReplay(session, { keyframeSeconds: 1 });
    await table.join({ world: await gameWorld(options()), spectator: true });
    const drawn = new Set<number>();
    table.play(130, (frame) => {
      if (frame < 100) session.send(Fire);
      heard += feed.take().of(Fired).length;
      for (const id of world.query(Bullet)) {
        expect(world.has(id, Look)).toBe(drawn.has(id));
        world.set(id, Look, { mesh: {} });
        drawn.add(id);
      }
    });
    expect([session.stats.rollbacks, entered, heard]).toEqual([rollbacks, 100, 100]);
    expectInStep(...table.peers);
  },
);

test("a desync's report shows subscribers nothing of the other state", async () => {
  const table = new Table({ maxRollback: 0 });
  const [, { world, errors }] = [await table.join(), await table.join()];
  let entered = 0;
  world.query(Ship).subscribe({ enter: (id) => void world.set(id, Look, { frames: ++entered }) });
  table.play(60);
  world.set(Log, { notes: 9 });
  table.play(60);
  expect(errors).toMatchObject([{ code: 'desync' }]);
  expect([entered, [...world.query(Look).columns(Look).frames]]).toEqual([2, [1, 2]]);
});

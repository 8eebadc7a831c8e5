import { component, object, u32 } from 'precept-ecr';
import { openReplay, recordReplay } from 'precept-ecr/net';
import { expect, test } from 'vitest';
import { Bullet, Fire, gameWorld, Ship } from './game.ts';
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

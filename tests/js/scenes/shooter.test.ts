import { createWorld, type Overrides } from 'precept-ecr';
import { describe, expect, test } from 'vitest';
import { Position, Velocity } from '../../../scenes/motion.ts';
import { Arena, Blast, Burning, Enemy, Health, Hero } from '../../../scenes/shooter/data.ts';
import { Homing, Loot, Monster, Player, Score, Slowed } from '../../../scenes/shooter/data.ts';
import { Tower, TUNING, Walk } from '../../../scenes/shooter/data.ts';
import { createShooter, playOneTick, shooterRules } from '../../../scenes/shooter/index.ts';
import { idsOf, part, play, played } from './playing.ts';

/** An empty arena, and ways to put unarmed players, enemies and towers along its lower edge. */
async function arena() {
  const world = await played(createWorld({ rules: shooterRules }));
  world.set(Arena, { size: 1000 });
  return {
    world,
    player: (name: string, x: number) =>
      world.spawn(Hero({ player: { name }, pos: { x }, weapon: null })),
    enemy: (x: number, enemy: Overrides<typeof Monster>['enemy'] = {}) =>
      world.spawn(Monster({ pos: { x }, enemy, health: { value: 100 } })),
    tower: (x: number, range: number) =>
      world.spawn(Tower({ pos: { x }, weapon: { range, reload: 10 }, payload: { damage: 30 } })),
  };
}

describe('players', () => {
  test('walk where their own input says, as far as the fence', async () => {
    const { world, player } = await arena();
    const [ann, bob] = [player('ann', 10), player('bob', 10)];
    world.emit(Walk, { sender: 'ann', x: -3, y: 4 });
    play(world, 60);
    expect(part(world, ann, Position).x).toBe(0);
    expect(part(world, ann, Position).y).toBeCloseTo(TUNING.PLAYER_SPEED * 0.8);
    expect(part(world, bob, Position)).toEqual({ x: 10, y: 0 });
  });

  test('are chased by the enemies that are nearest to them', async () => {
    const { world, player, enemy } = await arena();
    player('ann', 0);
    player('bob', 100);
    const chasers = [enemy(40, { speed: 5 }), enemy(60, { speed: 5 })];
    play(world, 1);
    expect(chasers.map((id) => part(world, id, Velocity).x)).toEqual([-5, 5]);
  });

  test('are bitten once by each enemy, and start again when they die', async () => {
    const { world, player, enemy } = await arena();
    const ann = player('ann', 10);
    const biters = [enemy(9), enemy(11)];
    play(world, 1);
    expect(part(world, ann, Health).value).toBe(TUNING.PLAYER_HEALTH - 2 * TUNING.BITE_DAMAGE);
    expect(biters.filter((id) => world.alive(id))).toEqual([]);

    world.set(ann, Health, { value: 1 });
    enemy(10);
    play(world, 1);
    expect(part(world, ann, Player).deaths).toBe(1);
    expect(part(world, ann, Position)).toEqual({ x: 500, y: 500 });
  });
});

describe('weapons', () => {
  test('fire once at the nearest enemy within their own range', async () => {
    const { world, enemy, tower } = await arena();
    tower(100, 10);
    tower(100, 40);
    const [, nearest] = [enemy(130), enemy(80)];
    play(world, 5);
    expect(idsOf(world, Homing).map((id) => part(world, id, Homing).target)).toEqual([nearest]);
  });

  test('hit a target that has moved, and those around it', async () => {
    const { world, enemy, tower } = await arena();
    tower(100, 25);
    const enemies = [enemy(120), enemy(65), enemy(61)];
    play(world, 5);
    world.set(enemies[0], Position, { x: 70 });
    play(world, 45);
    expect(enemies.map((id) => part(world, id, Health).value)).toEqual([70, 70, 100]);
    expect(idsOf(world, Homing)).toEqual([]);
  });

  test('waste a bullet whose target has gone', async () => {
    const { world, enemy, tower } = await arena();
    tower(100, 25);
    const target = enemy(120);
    play(world, 5);
    const [bullet] = idsOf(world, Homing);
    world.destroy(target);
    play(world, 30);
    expect(part(world, bullet, Homing).target).toBeNull();
    expect(part(world, bullet, Position).x).toBeGreaterThan(130);
    play(world, 30);
    expect(world.alive(bullet)).toBe(false);
  });

  test('slow and burn for a time', async () => {
    const { world, player, enemy } = await arena();
    player('ann', 0);
    const victim = enemy(500, { speed: 10 });
    for (const effect of ['slow', 'burn'] as const) world.emit(Blast, { x: 500, effect });
    play(world, 60);
    expect(part(world, victim, Velocity).x).toBe(-10 * TUNING.SLOWED_PACE);
    expect(part(world, victim, Health).value).toBeCloseTo(100 - TUNING.BURN_DAMAGE);
    play(world, 65);
    expect([world.has(victim, Slowed), world.has(victim, Burning)]).toEqual([false, false]);
    expect(part(world, victim, Velocity).x).toBe(-10);
  });
});

test('a kill scores, and drops a shard that one player can collect', async () => {
  const { world, player, enemy } = await arena();
  enemy(500, { worth: 7 });
  world.emit(Blast, { x: 500, damage: 100 });
  play(world, 1);
  expect(world.get(Score)).toEqual({ kills: 1 });
  const [shard] = idsOf(world, Loot);
  expect(part(world, shard, Position)).toEqual({ x: 500, y: 0 });

  const players = [player('ann', 495), player('bob', 505)];
  play(world, 1);
  expect(players.map((id) => part(world, id, Player).points)).toEqual([7, 0]);
  expect(world.alive(shard)).toBe(false);
});

test.each([
  [100, 10_000],
  [2000, 1500],
])('a game of %i enemies stays steady for %i ticks', async (enemies, ticks) => {
  const world = await played(createShooter(enemies));
  const horde = world.query(Enemy, Position);
  const size = world.get(Arena)?.size ?? NaN;
  for (let tick = 0; tick < ticks; tick++) {
    playOneTick(world, tick);
    if (tick % 100 !== 0) continue;
    expect(horde.count).toBe(enemies);
    expect(world.query().count).toBeLessThan(enemies * 1.6);
  }
  // An enemy lasts well under half a minute, and the horde does not pile up round the player.
  expect(world.get(Score)?.kills).toBeGreaterThan((enemies * ticks) / 1800);
  const { x, y } = horde.columns(Position);
  const isCentral = (at: number) => Math.abs(at - size / 2) < size / 8;
  expect(x.filter((at, i) => isCentral(at) && isCentral(y[i])).length).toBeLessThan(enemies / 3);
});

/**
 * The shooter on typed arrays, with one grid a tick for aiming, blasts and bites. It fuses rules
 * into few loops and replaces enemies in place, so its state is the scene's in another order.
 */

import { DT } from '../../scenes/scene.ts';
import { BREEDS, HERO_ARMS, TUNING } from '../../scenes/shooter/data.ts';
import { entryPoint } from '../../scenes/shooter/enemies.ts';
import { patrol } from '../../scenes/shooter/index.ts';
import { startingLayout } from '../../scenes/shooter/layout.ts';
import type { Contestant } from '../contest.ts';
import { inRuns, inRunsBackwards } from '../runs.ts';
import { createGrid } from './grid.ts';

const CELL = 16;
/** Room for all that a gun can have in flight, and for the shards of one place in the horde. */
const BULLETS_PER_GUN = 8;
const SHARDS_PER_ENEMY = 4;

export function shooterByHand(count: number): Contestant {
  const { BULLET_SPEED, BULLET_SECONDS, BLAST_RADIUS, EFFECT_SECONDS, BURN_DAMAGE } = TUNING;
  const { PLAYER_SPEED, PLAYER_HEALTH, BITE_RADIUS, BITE_DAMAGE, SAFE_RADIUS } = TUNING;
  const { SLOWED_PACE, SHARD_SECONDS, PICKUP_RADIUS } = TUNING;
  const dt = DT;
  const { size, next, monsters, towers } = startingLayout(count);
  const floats = (length: number, columns: number) =>
    Array.from({ length: columns }, () => new Float32Array(length));

  const { x: xs, y: ys } = monsters.pos;
  const { speed: speeds, worth: worths } = monsters.enemy;
  const healths = monsters.health.value;
  // An effect is over when its seconds are 0.
  const [vxs, vys, slowed, burning] = floats(count, 4);
  const generations = new Int32Array(count);
  const grid = createGrid(xs, ys, size, CELL);
  const { across, starts, order } = grid;
  const nearby = new Int32Array(count + 1);

  // Gun 0 is the player's, and holds the player's position.
  const guns = [{ pos: { x: size / 2, y: size / 2 }, ...HERO_ARMS }, ...towers];
  const gunX = Float32Array.from(guns, ({ pos }) => pos.x);
  const gunY = Float32Array.from(guns, ({ pos }) => pos.y);
  const ranges = Float32Array.from(guns, ({ weapon }) => weapon.range);
  const reloads = Float32Array.from(guns, ({ weapon }) => weapon.reload);
  const cooldowns = Float32Array.from(guns, ({ weapon }) => weapon.cooldown);
  const damages = Float32Array.from(guns, ({ payload }) => payload.damage);
  const effects = guns.map(
    ({ payload }) => ({ none: null, slow: slowed, burn: burning })[payload.effect],
  );

  const mostBullets = guns.length * BULLETS_PER_GUN;
  const [bulletX, bulletY, bulletVx, bulletVy, bulletLife] = floats(mostBullets, 5);
  const [shooters, targets, targetGenerations] = [0, 1, 2].map(() => new Int32Array(mostBullets));
  const [shardX, shardY, shardLife, shardWorth] = floats(count * SHARDS_PER_ENEMY, 4);

  const game = { tick: 0, next, kills: 0, bullets: 0, shards: 0 };
  const player = { vx: 0, vy: 0, health: PLAYER_HEALTH as number, points: 0, deaths: 0 };

  const paces = Float64Array.of(1, SLOWED_PACE);
  const chase = (first: number, last: number) => {
    const goalX = gunX[0];
    const goalY = gunY[0];
    for (let i = first; i < last; i++) {
      const dx = goalX - xs[i];
      const dy = goalY - ys[i];
      const distance = Math.sqrt(dx * dx + dy * dy);
      const speed = speeds[i] * paces[+(slowed[i] > 0)];
      const scale = distance > 0 ? speed / distance : 0;
      vxs[i] = dx * scale;
      vys[i] = dy * scale;
      xs[i] += vxs[i] * dt;
      ys[i] += vys[i] * dt;
    }
  };

  const walk = () => {
    const heading = patrol(game.tick++);
    if (heading !== undefined) {
      const scale = PLAYER_SPEED / Math.sqrt(heading.x * heading.x + heading.y * heading.y);
      player.vx = Math.fround(heading.x * scale);
      player.vy = Math.fround(heading.y * scale);
    }
    gunX[0] = Math.min(Math.max(gunX[0] + player.vx * dt, 0), size);
    gunY[0] = Math.min(Math.max(gunY[0] + player.vy * dt, 0), size);
  };

  const cellOf = (at: number) => Math.min(Math.max((at / CELL) | 0, 0), across - 1);

  /** Puts the enemies within `radius` in `nearby`, and counts them. */
  const search = (x: number, y: number, radius: number) => {
    const left = cellOf(x - radius);
    const right = cellOf(x + radius) + 1;
    let found = 0;
    for (let row = cellOf(y - radius), top = cellOf(y + radius); row <= top; row++) {
      const end = starts[row * across + right];
      for (let place = starts[row * across + left]; place < end; place++) {
        const i = order[place];
        const dx = xs[i] - x;
        const dy = ys[i] - y;
        nearby[found] = i;
        found += +(dx * dx + dy * dy <= radius * radius);
      }
    }
    return found;
  };

  /** The enemy nearest to a gun and in its range, or -1. It looks close by first. */
  const aim = (gun: number) => {
    const x = gunX[gun];
    const y = gunY[gun];
    let found = 0;
    for (let reach = CELL / 2; found === 0 && reach < 2 * ranges[gun]; reach *= 2) {
      found = search(x, y, Math.min(reach, ranges[gun]));
    }
    let target = -1;
    let least = Infinity;
    for (let n = 0; n < found; n++) {
      const dx = xs[nearby[n]] - x;
      const dy = ys[nearby[n]] - y;
      if (dx * dx + dy * dy >= least) continue;
      least = dx * dx + dy * dy;
      target = nearby[n];
    }
    return target;
  };

  const fire = (first: number, last: number) => {
    for (let gun = first; gun < last; gun++) {
      cooldowns[gun] = cooldowns[gun] > dt ? cooldowns[gun] - dt : 0;
      if (cooldowns[gun] > 0) continue;
      const target = aim(gun);
      if (target < 0) continue;
      cooldowns[gun] = reloads[gun];
      const b = game.bullets++;
      bulletX[b] = gunX[gun];
      bulletY[b] = gunY[gun];
      bulletVx[b] = bulletVy[b] = 0;
      bulletLife[b] = BULLET_SECONDS;
      shooters[b] = gun;
      targets[b] = target;
      targetGenerations[b] = generations[target];
    }
  };

  const explode = (target: number, gun: number) => {
    const effect = effects[gun];
    for (let n = search(xs[target], ys[target], BLAST_RADIUS) - 1; n >= 0; n--) {
      healths[nearby[n]] -= damages[gun];
      if (effect !== null) effect[nearby[n]] = EFFECT_SECONDS;
    }
  };

  /** Moves, steers and ages a bullet, and tells whether it is still there. */
  const flies = (b: number) => {
    bulletX[b] += bulletVx[b] * dt;
    bulletY[b] += bulletVy[b] * dt;
    const target = targets[b];
    if (generations[target] === targetGenerations[b]) {
      const dx = xs[target] - bulletX[b];
      const dy = ys[target] - bulletY[b];
      const step = BULLET_SPEED * dt;
      if (dx * dx + dy * dy <= step * step) {
        explode(target, shooters[b]);
        return false;
      }
      const scale = BULLET_SPEED / Math.sqrt(dx * dx + dy * dy);
      bulletVx[b] = dx * scale;
      bulletVy[b] = dy * scale;
    }
    return (bulletLife[b] -= dt) > 0;
  };

  // Bullets and shards are walked from the end, where the filler of each gap comes from.
  const flyBullets = (first: number, last: number) => {
    for (let b = last - 1; b >= first; b--) {
      if (flies(b)) continue;
      const end = --game.bullets;
      bulletX[b] = bulletX[end];
      bulletY[b] = bulletY[end];
      bulletVx[b] = bulletVx[end];
      bulletVy[b] = bulletVy[end];
      bulletLife[b] = bulletLife[end];
      shooters[b] = shooters[end];
      targets[b] = targets[end];
      targetGenerations[b] = targetGenerations[end];
    }
  };

  const replace = (i: number) => {
    const { speed, worth, health } = BREEDS[game.next % BREEDS.length];
    const { x, y } = entryPoint(game.next++, size);
    const dx = x - gunX[0];
    const dy = y - gunY[0];
    xs[i] = dx * dx + dy * dy < SAFE_RADIUS * SAFE_RADIUS ? (x + size / 2) % size : x;
    ys[i] = y;
    vxs[i] = vys[i] = slowed[i] = burning[i] = 0;
    speeds[i] = speed;
    worths[i] = worth;
    healths[i] = health;
    generations[i]++;
  };

  const bite = () => {
    for (let n = search(gunX[0], gunY[0], BITE_RADIUS) - 1; n >= 0; n--) {
      player.health -= BITE_DAMAGE;
      replace(nearby[n]);
    }
  };

  // Which enemies have an effect cannot be predicted, so these are counted down without branches.
  const suffer = (first: number, last: number) => {
    for (let i = first; i < last; i++) {
      const burn = burning[i];
      const slow = slowed[i];
      burning[i] = (burn - dt) * +(burn > dt);
      slowed[i] = (slow - dt) * +(slow > dt);
      if ((healths[i] -= BURN_DAMAGE * dt * +(burn > 0)) > 0) continue;
      const s = game.shards++;
      shardX[s] = xs[i];
      shardY[s] = ys[i];
      shardWorth[s] = worths[i];
      shardLife[s] = SHARD_SECONDS;
      game.kills++;
      replace(i);
    }
  };

  const collect = (first: number, last: number) => {
    const x = gunX[0];
    const y = gunY[0];
    for (let s = last - 1; s >= first; s--) {
      const dx = shardX[s] - x;
      const dy = shardY[s] - y;
      if (dx * dx + dy * dy <= PICKUP_RADIUS * PICKUP_RADIUS) player.points += shardWorth[s];
      else if ((shardLife[s] -= dt) > 0) continue;
      const end = --game.shards;
      shardX[s] = shardX[end];
      shardY[s] = shardY[end];
      shardWorth[s] = shardWorth[end];
      shardLife[s] = shardLife[end];
    }
  };

  return {
    tick() {
      inRuns(count, chase);
      walk();
      grid.build();
      inRuns(guns.length, fire);
      inRunsBackwards(game.bullets, flyBullets);
      bite();
      inRuns(count, suffer);
      inRunsBackwards(game.shards, collect);
      if (player.health > 0) return;
      player.deaths++;
      player.health = PLAYER_HEALTH;
      gunX[0] = gunY[0] = size / 2;
    },
    result: () => [
      ...[xs, ys, healths].map((column) => column.toSorted()),
      ...[slowed, burning].map((column) => column.filter((seconds) => seconds > 0).sort()),
      bulletX.slice(0, game.bullets).sort(),
      shardX.slice(0, game.shards).sort(),
      [game.kills, player.points, player.deaths, player.health],
    ],
  };
}

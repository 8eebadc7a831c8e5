/**
 * The shooter on typed arrays, with one grid a tick for aiming, blasts and bites. It fuses rules
 * into few loops and replaces enemies in place, so its state is the scene's in another order.
 */

import { DT } from '../../scenes/scene.ts';
import { BREEDS, HERO_ARMS, TUNING } from '../../scenes/shooter/data.ts';
import { entryPoint } from '../../scenes/shooter/enemies.ts';
import { startingLayout } from '../../scenes/shooter/layout.ts';
import type { Contestant } from '../contest.ts';
import { inRuns, inRunsBackwards } from '../runs.ts';
import { createGrid } from './grid.ts';
import { headingOf, postOf } from './shooter-players.ts';

const CELL = 16;
/** Room for all that a gun can have in flight, and for the shards of one place in the horde. */
const BULLETS_PER_GUN = 8;
const SHARDS_PER_ENEMY = 4;

export function shooterByHand(count: number, players: number): Contestant {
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
  const [nearby, spent] = [0, 1].map(() => new Int32Array(count + 1));

  // The first guns are the players', and hold their positions.
  const heroes = Array.from({ length: players }, (_, p) => ({
    pos: postOf(p, size),
    ...HERO_ARMS,
  }));
  const guns = [...heroes, ...towers];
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
  const [playerVx, playerVy, playerHealth] = floats(players, 3);
  const [points, deaths] = [0, 1].map(() => new Uint32Array(players));
  playerHealth.fill(PLAYER_HEALTH);

  const paces = Float64Array.of(1, SLOWED_PACE);
  const chase = (first: number, last: number) => {
    const goalX = gunX[0];
    const goalY = gunY[0];
    for (let i = first; i < last; i++) {
      const x = xs[i];
      const y = ys[i];
      let dx = goalX - x;
      let dy = goalY - y;
      let least = dx * dx + dy * dy;
      for (let p = 1; p < players; p++) {
        const toX = gunX[p] - x;
        const toY = gunY[p] - y;
        const squared = toX * toX + toY * toY;
        if (squared >= least) continue;
        least = squared;
        dx = toX;
        dy = toY;
      }
      const distance = Math.sqrt(least);
      const speed = speeds[i] * paces[+(slowed[i] > 0)];
      const scale = distance > 0 ? speed / distance : 0;
      vxs[i] = dx * scale;
      vys[i] = dy * scale;
      xs[i] = x + vxs[i] * dt;
      ys[i] = y + vys[i] * dt;
    }
  };

  const walk = (p: number) => {
    const heading = headingOf(p, game.tick);
    if (heading !== undefined) {
      const scale = PLAYER_SPEED / Math.sqrt(heading.x * heading.x + heading.y * heading.y);
      playerVx[p] = heading.x * scale;
      playerVy[p] = heading.y * scale;
    }
    gunX[p] = Math.min(Math.max(gunX[p] + playerVx[p] * dt, 0), size);
    gunY[p] = Math.min(Math.max(gunY[p] + playerVy[p] * dt, 0), size);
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

  /** The first player within `radius` of a point, or -1. */
  const playerNear = (x: number, y: number, radius: number) => {
    for (let p = 0; p < players; p++) {
      const dx = x - gunX[p];
      const dy = y - gunY[p];
      if (dx * dx + dy * dy <= radius * radius) return p;
    }
    return -1;
  };

  const isWatched = (x: number, y: number) => {
    for (let p = 0; p < players; p++) {
      const dx = x - gunX[p];
      const dy = y - gunY[p];
      if (dx * dx + dy * dy < SAFE_RADIUS * SAFE_RADIUS) return true;
    }
    return false;
  };

  const replace = (i: number) => {
    const { speed, worth, health } = BREEDS[game.next % BREEDS.length];
    const { x, y } = entryPoint(game.next++, size);
    xs[i] = isWatched(x, y) ? (x + size / 2) % size : x;
    ys[i] = y;
    vxs[i] = vys[i] = slowed[i] = burning[i] = 0;
    speeds[i] = speed;
    worths[i] = worth;
    healths[i] = health;
    generations[i]++;
  };

  // An enemy that has bitten is near nothing, and is replaced once every player has been bitten.
  const bite = () => {
    let bites = 0;
    for (let p = 0; p < players; p++) {
      for (let n = search(gunX[p], gunY[p], BITE_RADIUS) - 1; n >= 0; n--) {
        playerHealth[p] -= BITE_DAMAGE;
        xs[nearby[n]] = NaN;
        spent[bites++] = nearby[n];
      }
    }
    while (bites > 0) replace(spent[--bites]);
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
    for (let s = last - 1; s >= first; s--) {
      const p = playerNear(shardX[s], shardY[s], PICKUP_RADIUS);
      if (p >= 0) points[p] += shardWorth[s];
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
      for (let p = 0; p < players; p++) walk(p);
      game.tick++;
      grid.build();
      inRuns(guns.length, fire);
      inRunsBackwards(game.bullets, flyBullets);
      bite();
      inRuns(count, suffer);
      inRunsBackwards(game.shards, collect);
      for (let p = 0; p < players; p++) {
        if (playerHealth[p] > 0) continue;
        deaths[p]++;
        playerHealth[p] = PLAYER_HEALTH;
        gunX[p] = gunY[p] = size / 2;
      }
    },
    result: () => [
      ...[xs, ys, healths].map((column) => column.toSorted()),
      ...[slowed, burning].map((column) => column.filter((seconds) => seconds > 0).sort()),
      bulletX.slice(0, game.bullets).sort(),
      shardX.slice(0, game.shards).sort(),
      [game.kills, ...points, ...deaths, ...playerHealth],
    ],
  };
}

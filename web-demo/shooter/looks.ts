/** What each kind of entity looks like. */

import { not, type Columns, type Component, type Fields } from 'precept-ecr';
import { Velocity } from '../../scenes/motion.ts';
import { Burning, Enemy, Homing, Loot, Payload, Player } from '../../scenes/shooter/data.ts';
import { Slowed, Weapon } from '../../scenes/shooter/data.ts';
import { COLOURS, type Art } from './art.ts';
import type { Effects } from './effects.ts';
import type { Detail, Look, Sprite } from './layer.ts';
import { BALANCE, Drone, Wave } from './rules.ts';

/** In the order of `EFFECTS`. */
export const EFFECT_COLOURS = [COLOURS.friend, COLOURS.slow, COLOURS.burn];

function detail<F extends Fields>(
  watch: Component<F>,
  show: (sprite: Sprite, columns: Columns<F>, row: number) => void,
): Detail {
  return {
    watch,
    show(batch, sprites) {
      const { added, changed } = batch.of(watch);
      for (const { entities, fields } of [added, changed]) {
        entities.forEach((id, row) => show(sprites.get(id) as Sprite, fields, row));
      }
    },
  };
}

const facing = detail(Velocity, (sprite, { x, y }, row) => {
  if (x[row] !== 0 || y[row] !== 0) sprite.rotation = Math.atan2(y[row], x[row]);
});

const armed = detail(Payload, (sprite, { effect }, row) => {
  sprite.tint = EFFECT_COLOURS[effect[row]];
});

const spreading = detail(Wave, (sprite, { radius }, row) => {
  sprite.scaleX = sprite.scaleY = radius[row];
  sprite.alpha = 1 - (radius[row] / BALANCE.NOVA_RADIUS) ** 4;
});

/** From the bottom up. */
export function looks(art: Art, effects: Effects): Look[] {
  const grunt = { texture: art.grunt, radius: 1.6, tint: COLOURS.grunt };
  const runner = { texture: art.runner, radius: 1.7, tint: COLOURS.runner };
  const brute = { texture: art.brute, radius: 2.1, tint: COLOURS.brute };

  /** Enemies in their breed's colour, or all in that of an effect. */
  const horde = (select: Look['select'], tint?: number): Look => ({
    ...grunt,
    select: [Enemy, ...select],
    details: [
      facing,
      detail(Enemy, (sprite, { worth }, row) => {
        const breed = worth[row] === 1 ? grunt : worth[row] === 2 ? runner : brute;
        sprite.texture = breed.texture;
        sprite.scaleX = sprite.scaleY = breed.radius;
        sprite.tint = tint ?? breed.tint;
      }),
    ],
    destroyed: (sprite) => effects.burst(sprite, sprite.tint, 4),
  });

  const friend = COLOURS.friend;
  return [
    {
      select: [Weapon, not(Player), not(Drone)],
      texture: art.tower,
      radius: 2.6,
      tint: COLOURS.tower,
    },
    { select: [Loot], texture: art.shard, radius: 0.8, tint: COLOURS.shard },
    horde([not(Slowed), not(Burning)]),
    horde([Slowed, not(Burning)], COLOURS.slow),
    horde([Burning], COLOURS.burn),
    { select: [Homing], texture: art.streak, radius: 2.4, tint: friend, details: [facing, armed] },
    { select: [Wave], texture: art.wave, radius: 0, tint: friend, details: [spreading] },
    { select: [Drone], texture: art.drone, radius: 1.1, tint: friend },
    { select: [Player], texture: art.glow, radius: 16, tint: COLOURS.tower },
    { select: [Player], texture: art.hero, radius: 3.2, tint: COLOURS.hero, details: [facing] },
  ];
}

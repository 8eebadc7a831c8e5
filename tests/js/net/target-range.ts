/** Targets that cross at 300 units a second, and shots that are judged as their player saw them. */

import { all, each, emits, event, f32, f64, read, rule } from 'precept-ecr';
import { history, rewind, type Client, type Sample } from 'precept-ecr/net';
import { move, Position, Velocity } from '../../../scenes/motion.ts';

export const Shoot = event('Shoot', { x: f32, seen: f64 }, { input: true });
/** How far a shot was from the target as it was seen, and as it is. */
export const Judged = event('Judged', { then: f32, now: f32 });

export function targetRange(ticks?: number) {
  const [Past, remember] = history(Position, { ticks });
  const judge = rule('judge', {
    query: {
      shot: each(Shoot),
      targets: all({ pos: read(Position), past: read(Past) }),
      judged: emits(Judged),
    },
    uses: { rewind },
    body: ({ shot, targets }, { rewind }) => ({
      judged: targets.map(({ pos, past }) => {
        const then = rewind(past, shot.seen, 'x');
        return then && { then: then.x - shot.x, now: pos.x - shot.x };
      }),
    }),
  });
  return {
    rules: [move, judge, remember],
    target: [Position, Velocity({ x: 300 }), Past],
    service: { watch: [Position, Judged], inputs: [Shoot] },
  };
}

export const shootAt = (client: Client, { fields, tick }: Sample<{ x: typeof f32 }>) =>
  client.send(Shoot, { x: fields.x[0], seen: tick });

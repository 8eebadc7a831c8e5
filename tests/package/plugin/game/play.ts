import { createWorld, type WorldOptions } from 'precept-ecr';
import { chase, Goal, mover, Position, refused, Unit, Velocity } from './rules.ts';
import { blow, Stance } from './tuning.ts';

export { fail } from './vec2.ts';

const damped = (by: number) => (value: number) => value * by;

async function start(options: WorldOptions) {
  const world = await createWorld({ ...options, rules: [chase, mover(0.5, damped(0.9))] });
  for (let at = 0; at < 20; at++) {
    const stance = at % 3 ? Stance.Charge : Stance.Hold;
    world.spawn(Position, Velocity, Unit({ stance }), Goal({ x: at - 5, y: 3 }));
  }
  for (let tick = 0; tick < 10; tick++) world.tick(1);
  return world;
}

export async function play() {
  const [compiled, asJs] = [await start({}), await start({ run: 'js' })];
  const refusal = await createWorld({ rules: [refused] }).catch(String);
  const [x] = compiled.query(Position).columns(Position).x.slice(-1);
  const agree = compiled.hash() === asJs.hash();
  blow();
  const change = await Promise.resolve()
    .then(() => compiled.tick(1))
    .catch((error: Error) => error.message.split('\n')[0]);
  return { x, agree, change, refusal };
}

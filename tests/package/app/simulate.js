import { component, createWorld, f32, read, rule, Time, write } from 'precept-ecr';

const Position = component('Position', { x: f32 });
const Velocity = component('Velocity', { x: f32 });

const move = rule('move', {
  query: { pos: write(Position), vel: read(Velocity), time: read(Time) },
  body: ({ pos, vel, time }) => ({ pos: { x: pos.x + vel.x * time.dt } }),
});

/**
 * Moves enough entities to occupy workers, and counts those that arrive.
 * @param {number} threads
 */
export async function simulate(threads) {
  const world = await createWorld({ rules: [move], threads });
  const ids = world.spawnMany(200_000, Position, Velocity({ x: 2 }));
  for (let tick = 0; tick < 20; tick++) world.tick(0.5);
  return { ...world.info, moved: ids.filter((id) => world.get(id, Position)?.x === 20).length };
}

import { component, createWorld, f32 } from 'precept-ecr';
import { read, rule, Time, write } from 'precept-ecr';

const Position = component('Position', { x: f32, y: f32 });
const Velocity = component('Velocity', { x: f32, y: f32 });

const WIDTH = 640;
const wrap = (x: number) => (x + WIDTH) % WIDTH;

const move = rule('move', {
  query: { pos: write(Position), vel: read(Velocity), time: read(Time) },
  body: ({ pos, vel, time }) => ({
    pos: { x: wrap(pos.x + vel.x * time.dt), y: pos.y + vel.y * time.dt },
  }),
});

const world = await createWorld({ rules: [move], threads: 'auto' });
world.spawnMany(1_000_000, Position, Velocity({ x: 2 }));
world.tick(1 / 60);

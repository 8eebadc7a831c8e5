// Makes a world, gives it the input, ticks it and draws it.
import { createWorld } from 'precept-ecr';
import { Falling, Paddle, Pointer, Position, REACH, rules, Score, SIZE } from './game.ts';

const world = await createWorld({ rules });
world.spawn(Paddle, Position({ x: SIZE / 2, y: SIZE - 30 }));

const canvas = document.querySelector('canvas')!;
const context = canvas.getContext('2d')!;
canvas.width = canvas.height = SIZE;
canvas.onpointermove = canvas.onpointerdown = ({ offsetX }) => {
  world.set(Pointer, { x: (offsetX * SIZE) / canvas.clientWidth });
};

const stars = world.query(Position, Falling);
const paddles = world.query(Position, Paddle);

function draw() {
  context.clearRect(0, 0, SIZE, SIZE);
  context.fillStyle = 'gold';
  const { x, y } = stars.columns(Position); // a Float32Array for each field
  for (let i = 0; i < x.length; i++) context.fillRect(x[i] - 4, y[i] - 4, 8, 8);

  context.fillStyle = 'white';
  for (const paddle of paddles) {
    const at = world.get(paddle, Position)!;
    context.fillRect(at.x - REACH, at.y, 2 * REACH, 8);
  }

  const { caught, missed } = world.get(Score)!;
  document.querySelector('#score')!.textContent = `Caught ${caught}, missed ${missed}`;
}

// Ticks 60 times a second at any frame rate, and skips the time that the tab was hidden.
const STEP = 1000 / 60;
let simulated = 0;
requestAnimationFrame(function frame(now) {
  simulated = Math.max(simulated, now - 100);
  for (; simulated + STEP <= now; simulated += STEP) world.tick(STEP / 1000);
  draw();
  requestAnimationFrame(frame);
});

// `npm run build` leaves this part out.
if (import.meta.hot) {
  import.meta.hot.accept('./game.ts', (game) => game && world.setRules(game.rules));

  const button = document.querySelector<HTMLButtonElement>('#inspect')!;
  button.hidden = false;
  button.onclick = async () => {
    button.disabled = true;
    const { inspect } = await import('precept-ecr/devtools');
    await inspect(world).closed;
    button.disabled = false;
  };
}

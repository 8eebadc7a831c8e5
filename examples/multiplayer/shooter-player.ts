// Walks in a square: node examples/multiplayer/shooter-player.ts <a server's address> <arena>
import { Client } from '@colyseus/sdk';
import { createWorld } from 'precept-ecr';
import { joinRoom } from 'precept-ecr/colyseus/client';
import { createClient } from 'precept-ecr/net';
import { Position } from '../../scenes/motion.ts';
import { Enemy, Player, Walk } from '../../scenes/shooter/data.ts';
import { patrol } from '../../scenes/shooter/index.ts';
import { PREDICTED, SHARED } from '../../scenes/shooter/online.ts';

const [address, arena] = process.argv.slice(2);
const sdk = new Client(address);
const world = await createWorld({ components: SHARED });
const ahead = await createWorld({ rules: PREDICTED.rules });
const client = createClient(world, {
  connect: () => joinRoom(() => sdk.joinOrCreate('shooter', { arena })),
  onLostInputs: ({ count, reason }) => console.log(`${count} inputs are ${reason}`),
});
client.predict(ahead, PREDICTED.data, { where: [Player] });
const heroes = client.interpolate(Position, {
  where: [Player],
  predicted: (id) => world.get(id, Player)?.name === client.sender,
});
const enemies = client.interpolate(Position, { where: [Enemy] });
let frames = 0;

function frame(): void {
  const heading = patrol(frames++);
  if (heading) client.send(Walk, heading);
  client.update();

  // A game would draw these samples. Its own hero comes from the prediction.
  const { entities, fields } = heroes.sample();
  const me = entities.findIndex((id) => world.get(id, Player)?.name === client.sender);
  if (me < 0 || !heading) return;
  const at = { x: fields.x[me], y: fields.y[me] };
  const seen = enemies.sample().entities.length;
  console.log(`at ${at.x.toFixed(0)}, ${at.y.toFixed(0)} with ${seen} enemies in sight`);
}

setInterval(frame, 1000 / 60);

import { createWorld } from 'precept-ecr';
import type { Client } from 'precept-ecr/net';
import { Bounced, Leave, Rematch, Scored } from '../../scenes/pong.ts';
import pong from '../../scenes/pong.ts?raw';
import { find } from '../shell/elements.ts';
import { offerInspector } from '../shell/inspector.ts';
import { showSource } from '../shell/source.ts';
import { connect, hasServer, joinAsNewcomer } from './connection.ts';
import { Court, type Picture } from './court.ts';
import { Queue } from './lobby.ts';
import lobby from './lobby.ts?raw';
import { meterTraffic, showCard, showSituation } from './panel.ts';
import { createPrediction, openPictures } from './pictures.ts';
import drawing from './pictures.ts?raw';
import server from './server.ts?raw';
import { COURT_SERVICE } from './service.ts';
import { situationOf } from './situation.ts';
import { Steering } from './steering.ts';

const court = new Court(find<HTMLCanvasElement>('canvas'));
const inspect = offerInspector({ cannotPause: 'The match runs on the server.' });
const seconds = () => performance.now() / 1000;
let nextFrame = (): Picture => ({ paddles: {} });

function showConnection({ status, error, sender }: Client): void {
  if (status === 'closed') {
    showCard({
      title: 'This tab has left the game',
      text: `The reason: ${error?.message}.`,
      offer: 'rejoin',
    });
  } else if (status === 'connecting' && sender !== undefined) {
    showCard({ title: 'Reconnecting…', text: 'The game goes on when the server answers.' });
  }
}

async function start(): Promise<void> {
  if (!(await hasServer())) {
    return showCard({
      title: 'Pong needs its server',
      text: 'This copy of the site is only files. To play, run this in a clone of the repository:',
      offer: 'start',
    });
  }
  const world = await createWorld({ components: COURT_SERVICE.watch });
  const ahead = await createPrediction();
  const traffic = { received: 0, sent: 0, messages: 0 };
  let shown = '';
  let plays = false;

  function advance(): void {
    client.update();
    steering.update();
  }

  const client = connect(world, traffic, () => {
    if (document.hidden) advance();
    const situation = situationOf(world, client);
    if (situation && plays !== (situation.side !== undefined)) {
      plays = !plays;
      pictures.close();
      pictures = openPictures(world, client, plays ? ahead : undefined);
    }
    const state = JSON.stringify([situation, client.status]);
    if (state === shown) return;
    shown = state;
    showSituation(situation);
    showConnection(client);
  });
  const steering = new Steering(client, court, () => (plays ? ahead : world));
  let pictures = openPictures(world, client);
  client.on(Bounced, () => court.ripple(seconds()));
  client.on(Scored, ({ by }) => court.ripple(seconds(), by));
  nextFrame = () => {
    advance();
    return pictures.next();
  };

  find('#rematch').onclick = () => client.send(Rematch);
  find('#leave').onclick = () => client.send(Leave);
  find('#queue').onclick = () => client.send(Queue);
  find('#rejoin').onclick = joinAsNewcomer;
  find('#online').hidden = false;
  meterTraffic(traffic);
  inspect(world);
}

showSource({ 'pong.ts': pong, 'lobby.ts': lobby, 'server.ts': server, 'pictures.ts': drawing });
requestAnimationFrame(function frame() {
  court.draw(nextFrame(), seconds());
  requestAnimationFrame(frame);
});
start().catch((error: Error) => showCard({ title: 'Pong could not start', text: error.message }));

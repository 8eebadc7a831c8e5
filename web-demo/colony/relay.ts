/**
 * The relay, in a worker that the tabs of one browser share, so the page needs no server. The delay
 * is added here too, as a hidden tab's timers are slow.
 */

import { createRelay } from 'precept-ecr/net';
import { delayed, portTransport, type Posted } from './port.ts';

const relay = createRelay();
void relay.run();

addEventListener('connect', (event) => {
  const [port] = (event as MessageEvent).ports;
  let roundTrip = 0;
  port.addEventListener('message', ({ data }: MessageEvent<Posted>) => {
    if (typeof data === 'number') roundTrip = data;
  });
  relay.accept(delayed(portTransport(port), () => roundTrip / 2));
});

import type { World } from 'precept-ecr';
import { createClient, webSocket, type Client, type Transport } from 'precept-ecr/net';

const TICKET_KEY = 'precept pong ticket';
/** No message says that a connection has gone, and a hidden tab has no frames in which to look. */
const LOOK_MILLISECONDS = 250;
/** A server that is silent for this long is given up, and the page says that it is reconnecting. */
const TIMEOUT_SECONDS = 3;

/** The bytes that have gone each way, without the framing of WebSocket and TCP. */
export interface Traffic {
  received: number;
  sent: number;
  /** The count of those received. */
  messages: number;
}

/** Whether the host of this page runs the game's server. */
export async function hasServer(): Promise<boolean> {
  const response = await fetch('server.json', { cache: 'no-store' });
  return response.ok && ((await response.json()) as { running: boolean }).running;
}

/** Session storage belongs to one tab and outlasts a reload, as a seat should. */
function ticket(): string {
  const kept = sessionStorage.getItem(TICKET_KEY);
  const ticket = kept ?? crypto.getRandomValues(new BigUint64Array(2)).join('-');
  sessionStorage.setItem(TICKET_KEY, ticket);
  return ticket;
}

export function joinAsNewcomer(): void {
  sessionStorage.removeItem(TICKET_KEY);
  location.reload();
}

function metered(transport: Transport, traffic: Traffic, heard: () => void): Transport {
  return {
    listen: (receiver) =>
      transport.listen({
        data(bytes) {
          traffic.received += bytes.length;
          traffic.messages++;
          receiver.data(bytes);
          heard();
        },
        end: () => receiver.end(),
      }),
    send(bytes) {
      traffic.sent += bytes.length;
      transport.send(bytes);
    },
    close: () => transport.close(),
  };
}

/**
 * Makes `world` follow the server.
 * @param changed Called after each message, even in a hidden tab, and a few times a second besides.
 */
export function connect(world: World, traffic: Traffic, changed: () => void): Client {
  const address = new URL(`socket?ticket=${ticket()}`, location.href.replace(/^http/, 'ws'));
  const client = createClient(world, {
    connect: () => metered(webSocket(new WebSocket(address)), traffic, changed),
    timeoutSeconds: TIMEOUT_SECONDS,
    onError: changed,
  });
  setInterval(changed, LOOK_MILLISECONDS);
  return client;
}

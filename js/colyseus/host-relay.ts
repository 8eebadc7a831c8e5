import { CloseCode, Room } from '@colyseus/core';
import { isAnswerFrame, MOST_TICK_RATE } from '../net/session/protocol.ts';
import { SessionRelay } from '../net/session/relay-side.ts';
import type { Relay, RelayOptions } from '../net/session/relay.ts';
import { badArgument } from '../world/arguments.ts';
import { closeReason } from './channel.ts';
import { openTransports } from './room-transports.ts';

/**
 * Makes a room the relay of one rollback session: call it in `onCreate`. The room runs no game. Its
 * peers connect with `joinRoom`, and the relay is closed with the room.
 */
export function hostRelay(room: Room, options?: RelayOptions): Relay {
  if (!(room instanceof Room)) throw badArgument('hostRelay', 'a Colyseus room first', room);
  const relay = new SessionRelay(options);
  openTransports(room, {
    accept: (transport) => relay.accept(transport),
    isAnswer: isAnswerFrame,
    reconnectSeconds: relay.settings.reconnectSeconds,
    closing: () => false,
  });
  const { autoDispose } = room;
  // The peers choose the tick rate, so the room looks as often as any may need.
  room.setTimestep(() => {
    relay.update();
    // An empty room waits for the players that may come back.
    if (autoDispose) room.autoDispose = room.clients.length === 0 && relay.senders.length === 0;
  }, 1000 / MOST_TICK_RATE);

  // No other room can go on with the game, so the peers are told not to come back.
  const disconnect = room.disconnect.bind(room);
  room.disconnect = (code = CloseCode.CONSENTED) => {
    relay.close(closeReason(code));
    return disconnect(code);
  };
  return relay;
}

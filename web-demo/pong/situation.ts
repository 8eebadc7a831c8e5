import { Time, type World } from 'precept-ecr';
import type { Client } from 'precept-ecr/net';
import { COURT, Score, Seats } from '../../scenes/pong.ts';
import { Countdown, Forfeit, Visitor } from './lobby.ts';
import { COURT_SERVICE } from './service.ts';

export const SIDES = ['left', 'right'] as const;
export type Side = (typeof SIDES)[number];

/** How things stand for one tab. */
export interface Situation {
  /** This tab's seat. */
  readonly side: Side | undefined;
  /** Its place in the queue for one, from 1; or 0. */
  readonly place: number;
  readonly watchers: number;
  readonly seats: Readonly<Record<Side, 'free' | 'away' | 'taken'>>;
  readonly score: Readonly<Record<Side, number>>;
  readonly winner: Side | undefined;
  /** Whole seconds until a player who is away loses the seat, and until the ball moves. */
  readonly seatKeptFor: number;
  readonly countdown: number;
  /** Who left the last match and at what score, until the next one starts. */
  readonly forfeit: (Readonly<Record<Side, number>> & { readonly by: Side }) | undefined;
}

/** Gives nothing until the server has let this tab in. */
export function situationOf(world: World, { status, sender }: Client): Situation | undefined {
  const owners = world.get(Seats);
  const score = world.get(Score);
  const visitors = [...world.query(Visitor)].flatMap((id) => world.get(id, Visitor) ?? []);
  const named = (wanted?: string) => visitors.find(({ name }) => name === wanted);
  if (status !== 'connected' || !owners || !score || !named(sender)) return undefined;

  const seat = (side: Side) =>
    owners[side] ? (named(owners[side])?.away ? 'away' : 'taken') : 'free';
  const watchers = visitors.filter(
    ({ name, away }) => !away && name !== owners.left && name !== owners.right,
  );
  const queue = watchers.filter(({ queued }) => queued).sort((a, b) => a.since - b.since);
  const away = SIDES.map((side) => named(owners[side])).find((player) => player?.away);
  const awayFor = away ? Number(world.get(Time)?.elapsed) - away.droppedAt : 0;
  const forfeit = world.get(Forfeit);
  return {
    side: SIDES.find((side) => owners[side] === sender),
    place: queue.findIndex(({ name }) => name === sender) + 1,
    watchers: watchers.length,
    seats: { left: seat('left'), right: seat('right') },
    score,
    winner: SIDES.find((side) => score[side] >= COURT.WINNING_SCORE),
    seatKeptFor: Math.ceil(COURT_SERVICE.reconnectSeconds - awayFor),
    countdown: Math.ceil(world.get(Countdown)?.seconds ?? 0),
    forfeit: forfeit && forfeit.by !== 'nobody' ? { ...forfeit, by: forfeit.by } : undefined,
  };
}

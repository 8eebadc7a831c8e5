/** Who plays Pong and who watches: a queue for the two seats, and a wait for a player who drops. */

import { all, archetype, bool, component, each, emits, Entity, event, f32, f64 } from 'precept-ecr';
import { oneOf, read, resource, rule, ruleSet, same, spawns, string } from 'precept-ecr';
import { Time, u8, write } from 'precept-ecr';
import {
  COURT,
  inputRules,
  Join,
  Leave,
  Paddle,
  play,
  Score,
  Seats,
  steer,
} from '../../scenes/pong.ts';

const COUNTDOWN_SECONDS = 3;

/** One for each tab. A player stays `queued` until it gives up its seat. */
export const Visitor = component('Visitor', {
  name: string,
  queued: bool,
  /** The tick in which it joined the queue. */
  since: f64,
  away: bool,
  /** The time at which it last dropped. */
  droppedAt: f64,
});

/** The wait before a match starts, or goes on after a drop. */
export const Countdown = resource('Countdown', { seconds: f32 });
/** Who left the last match and at what score, until the next one starts. */
export const Forfeit = resource('Forfeit', {
  by: oneOf('nobody', 'left', 'right'),
  left: u8,
  right: u8,
});

/** From the server, as a tab first comes and as it goes for good. */
export const Arrive = event('Arrive', { sender: string });
export const Depart = event('Depart', { sender: string });
/** From the server, as a tab's connection drops and comes back. */
export const Drop = event('Drop', { sender: string });
export const Resume = event('Resume', { sender: string });
/** From a tab that gave up its seat and wants another. */
export const Queue = event('Queue', {}, { input: true });

const NewVisitor = archetype('NewVisitor', { visitor: Visitor({ queued: true }) });

const arrive = rule('arrive', {
  query: { arrive: each(Arrive), time: read(Time), entry: spawns(NewVisitor) },
  body: ({ arrive, time }) => ({ entry: { visitor: { name: arrive.sender, since: time.tick } } }),
});

const depart = rule('depart', {
  query: { depart: each(Depart), self: write(Entity), visitor: read(Visitor), leave: emits(Leave) },
  combine: same('depart.sender', 'visitor.name'),
  body: ({ visitor }) => ({ self: null, leave: { sender: visitor.name } }),
});

const drop = rule('drop', {
  query: { drop: each(Drop), visitor: write(Visitor), time: read(Time) },
  combine: same('drop.sender', 'visitor.name'),
  body: ({ time }) => ({ visitor: { away: true, droppedAt: time.elapsed } }),
});

const resume = rule('resume', {
  query: { resume: each(Resume), visitor: write(Visitor) },
  combine: same('resume.sender', 'visitor.name'),
  body: () => ({ visitor: { away: false } }),
});

const standUp = rule('stand up', {
  query: { leave: each(Leave), visitor: write(Visitor) },
  combine: same('leave.sender', 'visitor.name'),
  body: () => ({ visitor: { queued: false } }),
});

const queue = rule('queue', {
  query: { queue: each(Queue), visitor: write(Visitor), time: read(Time) },
  combine: same('queue.sender', 'visitor.name'),
  body: ({ visitor, time }) => !visitor.queued && { visitor: { queued: true, since: time.tick } },
});

/** Gives a free seat to whoever has waited longest. */
const seat = rule('seat', {
  query: { seats: read(Seats), visitors: all({ visitor: read(Visitor) }), join: emits(Join) },
  when: ({ seats }) => seats.left === '' || seats.right === '',
  body: ({ seats, visitors }) => {
    let sender = '';
    let earliest = Infinity;
    for (const { visitor } of visitors) {
      const seated = visitor.name === seats.left || visitor.name === seats.right;
      if (seated || !visitor.queued || visitor.away || visitor.since >= earliest) continue;
      sender = visitor.name;
      earliest = visitor.since;
    }
    return sender !== '' && { join: { sender } };
  },
});

/** Notes the score of an unfinished match before a leave wipes it. */
const forfeit = rule('forfeit', {
  query: { leave: each(Leave), paddle: read(Paddle), score: read(Score), forfeit: write(Forfeit) },
  combine: same('leave.sender', 'paddle.owner'),
  uses: COURT,
  when: ({ score }, { WINNING_SCORE }) => Math.max(score.left, score.right) < WINNING_SCORE,
  body: ({ paddle, score }) => ({ forfeit: { by: paddle.side, ...score } }),
});

const countDown = rule('count down', {
  query: { countdown: write(Countdown), forfeit: write(Forfeit), time: read(Time) },
  body: ({ countdown, time }) =>
    countdown.seconds > time.dt
      ? { countdown: { seconds: countdown.seconds - time.dt } }
      : { countdown: { seconds: 0 }, forfeit: { by: 'nobody' } },
});

/** Keeps the countdown at its start until both players are there. */
const hold = rule('hold', {
  query: {
    seats: read(Seats),
    visitors: all({ visitor: read(Visitor) }),
    countdown: write(Countdown),
  },
  uses: { COUNTDOWN_SECONDS },
  body: ({ seats, visitors }, { COUNTDOWN_SECONDS }) => {
    let present = 0;
    for (const { visitor } of visitors) {
      if (!visitor.away && (visitor.name === seats.left || visitor.name === seats.right)) present++;
    }
    return present < 2 && { countdown: { seconds: COUNTDOWN_SECONDS } };
  },
});

const afterCountdown = ruleSet('after the countdown', [play], {
  when: { query: { countdown: read(Countdown) }, test: ({ countdown }) => countdown.seconds === 0 },
});

export const courtRules = [
  ruleSet('lobby', [arrive, depart, drop, resume, standUp, queue, seat, forfeit]),
  ...inputRules,
  hold,
  countDown,
  afterCountdown,
];

/** What a player's tab runs ahead of the server. */
export const predictedRules = [steer, countDown, afterCountdown];

import { dataPlan, type EventDefinition } from '../../define/data.ts';
import { PreceptError } from '../../errors.ts';
import { badArgument } from '../../world/arguments.ts';
import { crc32 } from '../crc32.ts';
import { inputPlan } from '../inputs.ts';
import { MOST_CLIENT_BYTES } from '../messages.ts';
import { OptionReader, realTime, TIMEOUT_SECONDS } from '../options.ts';
import { KEY_BYTES, randomName } from '../random-name.ts';
import { layoutOf } from '../record-codec.ts';
import { senderEvent } from '../server/settings.ts';
import { LONGEST_NAME, MOST_EVENTS, MOST_PLAYERS, MOST_TICK_RATE } from './protocol.ts';
import { PRESENCE_EVENTS, type Terms } from './protocol.ts';
import type { SessionOptions } from './session.ts';

const CALL = 'createSession';
const MOST_ROLLBACK = 120;
/** What a hello needs beside its terms. */
const HELLO_BYTES = 600;

const isName = (name: unknown) =>
  typeof name === 'string' && name.length > 0 && name.length <= LONGEST_NAME;

function readPlayers(players: unknown): string[] {
  const isFew = Number.isInteger(players) && (players as number) <= MOST_PLAYERS;
  const names = isFew ? Array.from({ length: players as number }, (_, i) => String(i)) : players;
  if (Array.isArray(names) && names.every(isName) && new Set(names).size === names.length) {
    if (names.length > 0 && names.length <= MOST_PLAYERS) return [...(names as string[])];
  }
  const wanted = `a count from 1 to ${String(MOST_PLAYERS)}, or so many different names,`;
  throw badArgument(CALL, `${wanted} as \`players\``, players);
}

function readInput(event: unknown) {
  const plan = inputPlan(CALL, event);
  const layout = layoutOf(plan).filter(({ name }) => name !== 'sender');
  return { event: event as EventDefinition, plan, layout };
}

/** Checks the options, and fills in their defaults. */
export function sessionSettings(options: SessionOptions) {
  const read = new OptionReader(CALL, options, [
    'connect',
    'inputs',
    'players',
    'minPlayers',
    'spectator',
    'inputDelay',
    'maxRollback',
    'tickRate',
    ...PRESENCE_EVENTS,
    'key',
    'timeoutSeconds',
    'onError',
    'now',
  ]);
  const whole = (...given: Parameters<typeof read.number>) => {
    const value = read.number(...given);
    if (Number.isInteger(value)) return value;
    throw badArgument(CALL, `a whole number as \`${given[0]}\``, value);
  };
  const connect = read.callback('connect', true);
  const spectator = read.boolean('spectator');
  const { key = randomName(KEY_BYTES) } = options;
  if (!isName(key)) {
    throw badArgument(CALL, `1 to ${String(LONGEST_NAME)} characters as \`key\``, key);
  }

  // By name, so that peers need not list them in one order.
  const inputs = [...new Set(read.list('inputs'))]
    .map(readInput)
    .sort((a, b) => (a.plan.name < b.plan.name ? -1 : 1));
  const presence = PRESENCE_EVENTS.map((name) => senderEvent(CALL, name, options[name]));
  const described = JSON.stringify([
    inputs.map(({ plan, layout }) => [plan.name, layout]),
    presence.map((event) => event && dataPlan(event, CALL, 'event').name),
  ]);
  const players = readPlayers(options.players);
  const tickRate = read.number('tickRate', 60, 1, MOST_TICK_RATE);
  const terms: Terms = {
    players,
    minPlayers: whole('minPlayers', players.length, 1, players.length),
    tickRate,
    inputs: inputs.map(({ layout }) => layout.map(({ name, options, ...shape }) => shape)),
    events: crc32(new TextEncoder().encode(described)),
  };
  const termBytes = new TextEncoder().encode(JSON.stringify(terms)).length;
  if (inputs.length > MOST_EVENTS || termBytes > MOST_CLIENT_BYTES - HELLO_BYTES) {
    throw new PreceptError(
      'too-large',
      `${CALL}() has more \`inputs\`, fields and names of \`players\` than one message can list`,
    );
  }
  const maxRollback = whole('maxRollback', 8, 0, MOST_ROLLBACK);
  return {
    connect,
    terms,
    inputs,
    presence,
    spectator,
    key,
    inputDelay: whole('inputDelay', Math.min(2, Math.floor(tickRate)), 0, tickRate),
    maxRollback: spectator ? 0 : maxRollback,
    timeoutSeconds: read.number('timeoutSeconds', TIMEOUT_SECONDS, 2),
    onError: read.callback('onError'),
    now: read.callback('now') ?? realTime,
  };
}

export type SessionSettings = ReturnType<typeof sessionSettings>;

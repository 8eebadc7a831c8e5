import { dataPlan, Time, type Definition, type EventDefinition } from '../define/data.ts';
import { badArgument } from '../world/options.ts';
import { inputPlan } from './inputs.ts';
import { OptionReader, realTime, TIMEOUT_SECONDS } from './options.ts';
import type { SenderEvent, ServerOptions } from './server.ts';

const CALL = 'createServer';

function senderEvent(name: string, event: SenderEvent | undefined): EventDefinition | undefined {
  if (event === undefined) return undefined;
  const { fields } = dataPlan(event, CALL, 'event');
  if (fields.some((field) => field.name === 'sender' && field.kind === 'string')) return event;
  throw badArgument(CALL, `an event with the string field "sender" as \`${name}\``, event);
}

/** Checks the options, and fills in their defaults. */
export function serverSettings(options: ServerOptions) {
  const read = new OptionReader(CALL, options, [
    'watch',
    'inputs',
    'join',
    'leave',
    'view',
    'tickRate',
    'sendRate',
    'maxClients',
    'inputsPerSecond',
    'maxQueuedBytes',
    'timeoutSeconds',
    'reconnectSeconds',
    'onError',
    'now',
  ]);
  const watch = [Time, ...read.list('watch')] as Definition[];
  for (const definition of watch) dataPlan(definition, CALL, 'component', 'resource', 'event');
  const inputs = read.list('inputs', []).map((event) => {
    const plan = inputPlan(CALL, event);
    return [plan.name, { event: event as EventDefinition, plan }] as const;
  });
  const tickRate = read.number('tickRate', 60, 1, 1000);
  const sendRate = read.number('sendRate', Math.min(20, tickRate), 1, tickRate);
  return {
    state: watch.filter(({ kind }) => kind !== 'event'),
    events: watch.filter(({ kind }) => kind === 'event'),
    inputs: new Map(inputs),
    join: senderEvent('join', options.join),
    leave: senderEvent('leave', options.leave),
    view: read.callback('view'),
    tickRate,
    sendRate,
    maxClients: read.number('maxClients', 1000, 1),
    inputsPerSecond: read.number('inputsPerSecond', 240, 1),
    maxQueuedBytes: read.number('maxQueuedBytes', 2 ** 20, 1),
    timeoutSteps: read.number('timeoutSeconds', TIMEOUT_SECONDS, 2 / sendRate) * tickRate,
    reconnectSteps: read.number('reconnectSeconds', 30, 0) * tickRate,
    onError: read.callback('onError'),
    now: read.callback('now') ?? realTime,
  };
}

export type ServerSettings = ReturnType<typeof serverSettings>;

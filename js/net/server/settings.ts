import { dataPlan, type EventDefinition } from '../../define/data.ts';
import type { DataPlan } from '../../define/plan.ts';
import { badArgument, refusal } from '../../world/arguments.ts';
import { inputPlan } from '../inputs.ts';
import type { LimitedInput } from './limited.ts';
import { OptionReader, realTime, TIMEOUT_SECONDS } from '../options.ts';
import type { SenderEvent, ServerOptions } from './server.ts';

const CALL = 'createServer';
/** How often clients acknowledge, unless a short timeout needs more. */
const ACK_SECONDS = 0.2;

export function senderEvent(
  call: string,
  name: string,
  event: SenderEvent | undefined,
): EventDefinition | undefined {
  if (event === undefined) return undefined;
  const { fields } = dataPlan(event, call, 'event');
  if (fields.some((field) => field.name === 'sender' && field.kind === 'string')) return event;
  throw badArgument(call, `an event with the string field "sender" as \`${name}\``, event);
}

function readInputs(entries: readonly unknown[]) {
  const inputs = new Map<string, { event: EventDefinition; plan: DataPlan; perSecond?: number }>();
  for (const entry of entries) {
    const limit = (entry as LimitedInput | null)?.kind === 'limited' && (entry as LimitedInput);
    const event = (limit ? limit.event : entry) as EventDefinition;
    const plan = inputPlan(CALL, event);
    const perSecond = limit ? limit.perSecond : undefined;
    if (inputs.has(plan.name) && inputs.get(plan.name)?.perSecond !== perSecond) {
      throw refusal(CALL)(`has ${plan.name} twice in \`inputs\`, with different limits`);
    }
    inputs.set(plan.name, { event, plan, perSecond });
  }
  return inputs;
}

/** Checks the options, and fills in their defaults. */
export function serverSettings(options: ServerOptions) {
  const read = new OptionReader(CALL, options, [
    'watch',
    'inputs',
    'join',
    'leave',
    'drop',
    'resume',
    'view',
    'owner',
    'shareSeed',
    'tickRate',
    'sendRate',
    'maxClients',
    'inputsPerSecond',
    'maxQueuedBytes',
    'maxBacklogBytes',
    'timeoutSeconds',
    'reconnectSeconds',
    'onError',
    'now',
  ]);
  read.list('watch');
  const tickRate = read.number('tickRate', 60, 1, 1000);
  const sendRate = read.number('sendRate', Math.min(20, tickRate), 1, tickRate);
  const timeoutSeconds = read.number('timeoutSeconds', TIMEOUT_SECONDS, 2 / sendRate);
  return {
    inputs: readInputs(read.list('inputs', [])),
    join: senderEvent(CALL, 'join', options.join),
    leave: senderEvent(CALL, 'leave', options.leave),
    drop: senderEvent(CALL, 'drop', options.drop),
    resume: senderEvent(CALL, 'resume', options.resume),
    shareSeed: read.boolean('shareSeed'),
    tickRate,
    sendRate,
    maxClients: read.number('maxClients', 1000, 1),
    inputsPerSecond: read.number('inputsPerSecond', 240, 1),
    maxQueuedBytes: read.number('maxQueuedBytes', 2 ** 20, 1),
    maxBacklogBytes: read.number('maxBacklogBytes', 2 ** 20, 0),
    timeoutSteps: timeoutSeconds * tickRate,
    ackSeconds: Math.min(ACK_SECONDS, timeoutSeconds / 4),
    reconnectSteps: read.number('reconnectSeconds', 30, 0) * tickRate,
    onError: read.callback('onError'),
    now: read.callback('now') ?? realTime,
  };
}

export type ServerSettings = ReturnType<typeof serverSettings>;

import { badArgument } from '../../world/arguments.ts';
import { inputPlan } from '../inputs.ts';
import { OptionReader } from '../options.ts';
import type { SenderEvent } from './server.ts';

/** An entry of a server's `inputs`, made by `limited`. */
export interface LimitedInput {
  readonly kind: 'limited';
  readonly event: SenderEvent;
  readonly perSecond: number;
}

/**
 * Limits how often each client's input takes effect. A second's worth, and at least one, may go at
 * once. The rest are refused, which holds up no other input, and the client is told which.
 */
export function limited(event: SenderEvent, options: { readonly perSecond: number }): LimitedInput {
  inputPlan('limited', event);
  const perSecond = new OptionReader('limited', options, ['perSecond']).number('perSecond', 0, 0);
  if (perSecond > 0 && perSecond < Infinity) return { kind: 'limited', event, perSecond };
  throw badArgument('limited', 'a finite number above 0 as `perSecond`', perSecond);
}

/** Errors for the arguments of public calls. */

import { describe } from '../define/describe.ts';
import { PreceptError } from '../errors.ts';

/** Makes errors from problems that read on from the name of `call`. */
export const refusal = (call: string) => (problem: string) =>
  new PreceptError('invalid-argument', `${call}() ${problem}`);

/** The error for an argument that is not what `call` takes. */
export function badArgument(call: string, wanted: string, found: unknown): PreceptError {
  return refusal(call)(`takes ${wanted}, but got ${describe(found)}`);
}

export function checkMaxBytes(call: string, maxBytes: unknown): number | undefined {
  if (maxBytes === undefined || (typeof maxBytes === 'number' && maxBytes >= 1)) return maxBytes;
  throw badArgument(call, 'a positive number of bytes as `maxBytes`', maxBytes);
}

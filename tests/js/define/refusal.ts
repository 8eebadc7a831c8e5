import { PreceptError } from '../../../js/errors.ts';

/** `code: message` of the error that `action` must throw. */
export function refusal(action: () => unknown): string {
  try {
    action();
  } catch (error) {
    if (error instanceof PreceptError) return `${error.code}: ${error.message}`;
    throw error;
  }
  throw new Error('nothing was refused');
}

/** Gets a value past the type checker, as a caller in plain JavaScript would. */
export const untyped = (value: unknown) => value as never;

import { refusal as errorOf } from '../world/fixtures.ts';

export { untyped } from '../world/fixtures.ts';

/** `code: message` of the error that `action` must throw. */
export function refusal(action: () => unknown): string {
  const { code, message } = errorOf(action);
  return `${code}: ${message}`;
}

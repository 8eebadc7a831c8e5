import { describe, describeChoices } from '../../define/describe.ts';
import { PreceptError, RuleError, type ErrorCode } from '../../errors.ts';

/** Thrown by the engine during a visit, and not by the rule's own code. Its message reads on from the rule's name. */
export class VisitError extends Error {
  readonly #code: ErrorCode;

  constructor(problem: string, code: ErrorCode = 'invalid-command') {
    super(problem);
    this.#code = code;
  }

  /** `undefined` for any other value. Unlike `instanceof`, it runs no trap of a proxy. */
  static codeOf(thrown: unknown): ErrorCode | undefined {
    const object = Object(thrown) as object;
    return #code in object ? object.#code : undefined;
  }
}

export const badCommand = (found: unknown, path: string, wanted: string) =>
  new VisitError(`returned ${describe(found)} under \`${path}\`, which takes ${wanted}`);

export const unknownName = (path: string, owner: string, noun: string, names: readonly string[]) =>
  new VisitError(
    `returned \`${path}\`, but ${owner} has no such ${noun}; it has ${describeChoices(names)}`,
  );

/** An error of the user's as a phrase, such as `TypeError: x is not a function`. */
export function describeThrown(thrown: unknown): string {
  try {
    // Not `instanceof`: an error may come from another realm.
    const { name, message } = Object(thrown) as Partial<Error>;
    const isError = typeof name === 'string' && typeof message === 'string';
    return isError ? `${name}: ${message}` : describe(thrown);
  } catch {
    return 'a value that cannot be read';
  }
}

/** The error for a function of the user's that threw, other than a rule's. */
export const callbackFailure = (culprit: string, cause: unknown) =>
  new PreceptError('callback-failed', `${culprit} threw ${describeThrown(cause)}`, { cause });

/** The error for whatever a `JsRule` threw. */
export function ruleFailure(rule: string, cause: unknown): RuleError {
  const code = VisitError.codeOf(cause);
  if (code) return new RuleError(code, rule, (cause as VisitError).message);
  return new RuleError('rule-failed', rule, `threw ${describeThrown(cause)}`, { cause });
}

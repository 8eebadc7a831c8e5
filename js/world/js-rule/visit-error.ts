import { describe, describeChoices } from '../../define/describe.ts';
import { RuleError, type ErrorCode } from '../../errors.ts';

/** The engine ends a visit, as opposed to the rule's own code. The message reads on from the rule. */
export class VisitError extends Error {
  readonly code: ErrorCode;

  constructor(problem: string, code: ErrorCode = 'invalid-command') {
    super(problem);
    this.code = code;
  }
}

export const badCommand = (found: unknown, path: string, wanted: string) =>
  new VisitError(`returned ${describe(found)} under \`${path}\`, which takes ${wanted}`);

export const unknownName = (path: string, owner: string, noun: string, names: readonly string[]) =>
  new VisitError(
    `returned \`${path}\`, but ${owner} has no such ${noun}; it has ${describeChoices(names)}`,
  );

/** An error of the user's as a phrase, such as `TypeError: x is not a function`. */
export const describeThrown = (thrown: unknown) =>
  thrown instanceof Error ? `${thrown.name}: ${thrown.message}` : describe(thrown);

/** The error for whatever a `JsRule` threw. */
export function ruleFailure(rule: string, cause: unknown): RuleError {
  if (cause instanceof VisitError) return new RuleError(cause.code, rule, cause.message);
  return new RuleError('rule-failed', rule, `threw ${describeThrown(cause)}`, { cause });
}

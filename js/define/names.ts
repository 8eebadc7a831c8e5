import { PreceptError } from '../errors.ts';
import { describe, describeChoices } from './describe.ts';
import type { DataPlan } from './plan.ts';

const LONGEST_NAME = 255;

/** Names reach the core as UTF-8, where a NUL or half a surrogate pair would not survive. */
function nameProblem(name: unknown): string | undefined {
  if (typeof name !== 'string') return 'must be a string';
  if (name.trim() === '') return 'cannot be blank';
  if (name.length > LONGEST_NAME) return `can have at most ${String(LONGEST_NAME)} characters`;
  if (/[\p{Cc}\p{Cs}]/u.test(name)) return 'cannot hold control characters or lone surrogates';
  return undefined;
}

export function checkName(
  kind: DataPlan['kind'] | 'archetype' | 'rule' | 'ruleSet',
  name: unknown,
) {
  const problem = nameProblem(name);
  if (problem === undefined) return;
  throw new PreceptError(
    kind === 'rule' || kind === 'ruleSet' ? 'invalid-rule' : 'invalid-definition',
    `${kind}(): the name ${problem}, but got ${describe(name)}`,
  );
}

/** Makes an error from a problem that reads on from the name of what is being defined. */
export type Refuse = (problem: string) => Error;

/** Whether `value` is an object literal, from this realm or another, or a module namespace. */
export function isPlainObject(value: unknown): value is Record<string, unknown> {
  if (typeof value !== 'object' || value === null) return false;
  const prototype = Object.getPrototypeOf(value) as unknown;
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

/**
 * The entries of a table of fields, parts or terms. Its keys become keys of ordinary objects, so
 * those that every object inherits are refused: leaving one out of a command would be impossible.
 */
export function namedEntries(
  table: unknown,
  noun: 'field' | 'part' | 'query key',
  refuse: Refuse,
): [string, unknown][] {
  if (!isPlainObject(table)) {
    const found = describe(table);
    throw refuse(
      found === 'an object'
        ? `needs its ${noun}s in a plain object, with no class and no "__proto__" key`
        : `needs its ${noun}s in an object, but got ${found}`,
    );
  }
  if (Object.getOwnPropertySymbols(table).length > 0 && describe(table) !== 'Module') {
    throw refuse(`needs its ${noun}s in an object with string keys, but got ${describe(table)}`);
  }
  const entries = Object.entries(table);
  for (const [key] of entries) {
    const problem = key in Object.prototype ? 'belongs to every object' : nameProblem(key);
    if (problem !== undefined) {
      throw refuse(`cannot have a ${noun} named ${describe(key)}: the name ${problem}`);
    }
  }
  return entries;
}

/**
 * Checks that `options` is absent, or a plain object with only `known` keys.
 *
 * @param place says whose options they are, such as ` in near()`, unless `refuse` does.
 */
export function checkOptions(
  options: unknown,
  known: readonly string[],
  refuse: Refuse,
  place = '',
): Record<string, unknown> {
  if (options === undefined) return {};
  if (!isPlainObject(options)) {
    throw refuse(`needs a plain object of options${place}, but got ${describe(options)}`);
  }
  const unknown = Object.keys(options).find((key) => !known.includes(key));
  if (unknown === undefined) return options;
  throw refuse(
    `has the unknown option ${describe(unknown)}${place}; the options are ${describeChoices(known)}`,
  );
}

import { RuleError } from '../errors.ts';
import { describe } from './describe.ts';
import { namedEntries } from './names.ts';
import type { TermPlan } from './plan.ts';
import { describeTerm, tryTermPlan } from './terms.ts';

const WRITTEN_TWICE = 'their commands could disagree, so keep one';

/** Why two terms cannot share a query. `not(C)` beside `maybe(write(C))` can: it adds `C` once. */
function clash(a: TermPlan, b: TermPlan): string | undefined {
  if (a.subject === 'entity' && b.subject === 'entity') {
    return a.access === 'write' && b.access === 'write' ? WRITTEN_TWICE : undefined;
  }
  if (a.subject !== 'data' || b.subject !== 'data' || a.data !== b.data) return undefined;
  if (a.access === 'write' && b.access === 'write') return WRITTEN_TWICE;
  const contradictory = (a.access === 'not') !== (b.access === 'not') && !a.optional && !b.optional;
  return contradictory ? 'nothing can match both' : undefined;
}

export function planQuery(rule: string, query: unknown): TermPlan[] {
  const refuse = (problem: string) => new RuleError('invalid-rule', rule, problem);
  const terms: TermPlan[] = [];
  for (const [key, value] of namedEntries(query, 'query key', refuse)) {
    const plan = tryTermPlan(value);
    if (plan === undefined) {
      throw refuse(
        `has ${describe(value)} under the query key ${describe(key)}; ` +
          'use a term such as read(Position) or write(Position)',
      );
    }
    const term = { ...plan, key };
    for (const earlier of terms) {
      const reason = clash(earlier, term);
      if (reason === undefined) continue;
      throw refuse(
        `has both ${earlier.key}: ${describeTerm(earlier)} and ${key}: ${describeTerm(term)}; ${reason}`,
      );
    }
    terms.push(term);
  }
  return terms;
}

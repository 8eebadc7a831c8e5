/** Keeps presentation components, which peers and rollbacks do not agree on, out of the state. */

import { describe } from './describe.ts';
import type { Refuse } from './names.ts';
import { keyPath } from './paths.ts';
import { isPresentation, type DataPlan, type TermPlan } from './plan.ts';

/** A presentation component that the term reads, writes or filters by. Spawning one does not count. */
function presentationSeenBy(term: TermPlan): DataPlan | undefined {
  if (term.subject === 'anyOf') return term.components.find(isPresentation);
  return 'data' in term && isPresentation(term.data) ? term.data : undefined;
}

/** The term's name if it has a cursor, since a cursor's position is part of the state. */
function historyReadBy(term: TermPlan): string | undefined {
  if (term.subject === 'removed') return 'removed';
  return term.subject === 'data' ? term.since : undefined;
}

function changesState(term: TermPlan): boolean {
  if (term.subject === 'spawns' || term.subject === 'emits') return true;
  return 'access' in term && term.access === 'write' && !presentationSeenBy(term);
}

/** A rule that sees a presentation component may change nothing else. */
export function checkPresentationTerms(terms: readonly TermPlan[], refuse: Refuse): void {
  const command = terms.findIndex(changesState);
  for (const term of terms) {
    const seen = presentationSeenBy(term);
    if (seen === undefined) continue;
    const history = historyReadBy(term);
    if (history !== undefined) {
      throw refuse(
        `cannot use ${history}() on the presentation component ${seen.name}; ` +
          'follow it with a subscription or a feed',
      );
    }
    if (command < 0) continue;
    throw refuse(
      `uses the presentation component ${seen.name}, so it cannot also change the state, as ` +
        `${describe(keyPath(terms, command))} would; move that to a rule of its own`,
    );
  }
}

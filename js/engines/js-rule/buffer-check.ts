import type { Column } from '../../define/values.ts';
import { VisitError } from '../interface/visit-error.ts';

/** Any world of the core may grow its memory, which empties every typed array over it. */
export function checkStillThere(elements: Column, path: string): void {
  if (elements.length > 0) return;
  throw new VisitError(
    `lost \`${path}\` when a call of another world grew the memory; make that call outside the rule`,
    'rule-failed',
  );
}

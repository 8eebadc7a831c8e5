/** A JS rule's own loop over the matches of a frame. */

import type { ReadTest } from '../../../compiler/source/input-use.ts';
import type { FrameLayout } from '../core/bindings.ts';
import type { RulePlan } from '../../../define/plan.ts';
import { truthOf, type JsRule } from '../../js-rule/js-rule.ts';
import { termAt } from '../../js-rule/term-tree.ts';
import type { FrameMatch } from '../frame-match.ts';
import { MASK_BYTES, type FrameCursor } from '../frame.ts';
import type { Handles } from '../handles.ts';
import { callOf } from './call.ts';
import { updatesOf } from './commands.ts';
import { Script } from './script.ts';
import { Terms } from './terms.ts';

/** What the query needs of a resource that the rule itself may add or remove. */
export interface ResourceNeed {
  readonly term: number;
  readonly present: boolean;
}

export interface LoopSubject {
  readonly plan: RulePlan;
  readonly rule: JsRule;
  /** The list whose condition the loop tests, unless it runs the rule's own functions. */
  readonly list: number | undefined;
  readonly isRead: ReadTest;
  readonly needs: readonly ResourceNeed[];
  readonly handles: Handles;
}

/** `match` is the name of the `FrameMatch`. */
export type LoopParts = LoopSubject & { script: Script; terms: Terms; match: string };

/** Returns `false` if the rule has ended its own run. `known` says that the condition has been tested already. */
export type FrameLoop = (known: boolean) => boolean;

/** Source for the truth of the condition, after some statements; or nothing, if there is none. */
function conditionOf(parts: LoopParts): { call: string; holds: string } | undefined {
  const { plan, list, script } = parts;
  const term = list === undefined ? undefined : termAt(plan, list);
  const own = plan.when && { test: plan.when, uses: plan.uses };
  const condition = term && 'when' in term ? term.when : own;
  return (
    condition && {
      call: callOf(parts, condition, true, list),
      holds: `(result === true || (result !== false && ${script.constant(truthOf)}(result)))`,
    }
  );
}

function visitOf(parts: LoopParts, commits: boolean): string {
  const { plan, rule, script, terms, match, needs } = parts;
  const condition = conditionOf(parts);
  const ends = needs.map(
    ({ term, present }) => `if ((${terms.presence(term)}) !== ${String(present)}) return false;`,
  );
  return `${ends.join('\n')}
    ${condition ? `if (!known) { ${condition.call} if (!${condition.holds}) continue; }` : ''}
    ${callOf(parts, { test: plan.body, uses: plan.uses }, false)}
    if (result === undefined || result === false) continue;
    ${updatesOf(parts, 'continue')}
    ${script.constant(rule.commands)}.read(result, ${match}, ${match});
    ${commits ? `${match}.commit();` : ''}
    data = ${terms.frame}.wholeView();`;
}

function testOf(parts: LoopParts): string {
  const condition = conditionOf(parts);
  const clear = `${parts.terms.frame}.setLane(matches, false);`;
  return condition ? `${condition.call} if (!${condition.holds}) ${clear}` : '';
}

/** @param onlyTests whether it is for `Phase::condition`. */
export function generateLoop(
  subject: LoopSubject,
  cursor: FrameCursor,
  frameMatch: FrameMatch,
  layout: FrameLayout,
  onlyTests: boolean,
): FrameLoop | undefined {
  const script = new Script();
  const terms = new Terms(script, cursor, layout);
  const parts = { ...subject, script, terms, match: script.constant(frameMatch) };
  const visit = onlyTests ? testOf(parts) : visitOf(parts, layout.commits);
  const { frame } = terms;
  const { frameMatches, frameBlocks, blocksPerPage, lanesPerBlock } = cursor.abi;
  const hasRandom = subject.plan.terms.some((term) => term.subject === 'random');
  // A commit may change which later lanes match.
  const rest = layout.commits ? 'data.getInt32(mask, true) & (-2 << bit)' : 'lanes & (lanes - 1)';
  const source = `(known) => {
    let data = ${frame}.wholeView();
    const matches = ${frame}.address + ${frameMatches};
    ${[...terms.perFrame].join('\n')}
    for (let block = 0; block < ${blocksPerPage}; block++) {
      if (((data.getUint8(${frame}.address + ${frameBlocks} + (block >> 3)) >> (block & 7)) & 1) === 0) continue;
      ${frame}.block = block;
      ${[...terms.perBlock].join('\n')}
      for (let first = 0; first < ${lanesPerBlock}; first += 32) {
        const mask = matches + block * ${MASK_BYTES} + (first >> 3);
        for (let lanes = data.getInt32(mask, true), bit = 0; lanes !== 0; lanes = ${rest}) {
          bit = 31 - Math.clz32(lanes & -lanes);
          const lane = (${frame}.lane = first + bit);
          ${hasRandom ? `${script.constant(subject.rule.inputs)}.randomCalls = 0;` : ''}
          let result;
          ${terms.refresh}
          ${visit}
        }
      }
    }
    return true;
  }`;
  return script.evaluate(subject.plan.name, source) as FrameLoop | undefined;
}

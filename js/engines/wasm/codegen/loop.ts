/** A JS rule's own loop over some matches of a frame. */

import type { AssumedUse, ReadTest } from '../../../compiler/source/input-use.ts';
import type { FrameLayout } from '../core/bindings.ts';
import type { RulePlan } from '../../../define/plan.ts';
import { truthOf, type JsRule } from '../../js-rule/js-rule.ts';
import { termAt } from '../../js-rule/term-tree.ts';
import type { FrameMatch } from '../frame-match.ts';
import { MASK_BYTES, type FrameCursor, type LaneLoop } from '../frame.ts';
import type { Handles } from '../handles.ts';
import { callOf } from './call.ts';
import { commandsOf } from './commands.ts';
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
  readonly assumed: AssumedUse;
  /** Called after a visit in which the assumptions did not hold. */
  readonly distrust: () => void;
  readonly needs: readonly ResourceNeed[];
  readonly handles: Handles;
}

/** `match` is the name of the `FrameMatch`. */
export type LoopParts = LoopSubject & { script: Script; terms: Terms; match: string };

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
  // A commit may make rows past the end of a view of shared memory.
  const commit = commits ? `if (${match}.commit()) ${terms.cursor}.wholeView();` : '';
  return `${ends.length > 0 ? terms.refresh : ''} ${ends.join('\n')}
    ${condition ? `if (!known) { ${condition.call} if (!${condition.holds}) continue; }` : ''}
    ${callOf(parts, { test: plan.body, uses: plan.uses }, false)}
    if (result === undefined || result === false) continue;
    if (isAssumed) ${commandsOf(parts, `${commit} continue;`)}
    ${script.constant(rule.commands)}.read(result, ${match}, ${match});
    ${commit}`;
}

function testOf(parts: LoopParts): string {
  const condition = conditionOf(parts);
  const clear = `${parts.terms.cursor}.setLane(matches, false);`;
  return condition ? `${condition.call} if (!${condition.holds}) ${clear}` : '';
}

/** @param onlyTests whether it is for `Phase::condition`. */
export function generateLoop(
  subject: LoopSubject,
  cursor: FrameCursor,
  frameMatch: FrameMatch,
  layout: FrameLayout,
  onlyTests: boolean,
): LaneLoop | undefined {
  const script = new Script();
  const terms = new Terms(script, cursor, layout);
  const parts = { ...subject, script, terms, match: script.constant(frameMatch) };
  const visit = onlyTests ? testOf(parts) : visitOf(parts, layout.commits);
  const { frameMatches, lanesPerBlock } = cursor.abi;
  const hasRandom = subject.plan.terms.some((term) => term.subject === 'random');
  // V8 keeps to integers where it sees `|` and `imul`. A commit may change which later lanes match.
  const mask = `matches + block * ${MASK_BYTES} + (first >> 3)`;
  const lanes = layout.commits ? `${terms.cursor}.word(${mask})` : 'lanes';
  const source = `(place, given, known) => {
    const block = place >> ${Math.log2(lanesPerBlock)}, first = place & ${lanesPerBlock - 1};
    let data;
    ${terms.refresh}
    const frame = ${terms.cursor}.address, matches = frame + ${frameMatches};
    ${[...terms.declarations].join('\n')}
    for (let bit = 0, lanes = given | 0; lanes !== 0; lanes = ${lanes} & (-2 << bit)) {
      bit = 31 - Math.clz32(lanes & Math.imul(lanes, -1));
      const lane = (${terms.cursor}.lane = first + bit);
      ${hasRandom ? `${script.constant(subject.rule.inputs)}.randomCalls = 0;` : ''}
      let result, isAssumed = true;
      ${visit}
    }
    return true;
  }`;
  return script.evaluate(subject.plan.name, source) as LaneLoop | undefined;
}

import type { Address, Core, FrameVisitor, TermShape } from '../../core/bindings.ts';
import { describe } from '../../define/describe.ts';
import type { RulePlan, TermPlan } from '../../define/plan.ts';
import { describeTerm } from '../../define/terms.ts';
import { isRecord } from '../../define/values.ts';
import { RuleError } from '../../errors.ts';
import { isNoCommand, unknownName } from './commands.ts';
import { bindTerm, ResourceTerm, type BoundTerm } from './terms.ts';
import { MASK_BYTES, Visit, VisitError } from './visit.ts';

const FAULT = 1;

const accessOf = (term: TermPlan) => (term.subject === 'spawns' ? 'write' : term.access);

function gather(terms: readonly BoundTerm[]): Record<string, unknown> {
  const input: Record<string, unknown> = {};
  for (const term of terms) input[term.key] = term.read();
  return input;
}

/**
 * Runs a rule's own functions on the matches of a frame, one at a time in slot order, and gives
 * their commands to the core as a compiled kernel does. It defines what compiled rules must equal.
 */
export class JsKernel implements FrameVisitor {
  readonly #plan: RulePlan;
  readonly #visit: Visit;
  #whenTerms: BoundTerm[] = [];
  #bodyTerms: BoundTerm[] = [];
  #writable = new Map<string, BoundTerm>();
  /** What the query needs of the resources that the rule itself may add or remove. */
  #needs: { resource: ResourceTerm; present: boolean }[] = [];
  #thrown: unknown;

  constructor(core: Core, plan: RulePlan) {
    this.#plan = plan;
    this.#visit = new Visit(core);
  }

  prepare(shapes: readonly TermShape[]): void {
    const { terms } = this.#plan;
    this.#whenTerms = [];
    this.#bodyTerms = [];
    this.#needs = [];
    terms.forEach((plan, index) => {
      const access = accessOf(plan);
      if (access === 'has' || access === 'not') return;
      const term = bindTerm(this.#visit, index, plan, shapes[index] as TermShape);
      this.#whenTerms.push(term);
      if (access !== 'check') this.#bodyTerms.push(term);
      if (access !== 'write') return;
      this.#writable.set(plan.key, term);
      if (!(term instanceof ResourceTerm)) return;
      for (const other of terms) {
        if (other.subject !== 'data' || other.data !== term.plan.data || other.optional) continue;
        this.#needs.push({ resource: term, present: other.access !== 'not' });
      }
    });
  }

  run(frame: Address): number {
    const visit = this.#visit;
    visit.frame = frame;
    try {
      return this.#visitFrame() ? visit.abi.done : visit.abi.idle;
    } catch (thrown) {
      this.#thrown = thrown;
      return FAULT;
    } finally {
      visit.frame = 0;
    }
  }

  /** The error for the run that has just returned a fault. */
  takeFault(): RuleError {
    const cause = this.#thrown;
    this.#thrown = undefined;
    const { name } = this.#plan;
    if (cause instanceof VisitError) return new RuleError(cause.code, name, cause.message);
    const what = cause instanceof Error ? `${cause.name}: ${cause.message}` : describe(cause);
    return new RuleError('rule-failed', name, `threw ${what}`, { cause });
  }

  /** Returns `false` if the rule has ended its own run, by adding or removing a resource. */
  #visitFrame(): boolean {
    const visit = this.#visit;
    const { abi, frame } = visit;
    for (let block = 0; block < abi.blocksPerPage; block++) {
      if (!visit.hasBit(frame + abi.frameBlocks, block)) continue;
      visit.block = block;
      for (const term of this.#whenTerms) term.enterBlock?.();
      const matches = frame + abi.frameMatches + block * MASK_BYTES;
      for (let lane = 0; lane < abi.lanesPerBlock; lane++) {
        if (!visit.hasBit(matches, lane)) continue;
        for (const { resource, present } of this.#needs) {
          if (resource.present() !== present) return false;
        }
        visit.lane = lane;
        visit.randomCalls = 0;
        this.#visitMatch();
      }
    }
    return true;
  }

  #visitMatch(): void {
    const { when, body, uses } = this.#plan;
    if (when && !when(gather(this.#whenTerms), uses)) return;
    const result = body(gather(this.#bodyTerms), uses);
    if (isNoCommand(result) || result === null) return;
    if (!isRecord(result)) {
      throw new VisitError(
        `returned ${describe(result)}; a body returns a plain object of commands, or undefined or false for none`,
      );
    }
    for (const key in result) {
      const command = result[key];
      const term = this.#writable.get(key);
      if (term === undefined) this.#checkUnwritable(key, command);
      else if (!isNoCommand(command)) term.apply?.(command);
    }
  }

  #checkUnwritable(key: string, command: unknown): void {
    const { terms } = this.#plan;
    const term = terms.find((candidate) => candidate.key === key);
    if (term === undefined) {
      const keys = terms.map((known) => known.key);
      throw unknownName(key, 'its query', 'key', keys);
    }
    if (isNoCommand(command)) return;
    throw new VisitError(
      `returned a command under \`${key}\`, which is ${describeTerm(term)}; only write and spawns take commands`,
    );
  }
}

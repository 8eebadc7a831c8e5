import type { ReadTest } from '../../compiler/source/input-use.ts';
import type { Address, FrameLayout, FrameVisitor } from './core/bindings.ts';
import type { RulePlan } from '../../define/plan.ts';
import type { JsRule } from '../js-rule/js-rule.ts';
import {
  generateLoop,
  type FrameLoop,
  type LoopSubject,
  type ResourceNeed,
} from './codegen/loop.ts';
import { FrameMatch } from './frame-match.ts';
import { FrameCursor } from './frame.ts';
import type { Bridge } from './bridge.ts';

/** What a rule's code last threw, by the status that stands for it. */
export type Faults = Map<number, unknown>;

const FAULT = 1;
/** It differs from `FAULT`, since views are also closed after a fault. */
const CLOSE_FAULT = 2;

/** Runs a rule's own functions, or one list's condition, on a frame's matches in order. */
export class JsKernel implements FrameVisitor {
  readonly hasCondition: boolean;
  readonly opens: boolean;
  readonly #bridge: Bridge;
  readonly #plan: RulePlan;
  readonly #rule: JsRule;
  readonly #list: number | undefined;
  readonly #cachedTerms: number[] | undefined;
  readonly #faults: Faults;
  readonly #frame: FrameCursor;
  readonly #needs: readonly ResourceNeed[];
  readonly #subject: LoopSubject;
  #layout!: FrameLayout;
  #match!: FrameMatch;
  /** The loops for whole visits and for the condition alone. Each is made when it is first wanted. */
  readonly #loops: (FrameLoop | undefined)[] = [];

  constructor(
    bridge: Bridge,
    plan: RulePlan,
    rule: JsRule,
    isRead: ReadTest,
    list: number | undefined,
    cachedTerms: number[] | undefined,
    faults: Faults,
  ) {
    const lastsForRun =
      rule.inputs.lendsBuffers() ||
      plan.terms.some(({ subject }) => subject === 'view' || subject === 'all');
    this.hasCondition = list !== undefined || plan.when !== undefined;
    this.opens = list === undefined && (lastsForRun || plan.combine !== undefined);
    this.#bridge = bridge;
    this.#plan = plan;
    this.#rule = rule;
    this.#list = list;
    this.#cachedTerms = cachedTerms;
    this.#faults = faults;
    this.#frame = new FrameCursor(bridge.channel);
    this.#needs = list === undefined ? resourceNeeds(plan) : [];
    this.#subject = { plan, rule, list, isRead, needs: this.#needs, handles: bridge.handles };
  }

  prepare(layout: FrameLayout): number[] | undefined {
    this.#layout = layout;
    this.#match = new FrameMatch(this.#bridge, this.#frame, this.#plan, layout);
    return this.#cachedTerms;
  }

  open(frame: Address): number {
    return this.#attempt(frame, FAULT, () => {
      this.#rule.open(this.#match);
    });
  }

  close(): number {
    return this.#attempt(0, CLOSE_FAULT, () => {
      this.#rule.close();
    });
  }

  combine(frame: Address, layout: FrameLayout, members: number[]): number {
    return this.#attempt(frame, FAULT, () => {
      const match = new FrameMatch(this.#bridge, this.#frame, this.#plan, layout);
      for (const member of this.#rule.combine(match)) members.push(member);
    });
  }

  run(frame: Address): number {
    const { abi } = this.#frame;
    this.#frame.address = frame;
    const phase = this.#frame.word(frame + abi.framePhase) & 0xff;
    const onlyTests = phase === abi.conditionPhase;
    const match = this.#list === undefined ? this.#match : undefined;
    try {
      const loop = (this.#loops[Number(onlyTests)] ??= this.#makeLoop(onlyTests));
      return this.#rule.during(match, loop, phase === abi.bodyPhase) ? abi.done : abi.idle;
    } catch (thrown) {
      this.#faults.set(FAULT, thrown);
      return FAULT;
    }
  }

  #attempt(address: Address, fault: number, work: () => void): number {
    Object.assign(this.#frame, { address, block: 0, lane: 0 });
    try {
      work();
      return this.#frame.abi.done;
    } catch (thrown) {
      this.#faults.set(fault, thrown);
      return fault;
    }
  }

  #makeLoop(onlyTests: boolean): FrameLoop {
    // The visits of a rule's own `combine` have keys of their own in their input.
    const generated =
      this.#bridge.generatesCode && !this.#plan.combine
        ? generateLoop(this.#subject, this.#frame, this.#match, this.#layout, onlyTests)
        : undefined;
    return generated ?? ((known) => this.#visitFrame(onlyTests, known));
  }

  #visitFrame(onlyTests: boolean, known: boolean): boolean {
    const frame = this.#frame;
    const match = this.#match;
    const { abi, address } = frame;
    const matches = address + abi.frameMatches;
    for (frame.block = 0; frame.block < abi.blocksPerPage; frame.block++) {
      if (!frame.hasBit(address + abi.frameBlocks, frame.block)) continue;
      for (frame.lane = 0; frame.lane < abi.lanesPerBlock; frame.lane++) {
        if (!frame.hasLane(matches)) continue;
        if (onlyTests) {
          if (!this.#holds()) frame.setLane(matches, false);
          continue;
        }
        for (const { term, present } of this.#needs) {
          if (match.isPresent(term) !== present) return false;
        }
        this.#rule.visit(match, match, known);
        if (this.#layout.commits) match.commit();
      }
    }
    return true;
  }

  #holds(): boolean {
    const list = this.#list;
    return list === undefined ? this.#rule.test(this.#match) : this.#rule.admits(list, this.#match);
  }
}

function resourceNeeds({ terms }: RulePlan): ResourceNeed[] {
  return terms.flatMap((written, term) => {
    if (written.subject !== 'data' || written.data.kind !== 'resource') return [];
    if (written.access !== 'write') return [];
    return terms.flatMap((other) =>
      other.subject === 'data' && other.data === written.data && !other.optional
        ? { term, present: other.access !== 'not' }
        : [],
    );
  });
}

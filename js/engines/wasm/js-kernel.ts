import type { AssumedUse, InputUse } from '../../compiler/source/input-use.ts';
import type { Address, FrameLayout, FrameVisitor } from './core/bindings.ts';
import type { RulePlan } from '../../define/plan.ts';
import type { JsRule } from '../js-rule/js-rule.ts';
import { generateLoop, type LoopSubject, type ResourceNeed } from './codegen/loop.ts';
import { FrameMatch } from './frame-match.ts';
import { FrameCursor, WORD_BITS, type LaneLoop } from './frame.ts';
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
  readonly #use: InputUse;
  /** What loops count on, until one of the rule's helpers is found to have changed. */
  #assumed: AssumedUse | undefined;
  #layout!: FrameLayout;
  #match!: FrameMatch;
  /** The loops for whole visits and for the condition alone. Each is made when it is first wanted. */
  readonly #loops: (LaneLoop | undefined)[] = [];

  readonly #open = () => this.#rule.open(this.#match);
  readonly #close = () => this.#rule.close();

  constructor(
    bridge: Bridge,
    plan: RulePlan,
    rule: JsRule,
    [use, assumed]: readonly [InputUse, AssumedUse | undefined],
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
    this.#use = use;
    this.#assumed = assumed;
  }

  prepare(layout: FrameLayout): number[] | undefined {
    this.#layout = layout;
    this.#match = new FrameMatch(this.#bridge, this.#frame, this.#plan, layout);
    return this.#cachedTerms;
  }

  open(frame: Address): number {
    return this.#attempt(frame, FAULT, this.#open);
  }

  close(): number {
    return this.#attempt(0, CLOSE_FAULT, this.#close);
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
      const walk = () => this.#frame.walk(loop, phase === abi.bodyPhase);
      return this.#rule.during(match, walk) ? abi.done : abi.idle;
    } catch (thrown) {
      this.#faults.set(FAULT, thrown);
      return FAULT;
    }
  }

  #attempt(address: Address, fault: number, work: () => void): number {
    this.#frame.address = address;
    this.#frame.block = this.#frame.lane = 0;
    try {
      work();
      return this.#frame.abi.done;
    } catch (thrown) {
      this.#faults.set(fault, thrown);
      return fault;
    }
  }

  #makeLoop(onlyTests: boolean): LaneLoop {
    // The visits of a rule's own `combine` have keys of their own in their input.
    const generated =
      this.#bridge.generatesCode && !this.#plan.combine
        ? generateLoop(this.#subject(), this.#frame, this.#match, this.#layout, onlyTests)
        : undefined;
    return generated ?? ((place, _lanes, known) => this.#visit(place, onlyTests, known));
  }

  #subject(): LoopSubject {
    const assumed = this.#assumed ?? { ...this.#use, assumptions: [] };
    const distrust = () => {
      this.#assumed = undefined;
      this.#loops.length = 0;
    };
    const [plan, rule, list, needs] = [this.#plan, this.#rule, this.#list, this.#needs];
    const { handles } = this.#bridge;
    return { plan, rule, list, needs, handles, isRead: this.#use.isRead, assumed, distrust };
  }

  #visit(place: number, onlyTests: boolean, known: boolean): boolean {
    const frame = this.#frame;
    const match = this.#match;
    const matches = frame.address + frame.abi.frameMatches;
    const first = place % frame.abi.lanesPerBlock;
    for (frame.lane = first; frame.lane < first + WORD_BITS; frame.lane++) {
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

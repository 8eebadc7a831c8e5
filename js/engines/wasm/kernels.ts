/** A rule's functions in the form that the core takes: compiled, or as visitors of frames. */

import { assumedUse, inputUse } from '../../compiler/source/input-use.ts';
import { compileCondition, compileRule, isPureCondition } from '../../compiler/index.ts';
import type { Snapshots } from '../../compiler/source/snapshots.ts';
import type { KernelSpec, RuleSpec } from './core/bindings.ts';
import type { Precision, RulePlan } from '../../define/plan.ts';
import type { RuleError } from '../../errors.ts';
import { JsRule } from '../js-rule/js-rule.ts';
import { conditionTerms } from '../js-rule/term-tree.ts';
import { ruleFailure } from '../interface/visit-error.ts';
import { JsKernel, type Faults } from './js-kernel.ts';
import { kernelHost } from './kernel-host.ts';
import type { Bridge } from './bridge.ts';

/** A failure names only the rule, so each of its kernels has this many statuses to itself. */
const FAULTS_PER_KERNEL = 1 << 20;

export interface Kernels {
  readonly main: KernelSpec;
  readonly conditions: RuleSpec['conditions'];
  /** The outer values that compiled code has built in. */
  readonly snapshots?: Snapshots;
  /** The error for a kernel's status. A C++ rule has none, since it throws. */
  faultError?(status: number): RuleError;
}

const listsWithConditions = ({ terms }: RulePlan) =>
  terms.flatMap((term, list) => ('when' in term && term.when ? list : []));

export function compileKernels(
  plan: RulePlan,
  precision: Precision,
  handleOf: (text: string) => number,
  bridge: Bridge,
): Kernels {
  const lists = listsWithConditions(plan);
  const compiled = [
    compileRule(plan, handleOf),
    ...lists.map((list) => compileCondition(plan, list, handleOf)),
  ];
  const [main, ...others] = compiled.map(({ program, constants }, index) => ({
    program,
    fast: precision === 'fast',
    host: kernelHost(bridge, constants),
    faultBase: index * FAULTS_PER_KERNEL,
  }));
  return {
    main,
    conditions: others.map((kernel, index) => ({ list: lists[index], kernel })),
    snapshots: new Map(compiled.flatMap(({ snapshots }) => [...snapshots])),
    faultError: (status) =>
      compiled[Math.floor(status / FAULTS_PER_KERNEL)].faultError(status % FAULTS_PER_KERNEL),
  };
}

/** The terms on which a JS condition depends, if its results may be cached. */
function cachedTerms(plan: RulePlan, list: number | undefined): number[] | undefined {
  const terms = plan.impure ? undefined : conditionTerms(plan, list);
  return terms && (plan.impure === false || isPureCondition(plan, list)) ? terms : undefined;
}

export function jsKernels(plan: RulePlan, bridge: Bridge): Kernels {
  const use = inputUse(plan);
  const assumed = bridge.generatesCode ? assumedUse(plan) : undefined;
  const rule = new JsRule(plan, use.exposed);
  const faults: Faults = new Map();
  const kernel = (list?: number) => ({
    visitor: new JsKernel(
      bridge,
      plan,
      rule,
      [use, assumed],
      list,
      cachedTerms(plan, list),
      faults,
    ),
  });
  return {
    main: kernel(),
    conditions: listsWithConditions(plan).map((list) => ({ list, kernel: kernel(list) })),
    faultError(status) {
      const thrown = faults.get(status);
      faults.clear();
      return ruleFailure(plan.name, thrown);
    },
  };
}

/** `cpp` is the rule's number in its core. */
export function cppKernels(plan: RulePlan, cpp: number): Kernels {
  return {
    main: { cpp },
    conditions: listsWithConditions(plan).map((list) => ({ list, kernel: { cpp, list } })),
  };
}

/** `precept-ecr/cpp`: the rules of a core that `precept_add_core` built. */

import { isCoreSource, type CoreSource } from '../engines/wasm/core/load.ts';
import type { TYPES } from '../define/brand.ts';
import { dataPlan, type Definition } from '../define/data.ts';
import { describe, describeChoices } from '../define/describe.ts';
import { TIME_PLAN, type DataPlan } from '../define/plan.ts';
import { rulePlan, sealRule, type Rule } from '../define/rule.ts';
import { sealRuleSet, type RuleSet } from '../define/rule-set.ts';
import { PreceptError } from '../errors.ts';
import { VERSION } from '../generated/version.ts';
import { badArgument } from '../world/arguments.ts';
import { describeClash } from '../world/registry.ts';
import type { CppRunnable } from './manifest.ts';
import { planCppRule } from './plan.ts';

/** The default export of what `precept_add_core` built. `Name` is its rules' and workloads'. */
export interface CppCore<Name extends string = string> extends CoreSource {
  readonly [TYPES]: { readonly name: Name };
}

interface BuiltCore extends CoreSource {
  readonly version: string;
  readonly manifest: readonly CppRunnable[];
}

function manifestOf(core: unknown): readonly CppRunnable[] {
  if (!isCoreSource(core)) {
    throw badArgument('cppRules', 'the default export of what precept_add_core built', core);
  }
  const { version, manifest } = core as BuiltCore;
  if (version === VERSION) return manifest;
  throw new PreceptError(
    'invalid-argument',
    `this core was built with precept-ecr ${version}, but this is ${VERSION}; build it again`,
  );
}

function plansByName(definitions: unknown): Map<string, DataPlan> {
  if (!Array.isArray(definitions)) {
    throw badArgument('cppRules', 'an array of definitions after the core', definitions);
  }
  const byName = new Map([[TIME_PLAN.name, TIME_PLAN]]);
  for (const definition of definitions) {
    const plan = dataPlan(definition, 'cppRules', 'component', 'resource', 'event');
    if ((byName.get(plan.name) ?? plan) !== plan) {
      throw new PreceptError('duplicate-name', describeClash(plan));
    }
    byName.set(plan.name, plan);
  }
  return byName;
}

/**
 * Joins a core's structs to the `definitions` of the same names. The result gives a C++ rule or
 * workload by name, the same one each time, for any world that is created with that `core`. It
 * throws a `RuleError` if the rule uses a struct that has no definition here, or differs from it.
 */
export function cppRules<Name extends string>(
  core: CppCore<Name>,
  definitions: readonly Definition[],
): (name: Name) => Rule | RuleSet {
  const manifest = manifestOf(core);
  const byName = plansByName(definitions);
  const made = new Map<string, Rule | RuleSet>();

  function make(name: string): Rule | RuleSet {
    const number = manifest.findIndex((runnable) => runnable.name === name);
    if (number < 0) {
      const names = describeChoices(manifest.map((runnable) => runnable.name));
      throw new PreceptError(
        'invalid-argument',
        `the core has no rule or workload ${describe(name)}; it has ${names}`,
      );
    }
    const { members, hasCondition } = manifest[number];
    const plan = planCppRule(manifest[number], { core, number }, byName);
    if (members === undefined) return sealRule(plan);
    return sealRuleSet({
      kind: 'set',
      name,
      members: members.map((member) => rulePlan(cppRule(member), 'cppRules')),
      gate: hasCondition ? plan : undefined,
    });
  }

  function cppRule(name: string): Rule | RuleSet {
    const runnable = made.get(name) ?? make(name);
    made.set(name, runnable);
    return runnable;
  }
  return cppRule;
}

import { isCoreSource, type CoreSource } from '../engines/wasm/core/load.ts';
import { dataPlan, type Definition } from '../define/data.ts';
import { describe, describeChoices } from '../define/describe.ts';
import type { DataPlan, Precision, RunMode } from '../define/plan.ts';
import { rulePlan, tryRulePlan, type Rule } from '../define/rule.ts';
import type { RuleSet } from '../define/rule-set.ts';
import { isRecord } from '../define/values.ts';
import { PreceptError } from '../errors.ts';
import type { EngineSettings, Runnable } from '../engines/interface/engine.ts';
import type { Store } from '../engines/interface/store.ts';
import { MAX_THREADS, ORIGIN_COUNT } from '../generated/constants.ts';
import { badArgument } from './arguments.ts';

/** The options of `createWorld`. Any other is refused. */
export interface WorldOptions {
  /** What `tick` runs. They take effect in this order. */
  readonly rules?: readonly (Rule | RuleSet)[] | undefined;
  /**
   * Definitions to register at once, as a load needs those that no listed rule mentions. Any other
   * is registered when it is first used. A rule or set here is known but not listed.
   */
  readonly components?: readonly (Definition | Rule | RuleSet)[] | undefined;
  /**
   * From 1 (the default) to 64, counting the caller's thread; `'auto'` uses the machine's cores.
   * Where threads cannot start, the world runs on one and `info.reason` says why.
   */
  readonly threads?: number | 'auto' | undefined;
  /** A safe integer that decides what `Random` gives. The default is 0. */
  readonly seed?: number | undefined;
  /** `'js'` runs every rule as JavaScript, even one that asks for `'wasm'`. */
  readonly run?: RunMode | undefined;
  /** For compiled rules that state none of their own. The default is `'exact'`. */
  readonly precision?: Precision | undefined;
  /**
   * Whether JS rules, `get` and `set` may use `new Function` to run faster, which is the default. The
   * results are the same. With `false`, a content security policy has no attempt to report.
   */
  readonly generateCode?: boolean | undefined;
  /** From 0 (the default) to 15. Worlds of different origins give out different ids. */
  readonly origin?: number | undefined;
  /** In bytes. A call or a tick that needs more throws `out-of-memory`. */
  readonly maxMemory?: number | undefined;
  /** Where the state is kept, such as `objectStore()`. The default is the WebAssembly store. */
  readonly store?: Store | undefined;
  /** A core with C++ rules, in place of the package's own: what `precept_add_core` built. */
  readonly core?: CoreSource | undefined;
}

/** Options that have been checked, with their defaults. */
export interface Settings extends EngineSettings {
  readonly rules: readonly Runnable[];
  readonly unlisted: readonly Runnable[];
  readonly definitions: readonly DataPlan[];
  readonly store: Store | undefined;
  readonly core: CoreSource | undefined;
}

const OPTIONS = [
  'rules',
  'components',
  'threads',
  'seed',
  'run',
  'precision',
  'generateCode',
  'origin',
  'maxMemory',
  'store',
  'core',
];

const refuse = (wanted: string, found: unknown) => badArgument('createWorld', wanted, found);

const isRule = (value: unknown) => tryRulePlan(value) !== undefined;

const isThreadCount = (value: unknown): value is number =>
  typeof value === 'number' && Number.isInteger(value) && value >= 1 && value <= MAX_THREADS;

export function worldSettings(options: unknown): Settings {
  if (!isRecord(options)) throw refuse('an object of options', options);
  const unknown = Object.keys(options).find((key) => !OPTIONS.includes(key));
  if (unknown !== undefined) {
    throw new PreceptError(
      'invalid-argument',
      `createWorld() has no option ${describe(unknown)}; it has ${describeChoices(OPTIONS)}`,
    );
  }

  const { rules = [], components = [], threads = 1, seed = 0, origin = 0 } = options;
  const {
    run = 'wasm',
    precision = 'exact',
    generateCode = true,
    maxMemory,
    store,
    core,
  } = options;
  if (!Array.isArray(rules)) throw refuse('an array as `rules`', rules);
  if (!Array.isArray(components)) throw refuse('an array as `components`', components);
  if (threads !== 'auto' && !isThreadCount(threads)) {
    throw refuse(
      `"auto" or a whole number from 1 to ${String(MAX_THREADS)} as \`threads\``,
      threads,
    );
  }
  if (typeof seed !== 'number' || !Number.isSafeInteger(seed)) {
    throw refuse('a safe integer as `seed`', seed);
  }
  if (
    typeof origin !== 'number' ||
    !Number.isInteger(origin) ||
    origin < 0 ||
    origin >= ORIGIN_COUNT
  ) {
    throw refuse(`a whole number from 0 to ${String(ORIGIN_COUNT - 1)} as \`origin\``, origin);
  }
  if (run !== 'wasm' && run !== 'js') throw refuse('"wasm" or "js" as `run`', run);
  if (precision !== 'exact' && precision !== 'fast') {
    throw refuse('"exact" or "fast" as `precision`', precision);
  }
  if (typeof generateCode !== 'boolean') throw refuse('a boolean as `generateCode`', generateCode);
  if (maxMemory !== undefined && !(typeof maxMemory === 'number' && maxMemory >= 1)) {
    throw refuse('a positive number of bytes as `maxMemory`', maxMemory);
  }
  if (store !== undefined && typeof (store as Partial<Store> | null)?.apply !== 'function') {
    throw refuse('a store as `store`, such as objectStore() from precept-ecr/object-store', store);
  }
  if (core !== undefined && (store !== undefined || !isCoreSource(core))) {
    throw refuse('what precept_add_core built as `core`, and then no `store`', core);
  }
  const given = Array.from<unknown>(components);
  return {
    rules: Array.from(rules, (rule) => rulePlan(rule, 'createWorld')),
    unlisted: given.filter(isRule).map((rule) => rulePlan(rule, 'createWorld')),
    definitions: given
      .filter((item) => !isRule(item))
      .map((definition) => dataPlan(definition, 'createWorld', 'component', 'resource', 'event')),
    threads,
    seed,
    origin,
    run,
    precision,
    generateCode,
    maxMemory,
    store: store as Store | undefined,
    core,
  };
}

import { loadCore } from '../core/load.ts';
import { describe } from '../define/describe.ts';
import { rulePlan } from '../define/rule.ts';
import { PreceptError } from '../errors.ts';
import type { Feed } from './batch.ts';
import { Channel } from './channel.ts';
import { checkId, DataAccess } from './data-access.ts';
import { explainRule, type Explanation } from './explain.ts';
import { CoreFeed } from './feed.ts';
import { badArgument, checkOptions, type Settings, type WorldOptions } from './options.ts';
import { CoreQuery, type LiveQuery } from './query.ts';
import { Registry } from './registry.ts';
import { RuleBook } from './rule-book.ts';
import { spawn, spawnMany } from './spawning.ts';
import type { World, WorldInfo } from './world.ts';

/**
 * Makes an empty world and compiles its rules. The first call loads the WebAssembly core, and the
 * first with several threads starts the workers; all worlds share both.
 *
 * Rejects with a `RuleError` for a rule that cannot be compiled, and with a `PreceptError` for a
 * bad option or for two definitions or rules with one name.
 */
export async function createWorld(options: WorldOptions = {}): Promise<World> {
  const settings = checkOptions(options);
  const { core, threads, reason } = await loadCore(settings.threads);
  const channel = new Channel(core, settings.seed, threads);
  try {
    return new CoreWorld(
      channel,
      settings,
      reason === undefined ? { threads } : { threads, reason },
    );
  } catch (error) {
    channel.dispose();
    throw error;
  }
}

/** Refuses an argument that would otherwise be ignored. */
function checkNoMore(call: string, takes: string, extra: unknown): void {
  if (extra === undefined) return;
  throw new PreceptError(
    'invalid-argument',
    `${call}() takes ${takes}, but also got ${describe(extra)}`,
  );
}

const hex = (bits: number) => bits.toString(16).padStart(8, '0');

/** Parameters are `unknown`, because callers in plain JavaScript may pass anything. */
class CoreWorld implements World {
  readonly info: WorldInfo;
  readonly #channel: Channel;
  readonly #registry: Registry;
  readonly #rules: RuleBook;
  readonly #data: DataAccess;

  constructor(channel: Channel, settings: Settings, info: WorldInfo) {
    this.info = Object.freeze(info);
    this.#channel = channel;
    this.#registry = new Registry(channel);
    this.#rules = new RuleBook(channel, this.#registry, settings);
    this.#data = new DataAccess(channel, this.#registry);
    this.#registry.numbersOf(settings.definitions);
    for (const rule of settings.rules) this.#rules.list(rule);
  }

  tick(dt: unknown): void {
    if (typeof dt !== 'number' || !(dt >= 0 && dt < Infinity)) {
      throw badArgument('tick', 'a finite time step, 0 or more', dt);
    }
    this.#rules.tick(dt);
  }

  run(rule: unknown, extra?: unknown): void {
    checkNoMore('run', 'one rule', extra);
    this.#rules.run(rulePlan(rule, 'run'));
  }

  spawn(...values: readonly unknown[]): number {
    return spawn(this.#channel, this.#registry, values);
  }

  spawnMany(count: number, ...values: readonly unknown[]): Float64Array {
    return spawnMany(this.#channel, this.#registry, count, values);
  }

  destroy(id: unknown): boolean {
    const channel = this.#channel;
    return (
      channel.check(channel.core._precept_destroy(channel.enter(), checkId('destroy', id))) === 1
    );
  }

  alive(id: unknown): boolean {
    const channel = this.#channel;
    return channel.check(channel.core._precept_alive(channel.enter(), checkId('alive', id))) === 1;
  }

  get(first: unknown, second?: unknown, extra?: unknown): never {
    checkNoMore('get', 'one definition', extra);
    // The overloads of `World` know the fields; here they are erased.
    return this.#data.get(first, second) as never;
  }

  has(first: unknown, second?: unknown, extra?: unknown): boolean {
    checkNoMore('has', 'one definition', extra);
    return this.#data.has(first, second);
  }

  set(first: unknown, second?: unknown, third?: unknown): void {
    this.#data.set(first, second, third);
  }

  remove(first: unknown, second?: unknown, extra?: unknown): boolean {
    checkNoMore('remove', 'one definition', extra);
    return this.#data.remove(first, second);
  }

  query(...terms: readonly unknown[]): LiveQuery {
    return new CoreQuery(this.#channel, this.#registry, terms);
  }

  watch(definitions: unknown, options?: unknown): Feed {
    checkNoMore('watch', 'one array and no options', options);
    return new CoreFeed(this.#channel, this.#registry, definitions);
  }

  hash(): string {
    const channel = this.#channel;
    channel.enter();
    const { high, low } = channel.checkObject(channel.handle.hash());
    return hex(high) + hex(low);
  }

  explain(): Explanation {
    const channel = this.#channel;
    channel.enter();
    const reports = channel.checkObject(channel.handle.explain());
    return { rules: reports.map((report) => explainRule(report, this.#rules, this.#registry)) };
  }

  dispose(): void {
    this.#channel.dispose();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }
}

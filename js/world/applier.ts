import type { Command } from '../batches/command.ts';
import { budgetFor } from '../define/limits.ts';
import { checkOptions } from '../define/names.ts';
import { asBytes } from '../define/typed-arrays.ts';
import { ALL_ENTITIES } from '../engines/interface/engine.ts';
import { PreceptError } from '../errors.ts';
import { originOf } from '../engines/interface/ids.ts';
import type { Applied } from '../engines/interface/results.ts';
import { badArgument, checkMaxBytes, refusal } from './arguments.ts';
import type { Batch } from './batch.ts';
import { CommandBudget } from './command-budget.ts';
import { sourceOf, type BatchSource } from './feed.ts';
import type { Guard } from './guard.ts';
import type { Registry } from './registry.ts';
import { checkCommands, toPatch } from './from-commands.ts';

type Sender = BatchSource['sender'];

const DEFAULT_MAX_BYTES = 512 * 2 ** 20;

/** `world.apply`, apart from telling the subscribers. */
export class Applier {
  readonly #guard: Guard;
  readonly #registry: Registry;
  /** For each feed whose batches are applied as commands: the number of its last batch. */
  readonly #numbers = new WeakMap<BatchSource, number>();
  /** The worlds that own those feeds, each with the names of the definitions that it has sent. */
  readonly #senders = new Map<Sender, Set<string>>();

  constructor(guard: Guard, registry: Registry) {
    this.#guard = guard;
    this.#registry = registry;
  }

  apply(changes: unknown, options: unknown): Applied | undefined {
    const given = checkOptions(options, ['maxBytes'], refusal('apply'));
    const maxBytes = checkMaxBytes('apply', given.maxBytes);
    if (Array.isArray(changes)) {
      this.#applyCommands(changes, new CommandBudget(changes, maxBytes));
      return undefined;
    }
    const source = sourceOf(changes);
    if (source) return this.#applyBatch(changes as Batch, source, maxBytes);
    const bytes = asBytes(changes);
    if (bytes) return this.#applyBytes(bytes, maxBytes);
    throw badArgument('apply', 'a batch, its bytes or an array of commands', changes);
  }

  #applyCommands(commands: readonly unknown[], budget?: CommandBudget): void {
    const checked = checkCommands(this.#registry, commands, budget);
    const engine = this.#guard.enter();
    const patch = toPatch(engine, checked);
    budget?.spendOnPatch(engine, patch);
    engine.patch(patch);
  }

  /** The other world of the same origin from which any of these definitions came. */
  #predecessorOf({ sender, definitions }: BatchSource): Sender | undefined {
    for (const [other, names] of this.#senders) {
      if (other === sender || other.origin !== sender.origin) continue;
      if (definitions.some(({ name }) => names.has(name))) return other;
    }
    return undefined;
  }

  #destroyAllOf({ origin }: Sender): Command[] {
    const engine = this.#guard.enter();
    const living = engine.query(ALL_ENTITIES).entities();
    return [...living]
      .filter((id) => originOf(id) === origin)
      .filter((id) => engine.occupant(id)?.isOwn === false)
      .map((entity) => ({ type: 'destroy', entity }));
  }

  #applyBytes(
    bytes: Uint8Array,
    maxBytes = Math.min(DEFAULT_MAX_BYTES, budgetFor(bytes.length)),
  ): Applied {
    const engine = this.#guard.enter();
    if (engine.apply === undefined) {
      throw refusal('apply')('cannot read bytes in a world on a `store`; give it batch.commands()');
    }
    if (bytes.length <= maxBytes) return engine.apply(bytes, maxBytes);
    throw new PreceptError(
      'too-large',
      `the batch has ${String(bytes.length)} bytes, and \`maxBytes\` is ${String(maxBytes)}`,
    );
  }

  #applyBatch(batch: Batch, source: BatchSource, maxBytes: number | undefined): Applied {
    const registry = this.#registry;
    const encodes = source.encodes && this.#guard.enter().apply !== undefined;
    registry.registerAll(
      source.definitions.filter(({ name }) => registry.named(name) === undefined),
    );
    if (encodes) return this.#applyBytes(batch.encode(), maxBytes);

    const { tick, number } = batch;
    const last = this.#numbers.get(source) ?? 0;
    if (number !== last + 1) {
      throw new PreceptError(
        number > last ? 'batch-gap' : 'batch-repeat',
        `batch ${String(number)} is out of turn: this world needs batch ${String(last + 1)}`,
      );
    }
    // A sender that has started again gives its ids to other entities.
    const former = number === 1 ? this.#predecessorOf(source) : undefined;
    this.#applyCommands([...(former ? this.#destroyAllOf(former) : []), ...batch.commands()]);
    if (former) this.#senders.delete(former);
    const names = this.#senders.get(source.sender) ?? new Set();
    for (const { name } of source.definitions) names.add(name);
    this.#senders.set(source.sender, names);
    this.#numbers.set(source, number);
    return { tick, number, full: number === 1 };
  }
}

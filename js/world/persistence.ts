import { DATA } from '../define/brand.ts';
import { LoadGame, SaveGame, type Definition } from '../define/data.ts';
import { describe, describeChoices } from '../define/describe.ts';
import { budgetFor, checkLimit, jsonSize, LIMITS, Quota } from '../define/limits.ts';
import { isAwaited, type DataPlan } from '../define/plan.ts';
import { asBytes } from '../define/typed-arrays.ts';
import { isRecord } from '../define/values.ts';
import { callbackFailure } from '../engines/interface/visit-error.ts';
import { PreceptError } from '../errors.ts';
import { badArgument, checkMaxBytes } from './arguments.ts';
import type { Engine } from '../engines/interface/engine.ts';
import { WorldCheckpoint } from './checkpoint.ts';
import type { Guard } from './guard.ts';
import { ruleOf } from './locals.ts';
import type { Registry } from './registry.ts';
import type { RuleRegistry } from './rule-registry.ts';
import { planAwaitedLocal } from '../saves/awaited-locals.ts';
import { findChecksums, readChecksums } from '../saves/checksums.ts';
import { fromJson, type FindPlan } from '../saves/from-json.ts';
import { JsonValue } from '../saves/json-value.ts';
import type { Checkpoint, LoadOptions, SavedWorld } from '../saves/saved-world.ts';
import { toJson } from '../saves/to-json.ts';

/** The first byte of the binary form, with which no UTF-8 text begins. */
const BINARY_MARK = 0x89;

function checkSize<Save extends Uint8Array | string>(save: Save): Save {
  if (save[0] === BINARY_MARK) checkLimit(save.length, LIMITS.saveBytes, 'a save', 'bytes');
  else checkLimit(save.length, LIMITS.jsonBytes, "a save's JSON form", 'bytes');
  return save;
}

function parse(source: Uint8Array | string): unknown {
  checkSize(source);
  try {
    // A browser decodes no shared memory, hence the copy.
    const text =
      typeof source === 'string'
        ? source.replace(/^\uFEFF/, '')
        : new TextDecoder('utf-8', { fatal: true }).decode(source.slice());
    return JSON.parse(text);
  } catch (cause) {
    throw new PreceptError(
      'damaged-bytes',
      `the save cannot be read: it is neither the bytes of save() nor JSON in UTF-8 (${String(cause)})`,
      { cause },
    );
  }
}

function checkForm(saved: unknown): SavedWorld {
  const version = isRecord(saved) ? saved.precept : undefined;
  if (version === 1) return saved as SavedWorld;
  const problem =
    typeof version === 'number' && version > 1
      ? 'it needs a later version of Precept'
      : `toJSON() gives an object whose "precept" is 1, but here that is ${describe(version)}`;
  throw new PreceptError('damaged-bytes', `the save cannot be read: ${problem}`);
}

function checkLoadOptions(options: unknown = {}): LoadOptions {
  if (!isRecord(options)) throw badArgument('load', 'an object of options second', options);
  const { migrate, maxBytes, ...rest } = options;
  const stray = Object.keys(rest).at(0);
  if (stray !== undefined) {
    throw badArgument('load', 'only the options "migrate" and "maxBytes"', stray);
  }
  if (migrate !== undefined && typeof migrate !== 'function') {
    throw badArgument('load', 'a function as `migrate`', migrate);
  }
  return { migrate: migrate as LoadOptions['migrate'], maxBytes: checkMaxBytes('load', maxBytes) };
}

/** A world's saves and checkpoints. Its caller tells the subscribers. */
export class Persistence {
  readonly slots = new Map<string, Uint8Array>();
  readonly #guard: Guard;
  readonly #registry: Registry;
  readonly #rules: RuleRegistry;
  readonly #quota = new Quota(
    LIMITS.checkpoints,
    'live checkpoints; release() those that are no longer needed',
  );

  constructor(guard: Guard, registry: Registry, rules: RuleRegistry) {
    this.#guard = guard;
    this.#registry = registry;
    this.#rules = rules;
  }

  // The engine calls objects' codecs and getters, which must not call the world.

  save(): Uint8Array {
    const bytes = this.#guard.exclusively((engine) => engine.save());
    // What could not be loaded is not handed out.
    return checkSize(bytes ?? new TextEncoder().encode(JSON.stringify(this.toJSON())));
  }

  toJSON(): SavedWorld {
    return toJson(this.#guard.exclusively((engine) => engine.tables()));
  }

  load(source: unknown, options?: unknown): void {
    const { migrate, maxBytes } = checkLoadOptions(options);
    const bytes = asBytes(source);
    const text = bytes ?? (typeof source === 'string' ? source : undefined);
    let saved: unknown;
    if (bytes?.[0] === BINARY_MARK) {
      checkSize(bytes);
      const budget = maxBytes ?? budgetFor(bytes.length);
      if (!migrate) return this.#loadBytes(bytes, budget);
      saved = toJson(this.#guard.enter().readTables(bytes, false), budget);
    } else if (text !== undefined) saved = parse(text);
    else if (isRecord(source)) saved = migrate ? structuredClone(source) : source;
    else throw badArgument('load', 'the result of save() or of toJSON()', source);

    const form = checkForm(saved);
    const written = new JsonValue(form);
    let size = text?.length ?? jsonSize(form);
    let checksums = readChecksums(written);
    let migratedFrom: unknown[] | undefined;
    if (migrate) {
      checksums ??= findChecksums(written);
      migratedFrom = written
        .at('entities')
        .items()
        .map((entity) => entity.at('id').value);
      try {
        saved = migrate(form) ?? form;
      } catch (cause) {
        throw callbackFailure('migrate', cause);
      }
      if (!isRecord(saved)) throw badArgument('load', 'a `migrate` that returns the save', saved);
      size = Math.max(size, jsonSize(saved));
    }
    const root = new JsonValue(checkForm(saved));
    const awaited = this.#awaitedLocals(root);
    const find: FindPlan = (kind, name) =>
      (kind === 'local' ? awaited.get(name) : undefined) ?? this.#find(kind, name);
    const budget = maxBytes ?? budgetFor(size);
    const tables = fromJson(root, { find, maxBytes: budget, checksums, migratedFrom });
    this.#guard.exclusively((engine) => {
      this.#registry.update([...awaited.values()], () => engine.loadTables(tables, budget));
    });
  }

  #loadBytes(bytes: Uint8Array, maxBytes: number): void {
    this.#guard.exclusively((engine) => {
      const load = () => engine.load(bytes, maxBytes);
      try {
        // Few saves have locals to await, and only those are read twice.
        if (this.#registry.awaitedLocals().length === 0) return load();
      } catch (error) {
        if (!(error instanceof PreceptError && error.code === 'schema-mismatch')) throw error;
      }
      const locals = new JsonValue(toJson(engine.readTables(bytes, true), maxBytes));
      this.#registry.update([...this.#awaitedLocals(locals).values()], load);
    });
  }

  /** By name: a definition for each of the save's locals whose rule is yet to come. */
  #awaitedLocals(root: JsonValue): Map<string, DataPlan> {
    const awaited = new Map<string, DataPlan>();
    let count = this.#registry.awaitedLocals().length;
    for (const [name, value] of root.at('locals').entries()) {
      const known = this.#registry.local(name);
      if (known ? !isAwaited(known) : this.#rules.byName.has(ruleOf(name))) continue;
      if (!known) count++;
      checkLimit(count, LIMITS.definitions, 'a world', 'locals of rules that it has yet to meet');
      awaited.set(name, planAwaitedLocal(name, value, root.at('types').at(name)));
    }
    return awaited;
  }

  #find(...[kind, name]: Parameters<FindPlan>): DataPlan | undefined {
    if (kind === 'local') return this.#registry.local(name);
    const plan = this.#registry.named(name);
    return plan?.kind === kind ? plan : undefined;
  }

  /**
   * Call as a tick starts. The result carries out the `SaveGame` and `LoadGame` records of that
   * tick and its inputs: every save, and then the last load.
   */
  awaitRequests(engine: Engine): (() => void) | undefined {
    const save = this.#request(SaveGame);
    const load = this.#request(LoadGame);
    // Apart, since a function with closures makes garbage even when it returns early.
    return save || load ? this.#awaitSlots(engine, save, load) : undefined;
  }

  #awaitSlots(engine: Engine, save: DataPlan | undefined, load: DataPlan | undefined): () => void {
    const slotsOf = (plan: DataPlan | undefined, inputs: boolean) =>
      plan ? engine.events(plan, inputs).map(([slot]) => slot as string) : [];
    const [toSave, toLoad] = [slotsOf(save, true), slotsOf(load, true)];
    return () => {
      for (const slot of new Set([...toSave, ...slotsOf(save, false)])) {
        this.slots.set(slot, this.save());
      }
      const slot = [...toLoad, ...slotsOf(load, false)].pop();
      if (slot === undefined) return;
      if (this.slots.has(slot)) return this.load(this.slots.get(slot));
      throw new PreceptError(
        'invalid-argument',
        `LoadGame asks for the slot ${describe(slot)}, but world.saves has ` +
          describeChoices([...this.slots.keys()]),
      );
    };
  }

  checkpoint(): Checkpoint {
    const guard = this.#guard;
    const held = guard.exclusively((engine) => this.#quota.take(() => engine.checkpoint()));
    return new WorldCheckpoint(guard, this.#quota, held);
  }

  restore(checkpoint: unknown): void {
    this.#guard.enter();
    const held = WorldCheckpoint.toRestore(checkpoint, this.#guard);
    this.#guard.exclusively(() => held.restore());
  }

  /**
   * Calls `read` with the world at a checkpoint, and comes back to the present as it was, even if
   * `read` loads a save. No feed or presentation component shows any of it.
   */
  readAt<Result>(checkpoint: Checkpoint, read: () => Result): Result {
    const guard = this.#guard;
    const present = guard.exclusively((engine) => engine.checkpoint());
    guard.enter().pauseFeeds(true);
    try {
      this.restore(checkpoint);
      return read();
    } finally {
      guard.exclusively((engine) => {
        present.restore(true);
        engine.pauseFeeds(false);
        present.release();
      });
    }
  }

  /** The plan of `SaveGame` or `LoadGame`, if the world has it and not a user's event of that name. */
  #request({ [DATA]: plan }: Definition): DataPlan | undefined {
    return this.#registry.named(plan.name) === plan ? plan : undefined;
  }
}

/** Checks commands that anyone may have written, and turns them into an engine's patch. */

import { describe, describeChoices } from '../define/describe.ts';
import { TIME_PLAN, type DataPlan } from '../define/plan.ts';
import { isRecord } from '../define/values.ts';
import { PreceptError } from '../errors.ts';
import { NO_ENTITY, type Engine, type Patch, type PatchStep } from '../engines/interface/engine.ts';
import { canBeId, slotOf } from '../engines/interface/ids.ts';
import { withDefaults } from '../engines/js-rule/updates.ts';
import type { CommandBudget } from './command-budget.ts';
import { checkTargets, deadEntity } from './references.ts';
import type { Registry } from './registry.ts';
import { fromJsonFields } from '../batches/json-fields.ts';

type Checked = PatchStep | { readonly type: 'spawn' | 'destroy'; readonly entity: number };

/** By type: the keys that a command may have besides, for each thing that it may be about. */
const FORMS = new Map([
  ['spawn', [['entity']]],
  ['destroy', [['entity']]],
  ['add', [['component', 'entity', 'fields']]],
  [
    'update',
    [
      ['component', 'entity', 'fields'],
      ['resource', 'fields'],
    ],
  ],
  ['remove', [['component', 'entity'], ['resource']]],
  ['emit', [['event', 'fields']]],
]);

const invalid = (problem: string) => new PreceptError('invalid-command', problem);

/** Calls `visit` for each, and says in its error which command that was. */
function forEachCommand<Item>(commands: readonly Item[], visit: (command: Item) => void): void {
  let index = 0;
  try {
    for (; index < commands.length; index++) visit(commands[index]);
  } catch (error) {
    if (!(error instanceof PreceptError)) throw error;
    throw new PreceptError(error.code, `command ${String(index)}: ${error.message}`);
  }
}

function findDefinition(registry: Registry, kind: string, name: unknown): DataPlan {
  const plan = typeof name === 'string' ? registry.named(name) : undefined;
  if (plan?.kind === kind) return plan;
  throw new PreceptError(
    'schema-mismatch',
    `this world knows no ${kind} ${describe(name)}; list it in \`components\``,
  );
}

function checkCommand(registry: Registry, command: unknown): Checked {
  if (!isRecord(command)) throw invalid(`it must be an object, but is ${describe(command)}`);
  const { type, ...rest } = command;
  const forms = FORMS.get(type as string);
  if (forms === undefined) {
    const types = describeChoices([...FORMS.keys()]);
    throw invalid(`its type must be one of ${types}, but is ${describe(type)}`);
  }
  const keys = forms.find(([about]) => about in rest) ?? forms[0];
  const stray = Object.keys(rest).find((key) => !keys.includes(key));
  if (stray !== undefined) {
    throw invalid(`it cannot have ${describe(stray)}; it takes ${describeChoices(keys)}`);
  }
  if (keys.includes('entity') && !canBeId(rest.entity)) {
    throw invalid(`its entity must be an id, but is ${describe(rest.entity)}`);
  }
  const entity = (rest.entity ?? NO_ENTITY) as number;
  if (type === 'spawn' || type === 'destroy') return { type, entity };

  const data = findDefinition(registry, keys[0], rest[keys[0]]);
  const update = fromJsonFields(data, rest.fields);
  if (data === TIME_PLAN) {
    const [, , tick = 0] = update as (number | undefined)[];
    if (type === 'remove' || !Number.isSafeInteger(tick) || tick < 0) {
      throw invalid('Time cannot be removed, and its tick is a count');
    }
  }
  if (type === 'remove') return { type, entity, data, update };
  if (type === 'emit') return { type, entity, data, update: withDefaults(data, update) };
  return { type: 'set', entity, data, update };
}

/** All that can be checked without the world's entities. It reads each command once. */
export function checkCommands(
  registry: Registry,
  commands: readonly unknown[],
  budget?: CommandBudget,
): Checked[] {
  const checked: Checked[] = [];
  forEachCommand(commands, (command) => {
    const step = checkCommand(registry, command);
    if ('update' in step) budget?.spend(step.update.length * Float64Array.BYTES_PER_ELEMENT);
    checked.push(step);
  });
  return checked;
}

/** Follows who would be alive from one command to the next. */
class DryRun {
  readonly #engine: Engine;
  readonly #destroyed = new Set<number>();
  /** By slot. */
  readonly #adopted = new Map<number, number>();
  readonly #steps: PatchStep[] = [];
  /** By entity: how many steps came before it was last destroyed. */
  readonly #diedAfter = new Map<number, number>();

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  alive(id: number): boolean {
    if (this.#adopted.get(slotOf(id)) === id) return true;
    return !this.#destroyed.has(id) && this.#engine.alive(id);
  }

  add(command: Checked): void {
    if (!('data' in command)) {
      return command.type === 'spawn' ? this.#spawn(command.entity) : this.#destroy(command.entity);
    }
    const { type, entity, data, update } = command;
    if (entity !== NO_ENTITY && !this.alive(entity)) {
      if (type === 'remove') return;
      throw deadEntity(data, entity);
    }
    if (type === 'set') checkTargets(this, data, update);
    this.#steps.push(command);
  }

  get patch(): Patch {
    return {
      destroyed: [...this.#destroyed],
      adopted: [...this.#adopted.values()],
      steps: this.#steps.filter(({ entity }, index) => index >= (this.#diedAfter.get(entity) ?? 0)),
    };
  }

  #destroy(id: number): void {
    if (!this.alive(id)) return;
    this.#diedAfter.set(id, this.#steps.length);
    if (!this.#adopted.delete(slotOf(id))) this.#destroyed.add(id);
  }

  #spawn(id: number): void {
    const adopted = this.#adopted.get(slotOf(id));
    const occupant = adopted ? { id: adopted, isOwn: false } : this.#engine.occupant(id);
    if (occupant && this.alive(occupant.id)) {
      if (occupant.isOwn || occupant.id > id) {
        const whose = occupant.isOwn ? "this world's own" : 'the later';
        const advice = occupant.isOwn ? '; give a replica that spawns an `origin` of its own' : '';
        throw new PreceptError(
          'id-collision',
          `entity ${String(id)} collides with ${whose} entity ${String(occupant.id)}${advice}`,
        );
      }
      // Another of the sender's feeds may have brought it, or may have yet to report the old one.
      if (occupant.id === id) return;
      this.#destroy(occupant.id);
    }
    this.#adopted.set(slotOf(id), id);
  }
}

export function toPatch(engine: Engine, commands: readonly Checked[]): Patch {
  const dryRun = new DryRun(engine);
  forEachCommand(commands, (command) => dryRun.add(command));
  return dryRun.patch;
}

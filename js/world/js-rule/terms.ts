/** What each kind of term gives a JS rule, and how it carries out the rule's command. */

import type { Address, TermShape } from '../../core/bindings.ts';
import type { ArchetypePlan, TermPlan } from '../../define/plan.ts';
import { PreceptError } from '../../errors.ts';
import { badCommand, complete, encodeSpawn, encodeUpdate, isNoCommand } from './commands.ts';
import { RowAccess } from './row.ts';
import { MASK_BYTES, POINTER_BYTES, type Visit } from './visit.ts';

/** A term of the visit's rule. */
export interface BoundTerm {
  readonly key: string;
  /** Called before a block's visits. */
  enterBlock?(): void;
  read(): unknown;
  /** Only for a term that takes commands; `command` is neither `undefined` nor `false`. */
  apply?(command: unknown): void;
}

type DataTermPlan = Extract<TermPlan, { subject: 'data' }>;

abstract class DataTerm {
  readonly key: string;
  readonly plan: DataTermPlan;
  protected readonly visit: Visit;
  protected readonly index: number;
  protected readonly tracked: boolean;
  protected readonly rows: RowAccess;
  protected readonly defaults: readonly number[];

  constructor(visit: Visit, index: number, plan: DataTermPlan, shape: TermShape) {
    this.key = plan.key;
    this.plan = plan;
    this.visit = visit;
    this.index = index;
    this.tracked = shape.tracked;
    this.rows = new RowAccess(visit.heap, plan.data, shape);
    this.defaults = plan.data.fields.map((field) => field.initial);
  }
}

class ComponentTerm extends DataTerm implements BoundTerm {
  #lanes: Address = 0;
  #touched: Address = 0;
  #row: Address = 0;

  enterBlock(): void {
    const { abi, block } = this.visit;
    const page = this.visit.binding(this.index);
    this.#lanes = page + abi.pageLanes + block * MASK_BYTES;
    this.#touched = page + abi.pageTouched + block * MASK_BYTES;
    this.#row = this.visit.word(page + abi.pageRows + block * POINTER_BYTES);
  }

  read(): unknown {
    return this.#present() ? this.rows.read(this.#row, this.visit.lane) : undefined;
  }

  apply(command: unknown): void {
    const { visit, index } = this;
    if (command === null) {
      if (this.#present()) visit.issue(index, visit.abi.remove);
      return;
    }
    const update = encodeUpdate(this.plan.data, command, this.key);
    if (this.#present()) {
      const altered = this.rows.write(this.#row, visit.lane, update);
      if (altered && this.tracked) visit.setBit(this.#touched, visit.lane);
    } else if (update.length === 0) {
      visit.issue(index, visit.abi.addTag);
    } else {
      visit.record(index, 0, [1, ...complete(update, this.defaults)]);
    }
  }

  #present(): boolean {
    return !this.plan.optional || this.visit.hasBit(this.#lanes, this.visit.lane);
  }
}

/** Commands take effect at once, so that later visits see them. */
export class ResourceTerm extends DataTerm implements BoundTerm {
  #cell: Address = 0;
  #row: Address = 0;

  enterBlock(): void {
    this.#cell = this.visit.binding(this.index);
    this.#row = this.visit.word(this.#cell + this.visit.abi.cellRow);
  }

  present(): boolean {
    return this.visit.word(this.#cell + this.visit.abi.cellPresent) !== 0;
  }

  read(): unknown {
    return !this.plan.optional || this.present() ? this.rows.read(this.#row, 0) : undefined;
  }

  apply(command: unknown): void {
    const { visit } = this;
    const [wasPresent, isPresent] = [this.present(), command !== null];
    let altered = false;
    if (isPresent) {
      const update = encodeUpdate(this.plan.data, command, this.key);
      altered = this.rows.write(
        this.#row,
        0,
        wasPresent ? update : complete(update, this.defaults),
      );
    }
    visit.setWord(this.#cell + visit.abi.cellPresent, Number(isPresent));
    if (this.tracked && (altered || wasPresent !== isPresent)) {
      visit.setWord(this.#cell + visit.abi.cellTouched, 1);
    }
  }
}

function entityTerm(visit: Visit, index: number, key: string): BoundTerm {
  return {
    key,
    read: () => visit.entity(),
    apply(command) {
      if (command !== null) throw badCommand(command, key, 'only null, to destroy the entity');
      visit.issue(index, visit.abi.destroy);
    },
  };
}

function randomTerm(visit: Visit, key: string): BoundTerm {
  const next = () => {
    if (visit.frame !== 0) return visit.random();
    throw new PreceptError('invalid-argument', `${key}.next() works only while the rule runs`);
  };
  return { key, read: () => ({ next }) };
}

function spawnsTerm(visit: Visit, index: number, key: string, archetype: ArchetypePlan): BoundTerm {
  return {
    key,
    read: () => ({}),
    apply(command) {
      let spawned = 0;
      for (const overrides of Array.isArray(command) ? command : [command]) {
        if (isNoCommand(overrides)) continue;
        visit.record(index, spawned++, encodeSpawn(archetype, overrides, key));
      }
    },
  };
}

/** `index` is the term's place in its query. `has` and `not` terms are never bound. */
export function bindTerm(visit: Visit, index: number, plan: TermPlan, shape: TermShape): BoundTerm {
  switch (plan.subject) {
    case 'data':
      return plan.data.kind === 'component'
        ? new ComponentTerm(visit, index, plan, shape)
        : new ResourceTerm(visit, index, plan, shape);
    case 'entity':
      return entityTerm(visit, index, plan.key);
    case 'random':
      return randomTerm(visit, plan.key);
    case 'spawns':
      return spawnsTerm(visit, index, plan.key, plan.archetype);
  }
}

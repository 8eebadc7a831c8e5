import { pendingId } from '../../define/pending-ids.ts';
import type { RulePlan, Stored, TermPlan } from '../../define/plan.ts';
import type { Part, Update } from '../interface/engine.ts';
import type { CommandSink } from '../js-rule/match.ts';
import { withDefaults } from '../js-rule/updates.ts';
import type { Row } from '../interface/store.ts';
import type { Binder, Binding } from './binder.ts';
import { resolveRow } from './references.ts';
import type { State } from './state.ts';

type TermOf<Subject> = TermPlan & { subject: Subject };

interface Spawn {
  readonly pending: number;
  readonly parts: readonly Part[];
}

/** Cuts one term's spawns wherever the next leaves out other parts. */
function runsOfAlike(spawns: readonly Spawn[]): Spawn[][] {
  const runs: Spawn[][] = [];
  let last: string | undefined;
  for (const spawn of spawns) {
    const mix = spawn.parts.map(({ component }) => component.serial).join();
    if (mix === last) runs[runs.length - 1].push(spawn);
    else runs.push([spawn]);
    last = mix;
  }
  return runs;
}

/** Carries out the commands of one run of a rule: some with each visit, the rest as it ends. */
export class Effects {
  readonly #state: State;
  readonly #binder: Binder;
  readonly #terms: readonly TermPlan[];
  /** By term, then in the order given. */
  readonly #spawns: Spawn[][];
  readonly #records: Row[][];

  constructor(state: State, { terms }: RulePlan, binder: Binder) {
    this.#state = state;
    this.#binder = binder;
    this.#terms = terms;
    this.#spawns = terms.map(() => []);
    this.#records = terms.map(() => []);
  }

  /** `began` is what the visit read, and `key` the key of its pending ids. */
  visit(began: Binding, key: number, give: (sink: CommandSink) => void): void {
    const doomed: number[] = [];
    const addressed: { term: number; id: number; give: typeof give }[] = [];
    give({
      write: (term, update) => this.#write(began, term, update),
      remove: (term) => {
        if (began.rows[term]) this.#state.remove(began.entity(term), this.#table(term));
      },
      destroy: (term) => doomed.push(began.entity(term)),
      address: (term, _index, id, give) => addressed.push({ term, id, give }),
      spawn: (term, index, parts) => this.#queueSpawn(term, key, index, parts),
      emit: (term, _index, record) => this.#records[term].push(record),
    });
    for (const id of doomed) this.#state.destroy(id);
    for (const { term, id, give } of addressed) {
      const target = this.#binder.bindLookup(term, id);
      if (target) this.visit(target, key, give);
    }
  }

  /** Spawns, resolves pending ids, and emits. */
  finish(): void {
    const state = this.#state;
    const spawns = this.#spawns.flat();
    state.entities.checkRoom(spawns.length);
    const spawned = new Map<number, number>();
    for (const alike of this.#spawns.flatMap(runsOfAlike)) {
      const family = state.familyFor(alike[0].parts, alike.length);
      for (const { pending, parts } of alike) spawned.set(pending, state.spawn(parts, family));
    }
    state.references.resolve(spawned);
    for (const [index, term] of this.#terms.entries()) {
      if (term.subject !== 'emits') continue;
      const log = state.log(term.data);
      for (const record of this.#records[index]) log.emit(resolveRow(term.data, record, spawned));
    }
  }

  #table(term: number) {
    return this.#state.table((this.#terms[term] as TermOf<'data'>).data);
  }

  #write(began: Binding, term: number, update: Update): void {
    const table = this.#table(term);
    const values = began.rows[term] === undefined ? withDefaults(table.plan, update) : update;
    this.#state.set(began.entity(term), table, values);
  }

  #queueSpawn(
    term: number,
    key: number,
    index: number,
    given: readonly (readonly Stored[] | null)[],
  ): void {
    const { archetype } = this.#terms[term] as TermOf<'spawns'>;
    const ordinal = this.#terms.slice(0, term).filter(({ subject }) => subject === 'spawns').length;
    const parts = archetype.parts.flatMap(({ component }, part) => {
      const values = given[part];
      return values === null ? [] : { component, values };
    });
    this.#spawns[term].push({ pending: pendingId(key, ordinal, index), parts });
  }
}

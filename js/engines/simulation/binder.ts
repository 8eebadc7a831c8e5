/** Finds a rule's members, and reads their terms from the state. */

import { ancestorsOf, isPerEntity } from '../../define/paths.ts';
import type { DataPlan, FieldRef, RulePlan, Stored, TermPlan } from '../../define/plan.ts';
import { decodeFields } from '../../define/values.ts';
import { NO_ENTITY } from '../interface/engine.ts';
import type { Member } from '../js-rule/match.ts';
import { childrenOf } from '../js-rule/term-tree.ts';
import type { ObservedQuery, Row } from '../interface/store.ts';
import type { Cursors } from './cursors.ts';
import type { State } from './state.ts';

/** A term that holds others, or `undefined` for the top of the query. */
type TermOrTop = number | undefined;

/** An `each` or an `all`. The implicit `each` has no term. */
export interface List {
  readonly term: TermOrTop;
  readonly each: boolean;
  readonly members: 'entities' | 'event' | 'removed';
}

/** One member of a list: an entity, a record, or for a removal both. */
export interface Item {
  readonly id: number;
  readonly row?: Row;
}

/** One entity's component, which one term of a visit may write. */
interface Write {
  readonly id: number;
  readonly data: DataPlan;
}

/** What some terms stood for at one moment. Rows never change, so it stays as it was. */
export class Binding implements Member {
  /** By term: its entity, or for a follow its target. */
  readonly ids: (number | undefined)[];
  readonly rows: (Row | undefined)[];
  readonly #terms: readonly TermPlan[];

  constructor(terms: readonly TermPlan[]) {
    this.#terms = terms;
    this.ids = new Array<undefined>(terms.length);
    this.rows = new Array<undefined>(terms.length);
  }

  value(term: number): Record<string, unknown> | undefined {
    const row = this.rows[term];
    return row && decodeFields((this.#terms[term] as { data: DataPlan }).data, row);
  }

  entity(term: number): number {
    return this.ids[term] as number;
  }

  reaches(term: number): boolean {
    return this.ids[term] !== undefined;
  }

  /** NaN where the term is absent, which is near nothing, equals nothing and names nobody. */
  field({ term, field }: FieldRef): Stored {
    const isId = this.#terms[term].subject === 'entity';
    return (isId ? this.ids[term] : this.rows[term]?.[field]) ?? NaN;
  }
}

function listsOf({ terms }: RulePlan): List[] {
  const implicit = terms.findIndex((term) => term.parent === undefined && isPerEntity(term));
  return terms.flatMap(({ subject }, term): List | [] => {
    if (term === implicit) return { term: undefined, each: true, members: 'entities' };
    if (subject !== 'each' && subject !== 'all') return [];
    const members = (['event', 'removed'] as const).find((kind) =>
      terms.some((other) => other.parent === term && other.subject === kind),
    );
    return { term, each: subject === 'each', members: members ?? 'entities' };
  });
}

export class Binder {
  /** In the order of the query's keys. */
  readonly lists: readonly List[];
  readonly #state: State;
  readonly #terms: readonly TermPlan[];
  readonly #resources: readonly (TermPlan & { subject: 'data'; term: number })[];
  readonly #groups = new Map<TermOrTop, { terms: number[]; query: ObservedQuery }>();

  constructor(state: State, plan: RulePlan) {
    this.lists = listsOf(plan);
    this.#state = state;
    this.#terms = plan.terms;
    this.#resources = plan.terms.flatMap((entry, term) =>
      entry.subject === 'data' && entry.data.kind === 'resource' ? { ...entry, term } : [],
    );
    const holders = plan.terms.flatMap(({ subject }, term) =>
      ['each', 'all', 'follow', 'lookup'].includes(subject) ? term : [],
    );
    for (const holder of [undefined, ...holders]) {
      const terms = childrenOf(plan, holder);
      this.#groups.set(holder, { terms, query: this.#query(terms) });
    }
  }

  /** The position in `lists` of the one that holds the term; `undefined` for a resource. */
  listOf(term: number): number | undefined {
    if (this.#resources.some((resource) => resource.term === term)) return undefined;
    const line = [term, ...ancestorsOf(this.#terms, term)];
    const own = line.find((at) => this.lists.some((list) => list.term === at));
    return this.lists.findIndex((list) => list.term === own);
  }

  /** Whether the resources that the rule needs are present, and those that it excludes absent. */
  hasResources(): boolean {
    return this.#resources.every(
      ({ data, access, optional }) =>
        optional || (this.#read(NO_ENTITY, data) === undefined) === (access === 'not'),
    );
  }

  hasChangedResources(cursors: Cursors): boolean {
    return this.#resources.every(({ term }) => cursors.admits(term, NO_ENTITY));
  }

  /** The list's members before its `when`, in their order. */
  items(list: List, cursors: Cursors): readonly Item[] {
    const { terms, query } = this.#group(list.term);
    if (list.members === 'removed') return cursors.removals(terms[1]);
    if (list.members === 'event') {
      return cursors.records(terms[0]).map((row) => ({ id: NO_ENTITY, row }));
    }
    const own = terms.filter((term) => isPerEntity(this.#terms[term]));
    return query
      .entities()
      .filter((id) => own.every((term) => cursors.admits(term, id)))
      .map((id) => ({ id }));
  }

  stillMatches(list: List, { id }: Item): boolean {
    return list.members !== 'entities' || this.#group(list.term).query.includes(id);
  }

  bindResources(): Binding {
    const binding = new Binding(this.#terms);
    for (const { term, data } of this.#resources) binding.rows[term] = this.#read(NO_ENTITY, data);
    return binding;
  }

  bindMember(list: List, item: Item): Binding {
    return this.#bind(new Binding(this.#terms), list.term, item, () => undefined, []);
  }

  /** The terms in a lookup, if `id` names an entity that matches it. */
  bindLookup(term: number, id: number): Binding | undefined {
    if (!this.#group(term).query.includes(id)) return undefined;
    return this.#bind(new Binding(this.#terms), term, { id }, () => undefined, []);
  }

  /** Every term outside the `all` lists and the lookups. `itemOf` gives the visit's member of each `each`. */
  bindVisit(itemOf: (list: TermOrTop) => Item | undefined): Binding {
    const top = itemOf(undefined) ?? { id: NO_ENTITY };
    const written = this.lists.flatMap(({ term }) => {
      const member = itemOf(term);
      return member ? this.#writes(term, member.id) : [];
    });
    return this.#bind(new Binding(this.#terms), undefined, top, itemOf, written);
  }

  #writes(holder: TermOrTop, id: number): Write[] {
    return this.#group(holder).terms.flatMap((index) => {
      const term = this.#terms[index];
      const writes = term.subject === 'data' && term.access === 'write' && isPerEntity(term);
      return writes ? { id, data: term.data } : [];
    });
  }

  /** `written` has what the visit's members may write, and gains what each follow may. */
  #bind(
    binding: Binding,
    holder: TermOrTop,
    item: Item,
    itemOf: (list: TermOrTop) => Item | undefined,
    written: Write[],
  ): Binding {
    const { ids, rows } = binding;
    for (const index of this.#group(holder).terms) {
      const term = this.#terms[index];
      if (term.subject === 'data') {
        const id = term.data.kind === 'component' ? item.id : NO_ENTITY;
        ids[index] = id;
        rows[index] = this.#read(id, term.data);
      } else if (term.subject === 'entity') {
        ids[index] = item.id;
      } else if (term.subject === 'event' || term.subject === 'removed') {
        rows[index] = item.row;
      } else if (term.subject === 'each') {
        const member = itemOf(index);
        if (member) this.#bind(binding, index, member, itemOf, written);
      } else if (term.subject === 'follow') {
        const id = binding.field(term.via) as number;
        if (!this.#group(index).query.includes(id)) continue;
        const writes = this.#writes(index, id);
        const isTaken = ({ data }: Write) => written.some((it) => it.id === id && it.data === data);
        if (writes.some(isTaken)) continue;
        written.push(...writes);
        ids[index] = id;
        this.#bind(binding, index, { id }, itemOf, written);
      }
    }
    return binding;
  }

  #group(holder: TermOrTop) {
    return this.#groups.get(holder) as { terms: number[]; query: ObservedQuery };
  }

  #read(id: number, data: DataPlan): Row | undefined {
    return this.#state.read(id, this.#state.table(data));
  }

  #query(positions: readonly number[]): ObservedQuery {
    const terms = positions.map((term) => this.#terms[term]).filter(isPerEntity);
    const needed = terms.flatMap((term) => (term.subject === 'data' && !term.optional ? term : []));
    return this.#state.query({
      required: needed.filter(({ access }) => access !== 'not').map(({ data }) => data),
      excluded: needed.filter(({ access }) => access === 'not').map(({ data }) => data),
      anyOf: terms.flatMap((term) => (term.subject === 'anyOf' ? [term.components] : [])),
    });
  }
}

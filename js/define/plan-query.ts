/** Flattens a query into terms, and refuses those that cannot stand where they do. */

import { MAX_SPAWN_TERMS } from '../generated/constants.ts';
import { branded, REMOVED } from './brand.ts';
import { checkCondition, joinUses, NO_USES } from './conditions.ts';
import { planData, tryDataPlan } from './data.ts';
import { describe } from './describe.ts';
import { withCommas, LIMITS } from './limits.ts';
import { checkOptions, isPlainObject, namedEntries, type Refuse } from './names.ts';
import type { Removed } from './nesting.ts';
import { ancestorsOf, isPerEntity, keyPath, Path } from './paths.ts';
import type { ConditionPlan, TermPlan, Uses } from './plan.ts';
import { describeTerm, tryTermPlan, type LooseTermPlan, type UncheckedTerm } from './terms.ts';

const DEEPEST_NESTING = 16;

/** What holds a term. A `gate` is the query of a set's condition. */
type GroupKind = 'each' | 'all' | 'follow' | 'lookup' | 'view' | 'gate';
type Place = Pick<TermPlan, 'key' | 'parent'>;

function gives(term: LooseTermPlan, kind: 'component' | 'resource'): boolean {
  return term.subject === 'data' && term.data.kind === kind;
}

function commands(term: LooseTermPlan | TermPlan): boolean {
  if ('access' in term) return term.access === 'write';
  return term.subject === 'spawns' || term.subject === 'emits' || term.subject === 'local';
}

/** Why `term` cannot stand within these groups, innermost first, with the remedy. */
function misplaced(term: LooseTermPlan, groups: readonly GroupKind[]): string | undefined {
  const { subject } = term;
  const readsResource = gives(term, 'resource') && !commands(term);
  switch (groups.at(0)) {
    case undefined:
      return undefined;
    case 'gate':
      return readsResource ? undefined : "a set's condition can only read resources";
    case 'view':
      if ('access' in term && term.access === 'check') return 'a view has no `when`, so use read';
      return readsResource || subject === 'all'
        ? undefined
        : 'a view can only read resources and all() lists';
    case 'lookup':
      if (subject === 'follow') return 'give the id in that field to a second lookup';
      if (subject === 'data' && term.since !== undefined) {
        return `a lookup cannot hold ${term.since}(); use it in a list`;
      }
      if (gives(term, 'component') || subject === 'entity' || subject === 'anyOf') break;
      return 'a lookup holds only terms about its entity, so move this one out of it';
    case 'follow':
      if (subject === 'data' && term.since !== undefined) {
        return `a follow cannot hold ${term.since}(); use it in a list`;
      }
      if (gives(term, 'component') || ['entity', 'anyOf', 'follow'].includes(subject)) break;
      return 'a follow holds only terms about its entity, so move this one out of it';
    case 'each':
    case 'all':
      if (subject === 'lookup') return 'move it to the top of the query';
      if (subject === 'each' || subject === 'all' || subject === 'view') {
        return 'lists do not nest, so move it to the top of the query; `combine` can relate two lists';
      }
  }
  if (!groups.includes('all')) return undefined;
  if (commands(term)) return 'an all() list is read-only; to give commands, use each()';
  return subject === 'random' ? 'an all() list cannot hold it, so move it out' : undefined;
}

const WRITTEN_TWICE = 'their commands could disagree, so keep one';

/** Why two terms cannot share a query. `not(C)` beside `maybe(write(C))` can: it adds `C` once. */
function clash(a: TermPlan, b: TermPlan): string | undefined {
  if (isPerEntity(a) && a.parent !== b.parent) return undefined;
  if (a.subject === 'entity' && b.subject === 'entity') {
    return a.access === 'write' && b.access === 'write' ? WRITTEN_TWICE : undefined;
  }
  if (a.subject !== 'data' || b.subject !== 'data' || a.data !== b.data) return undefined;
  if (a.access === 'write' && b.access === 'write') return WRITTEN_TWICE;
  const contradictory = (a.access === 'not') !== (b.access === 'not') && !a.optional && !b.optional;
  return contradictory ? 'nothing can match both' : undefined;
}

class QueryPlanner {
  readonly terms: TermPlan[] = [];
  private readonly rule: string;
  private readonly uses: Uses;
  private readonly refuse: Refuse;

  constructor(rule: string, uses: Uses, refuse: Refuse) {
    this.rule = rule;
    this.uses = uses;
    this.refuse = refuse;
  }

  addQuery(query: unknown, parent: number | undefined, groups: readonly GroupKind[]): void {
    const within = parent === undefined ? '' : keyPath(this.terms, parent);
    const refuse: Refuse = (problem) =>
      this.refuse(parent === undefined ? problem : `under ${describe(within)} ${problem}`);
    if (groups.length > DEEPEST_NESTING) {
      throw refuse(`nests too deeply; the limit is ${String(DEEPEST_NESTING)} levels`);
    }
    for (const [key, value] of namedEntries(query, 'query key', refuse)) {
      const path = parent === undefined ? key : `${within}.${key}`;
      const term = tryTermPlan(value);
      if (term === undefined) {
        const remedy = isRecordSource(value)
          ? 'put it in each() or all()'
          : 'use a term such as read(Position) or write(Position)';
        throw this.refuse(
          `has ${describe(value)} under the query key ${describe(path)}; ${remedy}`,
        );
      }
      const problem = misplaced(term, groups);
      if (problem !== undefined) {
        throw this.refuse(`cannot have ${path}: ${describeTerm(term)}; ${problem}`);
      }
      this.addTerm(term, { key, parent }, path, groups);
    }
  }

  private addTerm(term: LooseTermPlan, place: Place, path: string, groups: readonly GroupKind[]) {
    switch (term.subject) {
      case 'each':
      case 'all':
        return this.addList(term, place, path, groups);
      case 'follow':
        return this.addFollow(term, place, groups);
      case 'lookup':
        return this.addLookup(term.query, place, path);
      case 'view':
        return this.addView(term, place, path);
      case 'local': {
        const refuse: Refuse = (problem) =>
          this.refuse(`in the local ${describe(path)} ${problem}`);
        const name = `${this.rule}/${path}`;
        const data = planData('resource', name, term.fields, { scope: 'local' }, refuse);
        this.add({
          ...place,
          subject: 'data',
          access: 'write',
          optional: false,
          since: undefined,
          data,
        });
        return;
      }
      default:
        this.add({ ...term, ...place });
    }
  }

  /** Gives the term's position. */
  private add(term: TermPlan): number {
    const position = this.terms.push(term) - 1;
    if (position === LIMITS.terms) {
      throw this.refuse(`can have at most ${withCommas(LIMITS.terms)} terms; split the rule`);
    }
    const show = (at: number) => `${keyPath(this.terms, at)}: ${describeTerm(this.terms[at])}`;
    for (let earlier = 0; earlier < position; earlier++) {
      const reason = clash(this.terms[earlier], term);
      if (reason === undefined) continue;
      throw this.refuse(`has both ${show(earlier)} and ${show(position)}; ${reason}`);
    }
    return position;
  }

  private addList(
    { subject, source, options }: UncheckedTerm & { subject: 'each' | 'all' },
    place: Place,
    path: string,
    groups: readonly GroupKind[],
  ): void {
    const when = this.planCondition(options, path);
    const parent = this.add({ ...place, subject, when });
    const event = tryDataPlan(source);
    const removed = branded<Removed, typeof REMOVED>(source, REMOVED);
    if (event?.kind === 'event') {
      this.add({ key: '', parent, subject: 'event', data: event });
    } else if (removed !== undefined) {
      this.add({ key: 'entity', parent, subject: 'entity', access: 'read' });
      this.add({ key: 'value', parent, subject: 'removed', data: removed });
    } else if (isPlainObject(source) && event === undefined && tryTermPlan(source) === undefined) {
      this.addQuery(source, parent, [subject, ...groups]);
      const held = this.terms.filter((term) => term.parent === parent);
      if (when !== undefined && held.some((term) => term.subject === 'random')) {
        throw this.refuse(
          `has Random in the list ${describe(path)}, whose \`when\` cannot draw numbers; ` +
            "move it out, and draw in the rule's own `when`",
        );
      }
      if (held.some(isPerEntity)) return;
      throw this.refuse(
        `has no term about an entity in the list ${describe(path)}; read(Entity) matches them all`,
      );
    } else {
      throw this.refuse(
        `has ${describe(source)} as the source of ${describe(path)}; ` +
          'use a query such as { pos: read(Position) }, an event, or removed(Component)',
      );
    }
  }

  private planCondition(options: unknown, path: string): ConditionPlan | undefined {
    const place = ` in the list ${describe(path)}`;
    const { when, uses = NO_USES } = checkOptions(options, ['when', 'uses'], this.refuse, place);
    if (!isPlainObject(uses)) {
      throw this.refuse(`needs a plain object as \`uses\`${place}, but got ${describe(uses)}`);
    }
    if (when === undefined) return undefined;
    const test = checkCondition(when, `\`when\`${place}`, this.refuse);
    return { test, uses: joinUses(this.uses, uses) };
  }

  private addFollow(
    term: UncheckedTerm & { subject: 'follow' },
    place: Place,
    groups: readonly GroupKind[],
  ): void {
    const path = new Path(this.terms, term.path, 'follow', this.refuse, place.parent);
    const via = path.fieldOfKind('entity');
    const outermost = ancestorsOf(this.terms, via.term).at(-1);
    if (place.parent === undefined && outermost !== undefined) {
      const group = this.terms[outermost];
      if (group.subject === 'all' || group.subject === 'view') {
        throw path.refuse(`which leads into ${describeTerm(group)}; put the follow in that list`);
      }
    }
    const parent = this.add({ ...place, subject: 'follow', via });
    this.addQuery(term.query, parent, ['follow', ...groups]);
  }

  private addLookup(query: unknown, place: Place, path: string): void {
    const parent = this.add({ ...place, subject: 'lookup' });
    this.addQuery(query, parent, ['lookup']);
    if (this.terms.some((it) => it.parent === parent && it.key === 'entity' && commands(it))) {
      throw this.refuse(
        `writes under the key "entity" in the lookup ${describe(path)}, ` +
          'whose commands name their entity with that key; rename it',
      );
    }
  }

  private addView({ options }: UncheckedTerm & { subject: 'view' }, place: Place, path: string) {
    const where = ` in the view ${describe(path)}`;
    const { query, open, close } = checkOptions(
      options,
      ['query', 'open', 'close'],
      this.refuse,
      where,
    );
    if (typeof open !== 'function') {
      throw this.refuse(`needs a function as \`open\`${where}, but got ${describe(open)}`);
    }
    if (close !== undefined && typeof close !== 'function') {
      throw this.refuse(`needs a function as \`close\`${where}, but got ${describe(close)}`);
    }
    const view = { ...place, subject: 'view', open, close } as TermPlan;
    this.addQuery(query, this.add(view), ['view']);
  }
}

function isRecordSource(value: unknown): boolean {
  const removed = branded<Removed, typeof REMOVED>(value, REMOVED);
  return removed !== undefined || tryDataPlan(value)?.kind === 'event';
}

/** The terms of a rule's query, or with `owner: 'gate'`, of a set's condition. */
export function planQuery(
  owner: 'rule' | 'gate',
  name: string,
  query: unknown,
  uses: Uses,
  refuse: Refuse,
): TermPlan[] {
  const planner = new QueryPlanner(name, uses, refuse);
  planner.addQuery(query, undefined, owner === 'gate' ? ['gate'] : []);
  const spawns = planner.terms.filter((term) => term.subject === 'spawns').length;
  if (spawns <= MAX_SPAWN_TERMS) return planner.terms;
  throw refuse(
    `has ${String(spawns)} spawns() terms, but the limit is ${String(MAX_SPAWN_TERMS)}; split the rule`,
  );
}

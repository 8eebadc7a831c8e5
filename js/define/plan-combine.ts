/** Checks a rule's `combine` and `order` against its terms. */

import { branded, CONSTRAINT, ORDER } from './brand.ts';
import type { Constraint, Order, UncheckedConstraint } from './combine.ts';
import { describe, describeChoices } from './describe.ts';
import { checkOptions, type Refuse } from './names.ts';
import { describeField, fieldOf, givenData, ancestorsOf, isPerEntity, Path } from './paths.ts';
import type {
  ConstraintPlan,
  FieldPlan,
  FieldRef,
  RuleFunction,
  RulePlan,
  TermPlan,
} from './plan.ts';

type Terms = readonly TermPlan[];

/** What a term's value varies with: a list, the implicit `each`, or nothing. */
type Side = number | 'implicit' | 'resource';

const MOST_NEAREST = 2 ** 32 - 1;

function sideOf(terms: Terms, path: Path): Side {
  const { term } = path;
  const line = [term, ...ancestorsOf(terms, term)];
  for (const { subject } of line.map((at) => terms[at])) {
    if (subject === 'view') throw path.refuse('which leads into a view; use a term of the rule');
    if (subject === 'follow') {
      throw path.refuse(
        "which leads into a follow; use a term of the list's own, or a second list",
      );
    }
  }
  if (givenData(terms[term])?.kind === 'resource') return 'resource';
  return line.find((at) => ['each', 'all'].includes(terms[at].subject)) ?? 'implicit';
}

/** The sides of a constraint, which must differ, and of which only the second may be an `all`. */
function sidesOf(terms: Terms, first: Path, second: Path): [Side, Side] {
  const sides: [Side, Side] = [sideOf(terms, first), sideOf(terms, second)];
  if (sides[0] === sides[1]) {
    throw second.refuse(
      sides[0] === 'resource'
        ? 'but both sides are resources; compare them in `when`'
        : 'but both sides are in one list; use two lists, or compare them in `when`',
    );
  }
  if (typeof sides[0] === 'number' && terms[sides[0]].subject === 'all') {
    throw first.refuse('but an all() list can only be the second side');
  }
  return sides;
}

function planAxes(axes: unknown, refuse: Refuse): readonly string[] {
  const names: unknown = typeof axes === 'string' ? [...axes] : axes;
  if (Array.isArray(names) && names.every((name) => typeof name === 'string')) {
    if ([2, 3].includes(names.length) && new Set(names).size === names.length) return names;
  }
  throw refuse(
    `needs two or three different fields as \`axes\` in near(), such as 'xyz' or ['u', 'v'], ` +
      `but got ${describe(axes)}`,
  );
}

function planCoordinates(path: Path, axes: readonly string[]): FieldRef[] {
  const { term, data } = path.value();
  return axes.map((axis) => {
    const field = data.fields.findIndex(({ name, kind }) => name === axis && kind === 'number');
    if (field >= 0) return { term, field };
    const numbers = data.fields.filter(({ kind }) => kind === 'number').map(({ name }) => name);
    throw path.refuse(
      `but ${data.name} has no number field ${describe(axis)}; ` +
        `it has ${describeChoices(numbers)}, and \`axes\` chooses among them`,
    );
  });
}

const hasDepth = (path: Path) =>
  path.value().data.fields.some(({ name, kind }) => name === 'z' && kind === 'number');

function planNear(terms: Terms, near: UncheckedConstraint, refuse: Refuse): ConstraintPlan {
  const find = (path: unknown) => new Path(terms, path, 'near', refuse);
  const { nearest, axes } = checkOptions(near.options, ['nearest', 'axes'], refuse, ' in near()');
  if (nearest !== undefined && !isPositiveInteger(nearest, MOST_NEAREST)) {
    throw refuse(`needs a positive integer as \`nearest\` in near(), but got ${describe(nearest)}`);
  }
  const [from, to] = [find(near.first), find(near.second)];
  const usual = hasDepth(from) && hasDepth(to) ? 'xyz' : 'xy';
  const names = planAxes(axes === undefined ? usual : axes, refuse);
  const [first, second] = [planCoordinates(from, names), planCoordinates(to, names)];
  const sides = sidesOf(terms, from, to);
  if (sides[1] === 'resource') throw to.refuse('but a resource can only be the first side');

  const plan = { kind: 'near', first, second, nearest } as const;
  if (typeof near.radius === 'number') {
    if (near.radius >= 0) return { ...plan, radius: near.radius };
    throw refuse(`needs a radius of 0 or more in near(), but got ${describe(near.radius)}`);
  }
  if (typeof near.radius !== 'string') {
    throw refuse(
      `needs a number or a path as the radius of near(), but got ${describe(near.radius)}`,
    );
  }
  const reach = find(near.radius);
  const radius = reach.fieldOfKind('number');
  if ([...sides, 'resource'].includes(sideOf(terms, reach))) return { ...plan, radius };
  throw reach.refuse('but the radius must be on one of the two sides, or in a resource');
}

export function isPositiveInteger(value: unknown, most: number): value is number {
  return Number.isInteger(value) && (value as number) >= 1 && (value as number) <= most;
}

/** Whether equal stored values of the two fields are equal values. */
function areAlike(a: FieldPlan, b: FieldPlan): boolean {
  return a.kind === b.kind && JSON.stringify(a.options) === JSON.stringify(b.options);
}

function planSame(terms: Terms, same: UncheckedConstraint, refuse: Refuse): ConstraintPlan {
  const [from, to] = [same.first, same.second].map((path) => new Path(terms, path, 'same', refuse));
  const [first, second] = [from.field(), to.field()];
  const [a, b] = [fieldOf(terms, first), fieldOf(terms, second)];
  if (a.kind === 'object')
    throw from.refuse('but objects cannot be joined; compare them in `when`');
  if (a.element) throw from.refuse(`but a ${a.kind} cannot be joined; compare in \`when\``);
  if (!areAlike(a, b)) {
    throw to.refuse(
      `which is ${describeField(b)}, but ${describe(same.first)} is ${describeField(a)}; ` +
        'give both fields one kind',
    );
  }
  // The plan's second side is always in a list.
  return sidesOf(terms, from, to)[1] === 'resource'
    ? { kind: 'same', first: second, second: first }
    : { kind: 'same', first, second };
}

/** What a list's members are: an event's records, removals, or entities. */
function membersOf(terms: Terms, list: number) {
  const records = terms.find(
    ({ parent, subject }) => parent === list && (subject === 'event' || subject === 'removed'),
  );
  return records?.subject === 'event' ? records.data : records ? 'removals' : 'entities';
}

function planDistinct(terms: Terms, pair: UncheckedConstraint, refuse: Refuse): ConstraintPlan {
  const [from, to] = [pair.first, pair.second].map(
    (key) => new Path(terms, key, 'distinct', refuse),
  );
  const [first, second] = [from.list(), to.list()];
  sidesOf(terms, from, to);
  const members = membersOf(terms, first);
  if (members !== 'removals' && members === membersOf(terms, second)) {
    return { kind: 'distinct', first, second };
  }
  throw to.refuse('but both lists must be of entities, or of the same event');
}

const PLANNERS = { near: planNear, same: planSame, distinct: planDistinct };

const hasImplicitEach = (terms: Terms) =>
  terms.some((term) => term.parent === undefined && isPerEntity(term));

export function planCombine(
  terms: Terms,
  combine: unknown,
  refuse: Refuse,
): Pick<RulePlan, 'constraints' | 'combine'> {
  if (typeof combine === 'function') {
    if (hasImplicitEach(terms) || !terms.some((term) => term.subject === 'each')) {
      throw refuse(
        'has a function as `combine`, which picks members of each() lists; ' +
          'put every term about an entity in one',
      );
    }
    return { constraints: [], combine: combine as RuleFunction };
  }
  const list: unknown[] = combine === undefined ? [] : Array.isArray(combine) ? combine : [combine];
  const constraints = Array.from(list, (value) => {
    const constraint = branded<Constraint, typeof CONSTRAINT>(value, CONSTRAINT);
    if (constraint !== undefined) return PLANNERS[constraint.kind](terms, constraint, refuse);
    throw refuse(
      `has ${describe(value)} in \`combine\`, which takes near(), same() and distinct(), ` +
        'or one function in place of them all',
    );
  });
  return { constraints, combine: undefined };
}

export function planOrder(
  terms: Terms,
  order: unknown,
  refuse: Refuse,
): Pick<RulePlan, 'parentsFirst' | 'sortedBy'> {
  const none = { parentsFirst: undefined, sortedBy: undefined };
  if (order === undefined) return none;
  const unchecked = branded<Order, typeof ORDER>(order, ORDER);
  if (unchecked === undefined) {
    throw refuse(
      `needs by('key.field') or parentsFirst('key.field') as \`order\`, but got ${describe(order)}`,
    );
  }
  const { kind, direction } = unchecked;
  const path = new Path(terms, unchecked.path, kind, refuse);
  if (kind === 'parentsFirst') return { ...none, parentsFirst: planParent(terms, path) };
  if (direction !== 'ascending' && direction !== 'descending') {
    throw refuse(`needs "ascending" or "descending" in by(), but got ${describe(direction)}`);
  }
  const descending = direction === 'descending';
  return { ...none, sortedBy: { ...planSortKey(terms, path), descending } };
}

function planSortKey(terms: Terms, path: Path): FieldRef {
  const ref = path.fieldOfKind('number');
  const side = sideOf(terms, path);
  if (side === 'resource' || (side !== 'implicit' && terms[side].subject === 'all')) {
    throw path.refuse(
      'but it must lead to a field of the entities or records that the rule visits',
    );
  }
  const first = terms.findIndex(
    (term) => term.subject === 'each' || (term.parent === undefined && isPerEntity(term)),
  );
  if (side === (terms[first].subject === 'each' ? first : 'implicit')) return ref;
  throw path.refuse(
    `but only the first list can be sorted; put its key before ${describe(terms[first].key)}`,
  );
}

function planParent(terms: Terms, path: Path): FieldRef {
  const ref = path.fieldOfKind('entity');
  const side = sideOf(terms, path);
  const term = terms[ref.term];
  const inAll = typeof side === 'number' && terms[side].subject === 'all';
  if (term.subject !== 'data' || side === 'resource' || inAll) {
    throw path.refuse('but it must lead to a component of the entities that the rule visits');
  }
  const lists = terms.filter(({ subject }) => subject === 'each').length;
  if (lists + Number(hasImplicitEach(terms)) === 1) return ref;
  throw path.refuse(
    'but only a rule with one each() list can be ordered; use follow() for the rest',
  );
}

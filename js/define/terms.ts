import { PreceptError } from '../errors.ts';
import type { Archetype } from './archetype.ts';
import { ARCHETYPE, branded, seal, TERM, type TYPES } from './brand.ts';
import { tryDataPlan, type Component, type Definition, type Resource } from './data.ts';
import { describe } from './describe.ts';
import { TIME_PLAN, type Access, type TermPlan } from './plan.ts';

/** The entity that a rule visits: `read(Entity)` gives its id, and `write(Entity)` may destroy it. */
export interface Entity {
  readonly kind: 'entity';
  readonly name: 'Entity';
}
export const Entity: Entity = seal({}, 'Entity', { kind: 'entity', name: 'Entity' });

/** Repeatable random numbers for rules: `read(Random)` gives `{ next() }`. */
export interface Random {
  readonly kind: 'random';
  readonly name: 'Random';
}
export const Random: Random = seal({}, 'Random', { kind: 'random', name: 'Random' });

type WithoutKey<Plan> = Plan extends unknown ? Omit<Plan, 'key'> : never;

/** A term that no query has given a key yet. */
export type LooseTermPlan = WithoutKey<TermPlan>;

/** One entry of a query: what a rule may do with `Subject`, and whether that may be absent. */
export interface Term<Verb extends string = string, Subject = unknown, Optional = boolean> {
  readonly [TERM]: LooseTermPlan;
  readonly [TYPES]: { readonly verb: Verb; readonly subject: Subject; readonly optional: Optional };
}

/** Everything that a rule can see or do, under keys of your choice. */
export type Query = Readonly<Record<string, Term>>;

/** The term as it is written, such as `maybe(read(Position))`. */
export function describeTerm(plan: LooseTermPlan): string {
  switch (plan.subject) {
    case 'data': {
      const term = `${plan.access}(${plan.data.name})`;
      return plan.optional ? `maybe(${term})` : term;
    }
    case 'entity':
      return `${plan.access}(Entity)`;
    case 'random':
      return `${plan.access}(Random)`;
    case 'spawns':
      return `spawns(${plan.archetype.name})`;
  }
}

export function tryTermPlan(value: unknown): LooseTermPlan | undefined {
  return branded<Term, typeof TERM>(value, TERM);
}

function term<Verb extends string, Subject, Optional>(
  plan: LooseTermPlan,
): Term<Verb, Subject, Optional> {
  return seal({}, describeTerm(plan), { [TERM]: plan });
}

const refuse = (message: string) => new PreceptError('invalid-argument', message);

function planAccess(access: Access, subjects: readonly unknown[]): LooseTermPlan {
  if (subjects.length > 1) throw refuse(`${access}() takes one definition; give each its own term`);
  const [subject] = subjects;
  const data = tryDataPlan(subject);
  if (access === 'write' && (subject === Random || data === TIME_PLAN)) {
    const name = data?.name ?? Random.name;
    throw refuse(`${name} cannot be written; use read(${name})`);
  }
  if (data !== undefined) return { subject: 'data', access, optional: false, data };
  if (access !== 'has' && access !== 'not') {
    if (subject === Entity) return { subject: 'entity', access };
    if (subject === Random && access !== 'write') return { subject: 'random', access };
  }
  throw refuse(`${access}() takes a component or resource, but got ${describe(subject)}`);
}

/** Gives the value to `when` and `body`. */
export function read<S extends Definition | Entity | Random>(
  ...subject: [subject: S]
): Term<'read', S, false> {
  return term(planAccess('read', subject));
}

/** Gives the value, and lets the body return some fields to update, or `null` to remove it. */
export function write<S extends Component | Resource | Entity>(
  ...subject: [subject: S]
): Term<'write', S, false> {
  return term(planAccess('write', subject));
}

/** Gives the value to `when` only. */
export function check<S extends Definition | Entity | Random>(
  ...subject: [subject: S]
): Term<'check', S, false> {
  return term(planAccess('check', subject));
}

/** Matches only where the component or resource is present. */
export function has<S extends Definition>(...subject: [subject: S]): Term<'has', S, false> {
  return term(planAccess('has', subject));
}

/** Matches only where the component or resource is absent. */
export function not<S extends Definition>(...subject: [subject: S]): Term<'not', S, false> {
  return term(planAccess('not', subject));
}

/**
 * Matches whether or not the component or resource is present, and gives `undefined` where it is
 * not. Fields returned for an absent `maybe(write(C))` add it.
 */
export function maybe<Verb extends 'read' | 'write' | 'check', S extends Definition>(
  inner: Term<Verb, S, false>,
): Term<Verb, S, true> {
  const plan = tryTermPlan(inner);
  if (plan?.subject !== 'data' || plan.optional || ['has', 'not'].includes(plan.access)) {
    throw refuse(
      `maybe() takes read, write or check of a component or resource, but got ${describe(inner)}`,
    );
  }
  return term({ ...plan, optional: true });
}

/** Lets the body return overrides for one new entity, or an array of them. */
export function spawns<A extends Archetype>(template: A): Term<'spawns', A, false> {
  const archetype = branded<Archetype, typeof ARCHETYPE>(template, ARCHETYPE);
  if (archetype === undefined) {
    throw refuse(`spawns() takes an archetype, but got ${describe(template)}`);
  }
  return term({ subject: 'spawns', archetype });
}

import { PreceptError } from '../errors.ts';
import type { Archetype } from './archetype.ts';
import { ARCHETYPE, branded, seal, TERM, type TYPES } from './brand.ts';
import { dataPlan, tryDataPlan } from './data.ts';
import type { Component, EventDefinition, ReadonlyResource, Resource } from './data.ts';
import { describe } from './describe.ts';
import type { Fields } from './fields.ts';
import { TIME_PLAN, type Access, type Since, type TermPlan } from './plan.ts';

/** The type of `Entity`. An entity itself is a number. */
export interface Entity {
  readonly kind: 'entity';
  readonly name: 'Entity';
}
/**
 * The entity that a rule visits: `read(Entity)` gives its id, and `write(Entity)` may destroy it.
 *
 * @example
 * const die = rule('die', {
 *   query: { self: write(Entity), health: read(Health) },
 *   body: ({ health }) => health.value <= 0 && { self: null },
 * });
 * const rat = world.spawn(Health({ value: 0 }));
 * world.run(die);
 * world.alive(rat); // false
 */
export const Entity: Entity = seal({}, 'Entity', { kind: 'entity', name: 'Entity' });

/** The type of `Random`. */
export interface Random {
  readonly kind: 'random';
  readonly name: 'Random';
}
/**
 * Repeatable random numbers for rules: `read(Random)` gives `{ next() }`.
 *
 * @example
 * const scatter = rule('scatter', {
 *   query: { pos: write(Position), random: read(Random) },
 *   body: ({ random }) => ({ pos: { x: random.next() * 640 } }),
 * });
 * world.spawnMany(100, Position);
 * world.run(scatter);
 * world.query(Position).columns(Position).x.every((x) => x >= 0 && x <= 640); // true
 */
export const Random: Random = seal({}, 'Random', { kind: 'random', name: 'Random' });

type Unplaced<Plan> = Plan extends unknown ? Omit<Plan, 'key' | 'parent'> : never;

/** A term whose arguments are checked with its rule, so that errors can name the rule. */
export type UncheckedTerm =
  | { readonly subject: 'each' | 'all'; readonly source: unknown; readonly options: unknown }
  | { readonly subject: 'follow'; readonly path: unknown; readonly query: unknown }
  | { readonly subject: 'lookup'; readonly query: unknown }
  | { readonly subject: 'view'; readonly options: unknown }
  | { readonly subject: 'local'; readonly fields: unknown };

/** A term that no query has given a key yet. */
export type LooseTermPlan =
  | Unplaced<Exclude<TermPlan, { subject: UncheckedTerm['subject'] | 'event' | 'removed' }>>
  | UncheckedTerm;

type State = Component | ReadonlyResource;

/** One entry of a query: what a rule may do with `Subject`, and whether that may be absent. */
export interface Term<Verb extends string = string, Subject = unknown, Optional = boolean> {
  readonly [TERM]: LooseTermPlan;
  readonly [TYPES]: { readonly verb: Verb; readonly subject: Subject; readonly optional: Optional };
}

/** Everything that a rule can see or do, under keys of your choice. */
export type Query = Readonly<Record<string, Term>>;

/** The term as it is written, such as `maybe(read(Position))`. */
export function describeTerm(plan: LooseTermPlan | TermPlan): string {
  switch (plan.subject) {
    case 'data': {
      if (plan.data.purpose.scope === 'local') return 'local(...)';
      const term = `${plan.access}(${plan.data.name})`;
      const wrapper = plan.optional ? 'maybe' : plan.since;
      return wrapper === undefined ? term : `${wrapper}(${term})`;
    }
    case 'anyOf':
      return `anyOf(${plan.components.map((component) => component.name).join(', ')})`;
    case 'entity':
      return `${plan.access}(Entity)`;
    case 'random':
      return `${plan.access}(Random)`;
    case 'spawns':
      return `spawns(${plan.archetype.name})`;
    case 'emits':
    case 'removed':
      return `${plan.subject}(${plan.data.name})`;
    case 'event':
      return plan.data.name;
    case 'each':
    case 'all':
    case 'follow':
    case 'lookup':
    case 'view':
    case 'local':
      return `${plan.subject}(...)`;
  }
}

export function tryTermPlan(value: unknown): LooseTermPlan | undefined {
  return branded<Term, typeof TERM>(value, TERM);
}

export function term<Verb extends string, Subject, Optional>(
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
  if (data?.kind === 'event') {
    const { name } = data;
    throw refuse(
      `${access}() cannot take the event ${name}; use each(${name}), all(${name}) or emits(${name})`,
    );
  }
  if (data !== undefined)
    return { subject: 'data', access, optional: false, since: undefined, data };
  if (access !== 'has' && access !== 'not') {
    if (subject === Entity) return { subject: 'entity', access };
    if (subject === Random && access !== 'write') return { subject: 'random', access };
  }
  throw refuse(`${access}() takes a component or resource, but got ${describe(subject)}`);
}

/**
 * Gives the value to `when` and `body`.
 *
 * @example
 * const total = rule('total', {
 *   query: { health: read(Health), score: write(Score) },
 *   body: ({ health, score }) => ({ score: { points: score.points + health.value } }),
 * });
 * world.spawnMany(2, Health);
 * world.run(total);
 * world.get(Score); // { points: 200 }
 */
export function read<S extends State | Entity | Random>(
  ...subject: [subject: S]
): Term<'read', S, false> {
  return term(planAccess('read', subject));
}

/**
 * Gives the value, and lets the body return some fields to update, or `null` to remove it.
 *
 * @example
 * const brake = rule('brake', {
 *   query: { vel: write(Velocity) },
 *   body: ({ vel }) => ({ vel: vel.x > 1 ? { x: vel.x / 2 } : null }),
 * });
 * const cart = world.spawn(Velocity({ x: 2, y: 5 }));
 * world.run(brake);
 * world.get(cart, Velocity); // { x: 1, y: 5 }
 * world.run(brake);
 * world.has(cart, Velocity); // false
 */
export function write<S extends Component | Resource | Entity>(
  ...subject: [subject: S]
): Term<'write', S, false> {
  return term(planAccess('write', subject));
}

/**
 * Gives the value to `when` only.
 *
 * @example
 * const halt = rule('halt', {
 *   query: { health: check(Health), vel: write(Velocity) },
 *   when: ({ health }) => health.value < 10,
 *   body: () => ({ vel: { x: 0 } }),
 * });
 * world.spawnMany(2, Health({ value: [5, 50] }), Velocity({ x: 3 }));
 * world.run(halt);
 * world.query(Velocity).columns(Velocity).x; // [0, 3]
 */
export function check<S extends State | Entity | Random>(
  ...subject: [subject: S]
): Term<'check', S, false> {
  return term(planAccess('check', subject));
}

/**
 * Matches only where the component or resource is present.
 *
 * @example
 * const frostbite = rule('frostbite', {
 *   query: { health: write(Health), frozen: has(Frozen) },
 *   body: ({ health }) => ({ health: { value: health.value - 1 } }),
 * });
 * world.spawn(Health, Frozen);
 * world.spawn(Health);
 * world.run(frostbite);
 * world.query(Health).columns(Health).value; // [99, 100]
 */
export function has<S extends State>(...subject: [subject: S]): Term<'has', S, false> {
  return term(planAccess('has', subject));
}

/**
 * Matches only where the component or resource is absent.
 *
 * @example
 * const drift = rule('drift', {
 *   query: { pos: write(Position), frozen: not(Frozen) },
 *   body: ({ pos }) => ({ pos: { x: pos.x + 1 } }),
 * });
 * const ice = world.spawn(Position, Frozen);
 * world.run(drift);
 * world.get(ice, Position)?.x; // 0
 */
export function not<S extends State>(...subject: [subject: S]): Term<'not', S, false> {
  return term(planAccess('not', subject));
}

/**
 * Matches only where at least one of the components is present.
 *
 * @example
 * world.spawn(Position, Velocity);
 * world.spawn(Position, Frozen);
 * world.spawn(Position);
 * world.query(Position, anyOf(Velocity, Frozen)).count; // 2
 */
export function anyOf(
  ...alternatives: [Component, ...Component[]]
): Term<'anyOf', Component, false> {
  if (alternatives.length === 0) throw refuse('anyOf() takes at least one component');
  const components = alternatives.map((component) => dataPlan(component, 'anyOf', 'component'));
  const twice = components.find((component, index) => components.indexOf(component) < index);
  if (twice !== undefined) throw refuse(`anyOf() lists ${twice.name} twice`);
  return term({ subject: 'anyOf', components });
}

function isPlainAccess(
  plan: LooseTermPlan | undefined,
): plan is LooseTermPlan & { subject: 'data' } {
  return plan?.subject === 'data' && !plan.optional && plan.since === undefined;
}

/**
 * Matches whether or not the component or resource is present, and gives `undefined` where it is
 * not. Fields returned for an absent `maybe(write(C))` add it.
 *
 * @example
 * const chill = rule('chill', {
 *   query: { pos: read(Position), frozen: maybe(write(Frozen)) },
 *   body: ({ pos }) => ({ frozen: pos.y > 100 ? {} : null }), // adds the tag, or removes it
 * });
 * const climber = world.spawn(Position({ y: 200 }));
 * world.run(chill);
 * world.has(climber, Frozen); // true
 */
export function maybe<Verb extends 'read' | 'write' | 'check', S extends State>(
  inner: Term<Verb, S, false>,
): Term<Verb, S, true> {
  const plan = tryTermPlan(inner);
  if (!isPlainAccess(plan) || ['has', 'not'].includes(plan.access)) {
    throw refuse(
      `maybe() takes read, write or check of a component or resource, but got ${describe(inner)}`,
    );
  }
  return term({ ...plan, optional: true });
}

function planSince(since: Since, inner: unknown): LooseTermPlan {
  const plan = tryTermPlan(inner);
  const takes = since === 'changed' ? 'component or resource' : 'component';
  if (isPlainAccess(plan) && plan.access !== 'not') {
    if (since === 'changed' || plan.data.kind === 'component') return { ...plan, since };
  }
  throw refuse(
    `${since}() takes read, write, check or has of a ${takes}, but got ${describe(inner)}`,
  );
}

/**
 * Narrows a term to the entities that gained the component since the rule last ran.
 *
 * @example
 * const welcome = rule('welcome', {
 *   query: { arrived: added(has(Health)), score: write(Score) },
 *   body: ({ score }) => ({ score: { points: score.points + 1 } }),
 * });
 * world.spawn(Health);
 * world.run(welcome);
 * world.run(welcome);
 * world.get(Score); // { points: 1 }
 */
export function added<Verb extends 'read' | 'write' | 'check' | 'has', S extends Component>(
  inner: Term<Verb, S, false>,
): Term<Verb, S, false> {
  return term(planSince('added', inner));
}

/**
 * Narrows a term to what was added, or written by anything but this rule, since it last ran.
 *
 * @example
 * const Label = component('Label', { text: string });
 * const caption = rule('caption', {
 *   query: { health: changed(read(Health)), label: write(Label) },
 *   body: ({ health }) => ({ label: { text: `${health.value} HP` } }),
 * });
 * const hero = world.spawn(Health, Label);
 * world.run(caption);
 * world.get(hero, Label); // { text: '100 HP' }
 */
export function changed<Verb extends 'read' | 'write' | 'check' | 'has', S extends State>(
  inner: Term<Verb, S, false>,
): Term<Verb, S, false> {
  return term(planSince('changed', inner));
}

/**
 * As `changed`, but leaves out the entities that also gained the component since the rule last ran.
 *
 * @example
 * const flinch = rule('flinch', {
 *   query: { hurt: updated(has(Health)), vel: write(Velocity) },
 *   body: () => ({ vel: { x: 0 } }),
 * });
 * const hero = world.spawn(Health, Velocity({ x: 3 }));
 * world.run(flinch);
 * world.get(hero, Velocity)?.x; // 3
 * world.set(hero, Health, { value: 90 });
 * world.run(flinch);
 * world.get(hero, Velocity)?.x; // 0
 */
export function updated<Verb extends 'read' | 'write' | 'check' | 'has', S extends Component>(
  inner: Term<Verb, S, false>,
): Term<Verb, S, false> {
  return term(planSince('updated', inner));
}

/**
 * Lets the body return one record, or an array of them.
 *
 * @example
 * const Landed = event('Landed', { x: f32 });
 * const land = rule('land', {
 *   query: { pos: write(Position), landed: emits(Landed) },
 *   body: ({ pos }) => pos.y < 0 && { pos: { y: 0 }, landed: { x: pos.x } },
 * });
 * world.setRules([land]);
 * world.spawn(Position({ x: 4, y: -1 }));
 * world.tick(1 / 60);
 * world.events(Landed); // [{ x: 4 }]
 */
export function emits<E extends EventDefinition>(event: E): Term<'emits', E, false> {
  return term({ subject: 'emits', data: dataPlan(event, 'emits', 'event') });
}

/**
 * A resource that only this rule sees. The body may return some of its fields.
 *
 * @example
 * const pay = rule('pay', {
 *   query: { timer: local({ left: i32 }), score: write(Score) },
 *   body: ({ timer, score }) =>
 *     timer.left > 0
 *       ? { timer: { left: timer.left - 1 } }
 *       : { timer: { left: 9 }, score: { points: score.points + 1 } },
 * });
 * for (let run = 0; run < 30; run++) world.run(pay);
 * world.get(Score); // { points: 3 }
 */
export function local<F extends Fields>(fields: F): Term<'local', Resource<F>, false> {
  return term({ subject: 'local', fields });
}

/**
 * Lets the body return overrides for one new entity, or an array of them. Gives `{ id(i) }`, which
 * stands for the i-th of them in entity fields of the same result.
 *
 * @example
 * const Bullet = archetype('Bullet', { pos: Position, vel: Velocity({ x: 9 }) });
 * const fire = rule('fire', {
 *   query: { pos: read(Position), alive: has(Health), bullet: spawns(Bullet) },
 *   body: ({ pos }) => ({ bullet: [-1, 1].map((y) => ({ pos, vel: { y } })) }),
 * });
 * world.spawn(Position, Health);
 * world.run(fire);
 * world.query(Velocity).columns(Velocity); // { x: [9, 9], y: [-1, 1] }
 */
export function spawns<A extends Archetype>(template: A): Term<'spawns', A, false> {
  const archetype = branded<Archetype, typeof ARCHETYPE>(template, ARCHETYPE);
  if (archetype === undefined) {
    throw refuse(`spawns() takes an archetype, but got ${describe(template)}`);
  }
  return term({ subject: 'spawns', archetype });
}

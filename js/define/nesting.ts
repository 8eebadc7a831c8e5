/** The terms that hold other terms. They are checked by the rule whose query has them. */

import { REMOVED, seal, type TYPES } from './brand.ts';
import { dataPlan, type Component, type EventDefinition } from './data.ts';
import type { Fields } from './fields.ts';
import type { BodyInput, MemberInput } from './input-types.ts';
import type { DataPlan } from './plan.ts';
import { term, type Query, type Term } from './terms.ts';

/** The removals of a component, as a source for `each` or `all`. */
export interface Removed<F extends Fields = Fields> {
  readonly [REMOVED]: DataPlan;
  readonly [TYPES]: { readonly fields: F };
}

/** Where a list's members come from. */
export type Source = Query | EventDefinition | Removed;

/** The options of `each` and `all`. */
export interface ListOptions<S extends Source, Uses> {
  /** Added to the rule's `uses`, for this `when` only. */
  readonly uses?: Uses;
  /** Keeps the members for which this is truthy when the rule starts. */
  readonly when?: ((member: MemberInput<S>, uses: Readonly<Uses>) => unknown) | undefined;
}

/**
 * A source of `{ entity, value }` records: one for each removal of the component since the rule
 * last ran, destroyed entities included, with the last value that it had.
 *
 * @example
 * const refund = rule('refund', {
 *   query: { gone: each(removed(Health)), score: write(Score) },
 *   body: ({ gone, score }) => ({ score: { points: score.points + gone.value.value } }),
 * });
 * world.setRules([refund]);
 * world.destroy(world.spawn(Health({ value: 40 })));
 * world.tick(1 / 60);
 * world.get(Score); // { points: 40 }
 */
export function removed<F extends Fields>(component: Component<F>): Removed<F> {
  const plan = dataPlan(component, 'removed', 'component');
  return seal({}, `removed(${plan.name})`, { [REMOVED]: plan });
}

/**
 * Gives one member at a time: the body runs once for each combination of the rule's `each` lists.
 *
 * @example
 * const Quake = event('Quake', { damage: i32 });
 * const shake = rule('shake', {
 *   query: { quake: each(Quake), unit: each({ health: write(Health) }) },
 *   body: ({ quake, unit }) => ({ unit: { health: { value: unit.health.value - quake.damage } } }),
 * });
 * world.spawnMany(2, Health);
 * world.emit(Quake, { damage: 30 });
 * world.run(shake);
 * world.query(Health).columns(Health).value; // [70, 70]
 */
export function each<S extends Source, Uses extends object = Record<never, never>>(
  source: S,
  options?: ListOptions<S, Uses>,
): Term<'each', S, false> {
  return term({ subject: 'each', source, options });
}

/**
 * Gives every member as a read-only list, with the values that they had when the rule started.
 *
 * @example
 * const rate = rule('rate', {
 *   query: { units: all({ health: read(Health) }), score: write(Score) },
 *   body: ({ units }) => ({ score: { points: units.filter((u) => u.health.value > 50).length } }),
 * });
 * world.spawnMany(3, Health({ value: [10, 60, 90] }));
 * world.run(rate);
 * world.get(Score); // { points: 2 }
 */
export function all<S extends Source, Uses extends object = Record<never, never>>(
  source: S,
  options?: ListOptions<S, Uses>,
): Term<'all', S, false> {
  return term({ subject: 'all', source, options });
}

/**
 * Gives `query`'s values for the entity that a field names, or `undefined` if there is none or it
 * does not match. `path` starts at an earlier key of the query that holds this term.
 *
 * @example
 * const Aim = component('Aim', { target: entity });
 * const shoot = rule('shoot', {
 *   query: { aim: read(Aim), foe: follow('aim.target', { health: write(Health) }) },
 *   body: ({ foe }) => foe && { foe: { health: { value: foe.health.value - 5 } } },
 * });
 * const ogre = world.spawn(Health);
 * world.spawn(Aim({ target: ogre }));
 * world.run(shoot);
 * world.get(ogre, Health); // { value: 95 }
 */
export function follow<Path extends string, Q extends Query>(
  path: Path,
  query: Q,
): Term<'follow', { readonly path: Path; readonly query: Q }, true> {
  return term({ subject: 'follow', path, query });
}

/**
 * Gives a function from an id to `query`'s values for that entity, or to `undefined` if it is dead
 * or does not match. The command is `{ entity, ...commands of the query }`, or an array of them.
 *
 * @example
 * const Squad = component('Squad', { members: list(entity) });
 * const rest = rule('rest', {
 *   query: { squad: read(Squad), unit: lookup({ health: write(Health) }) },
 *   body: ({ squad }) => ({
 *     unit: squad.members.map((id) => ({ entity: id, health: { value: 100 } })),
 *   }),
 * });
 * const scout = world.spawn(Health({ value: 7 }));
 * world.spawn(Squad({ members: [scout] }));
 * world.run(rest);
 * world.get(scout, Health); // { value: 100 }
 */
export function lookup<Q extends Query>(query: Q): Term<'lookup', Q, false> {
  return term({ subject: 'lookup', query });
}

/** The options of `view`. */
export interface ViewOptions<Q extends Query, Value> {
  /** Resources to read, and `all` lists. */
  readonly query: Q;
  /** Builds what `when` and `body` are given, once each time that the rule runs. */
  readonly open: (input: BodyInput<Q>) => Value;
  /** Runs after the rule, even if it throws. */
  readonly close?: ((value: Value) => void) | undefined;
}

/** A term of your own making, for JS rules. */
export function view<Q extends Query, Value>(
  options: ViewOptions<Q, Value>,
): Term<'view', Value, false> {
  return term({ subject: 'view', options });
}

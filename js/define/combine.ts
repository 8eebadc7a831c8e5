/** A rule's `combine` and `order`. They are checked against its query when the rule is defined. */

import { CONSTRAINT, ORDER, seal, type TYPES } from './brand.ts';
import type { Known } from './path-types.ts';

export interface UncheckedConstraint {
  readonly kind: 'near' | 'same' | 'distinct';
  readonly first: unknown;
  readonly second: unknown;
  readonly radius?: unknown;
  readonly options?: unknown;
}

/** Narrows a rule's combinations. The parameters are its paths, by what they must lead to. */
export interface Constraint<
  ToPlace extends string = string,
  ToNumber extends string = string,
  ToField extends string = string,
  ToList extends string = string,
> {
  readonly [CONSTRAINT]: UncheckedConstraint;
  readonly [TYPES]: { place: ToPlace; number: ToNumber; field: ToField; list: ToList };
}

/** The order of a rule's visits. The parameters are its path, by what that must lead to. */
export interface Order<ToEntity extends string = string, ToNumber extends string = string> {
  readonly [ORDER]: {
    readonly kind: 'parentsFirst' | 'by';
    readonly path: unknown;
    readonly direction?: unknown;
  };
  readonly [TYPES]: { entity: ToEntity; number: ToNumber };
}

/** Which way a sort goes. In both, -0 equals 0, NaN comes last, and ties keep their order. */
export type Direction = 'ascending' | 'descending';

/** The options of `near`. */
export interface NearOptions {
  /** Keeps only this many of the closest for each member of the first side. */
  readonly nearest?: number | undefined;
  /**
   * Two or three fields of both sides: letters as in `'xz'`, or names. The default is `'xyz'` if both
   * have a number field `z`, and otherwise `'xy'`.
   */
  readonly axes?: string | readonly string[] | undefined;
}

const constraint = <C>(unchecked: UncheckedConstraint) =>
  seal<C>({}, `${unchecked.kind}(...)`, { [CONSTRAINT]: unchecked });

/**
 * Keeps the pairs whose distance is at most `radius`: a number, or the path of a field. `first`
 * and `second` are the paths of terms, such as `'enemy.pos'`.
 *
 * @example
 * const sting = rule('sting', {
 *   query: {
 *     bee: each({ pos: read(Position), flying: has(Velocity) }),
 *     bear: each({ pos: read(Position), health: write(Health) }),
 *   },
 *   combine: near('bee.pos', 'bear.pos', 10),
 *   body: ({ bear }) => ({ bear: { health: { value: bear.health.value - 1 } } }),
 * });
 * const bear = world.spawn(Position, Health);
 * world.spawnMany(3, Position({ x: [3, 8, 50] }), Velocity);
 * world.run(sting);
 * world.get(bear, Health); // { value: 98 }
 */
export function near<A extends string, B extends string, Radius extends number | string>(
  first: A,
  second: B,
  radius: Radius,
  options?: NearOptions,
): NoInfer<Constraint<Known<A> | Known<B>, Known<Extract<Radius, string>>, never, never>> {
  return constraint({ kind: 'near', first, second, radius, options });
}

/**
 * Keeps the pairs whose fields are equal. A path may also end at a `read(Entity)` term.
 *
 * @example
 * const Player = component('Player', { name: string });
 * const Step = event('Step', { dx: f32 }, { input: true });
 * const walk = rule('walk', {
 *   query: { step: each(Step), hero: each({ player: read(Player), pos: write(Position) }) },
 *   combine: same('step.sender', 'hero.player.name'),
 *   body: ({ step, hero }) => ({ hero: { pos: { x: hero.pos.x + step.dx } } }),
 * });
 * world.spawnMany(2, Player({ name: ['ann', 'bob'] }), Position);
 * world.emit(Step, { dx: 1, sender: 'bob' });
 * world.run(walk);
 * world.query(Position).columns(Position).x; // [0, 1]
 */
export function same<A extends string, B extends string>(
  first: A,
  second: B,
): NoInfer<Constraint<never, never, Known<A> | Known<B>, never>> {
  return constraint({ kind: 'same', first, second });
}

/**
 * Keeps each unordered pair of the members of two lists once.
 *
 * @example
 * const meet = rule('meet', {
 *   query: { a: each({ is: has(Health) }), b: each({ is: has(Health) }), score: write(Score) },
 *   combine: distinct('a', 'b'),
 *   body: ({ score }) => ({ score: { points: score.points + 1 } }),
 * });
 * world.spawnMany(3, Health);
 * world.run(meet);
 * world.get(Score); // { points: 3 }
 */
export function distinct<A extends string, B extends string>(
  first: A,
  second: B,
): NoInfer<Constraint<never, never, never, Known<A> | Known<B>>> {
  return constraint({ kind: 'distinct', first, second });
}

/**
 * Visits the entity that a field names before the entity that holds the field.
 *
 * @example
 * const Link = component('Link', { parent: entity });
 * const trail = rule('trail', {
 *   query: {
 *     link: read(Link),
 *     pos: write(Position),
 *     parent: follow('link.parent', { pos: read(Position) }),
 *   },
 *   order: parentsFirst('link.parent'),
 *   body: ({ parent }) => parent && { pos: { x: parent.pos.x - 1 } },
 * });
 * const [tail, neck, head] = world.spawnMany(3, Position({ x: 9 }));
 * world.setMany([tail, neck], Link, { parent: [neck, head] });
 * world.run(trail);
 * world.get(tail, Position)?.x; // 7
 */
export function parentsFirst<Path extends string>(path: Path): NoInfer<Order<Known<Path>, never>> {
  return seal({}, 'parentsFirst(...)', { [ORDER]: { kind: 'parentsFirst', path } });
}

/**
 * Visits matches in the order of a number field of the first `each`, as it is when the rule starts.
 *
 * @example
 * const heal = rule('heal', {
 *   query: { health: write(Health), score: write(Score) },
 *   order: by('health.value'), // the weakest first
 *   when: ({ score }) => score.points > 0,
 *   body: ({ score }) => ({ health: { value: 100 }, score: { points: score.points - 1 } }),
 * });
 * world.spawnMany(2, Health({ value: [60, 10] }));
 * world.set(Score, { points: 1 });
 * world.run(heal);
 * world.query(Health).columns(Health).value; // [60, 100]
 */
export function by<Path extends string>(
  path: Path,
  direction: Direction = 'ascending',
): NoInfer<Order<never, Known<Path>>> {
  return seal({}, 'by(...)', { [ORDER]: { kind: 'by', path, direction } });
}

import { PreceptError } from '../errors.ts';
import { branded, DATA, PARTS, seal, type TYPES } from './brand.ts';
import { describe } from './describe.ts';
import {
  planFields,
  type ColumnUpdate,
  type Field,
  type Fields,
  type Update,
  type Values,
} from './fields.ts';
import {
  defaultPart,
  initialValue,
  overridePart,
  type BulkSpawnable,
  type Spawnable,
} from './initial.ts';
import { checkName } from './names.ts';
import { TIME_PLAN, type DataPlan } from './plan.ts';

/** A component or a resource. */
export interface Definition<F extends Fields = Fields> {
  readonly kind: 'component' | 'resource';
  readonly name: string;
  readonly [DATA]: DataPlan;
  readonly [TYPES]: { readonly fields: F };
}

/** A component with values for a new entity, such as `Position({ x: 1 })`. */
export interface Initial<F extends Fields = Fields> extends Spawnable {
  readonly component: Component<F>;
  readonly [TYPES]: { readonly fields: F; readonly columns: false };
}

// Declared as methods, whose parameters are bivariant, so that any component is a `Component`.
type ComponentCall<F extends Fields> = {
  /** An initial value: these fields, and defaults for the rest. */
  call(fields?: Update<F>): Initial<F>;
  /** Initial values for `spawnMany`, which reads the columns when it is called. */
  call(fields: ColumnUpdate<F>): BulkSpawnable;
}['call'];

/** Per-entity data. Bare, it spawns with its defaults; call it to give other values. */
export interface Component<F extends Fields = Fields>
  extends Definition<F>, Spawnable, ComponentCall<F> {
  readonly kind: 'component';
  readonly [TYPES]: { readonly fields: F; readonly columns: false };
}

/** A resource that may be read but perhaps not changed, as `Time` is. */
export interface ReadonlyResource<F extends Fields = Fields> extends Definition<F> {
  readonly kind: 'resource';
}

/** One value per world. */
export interface Resource<F extends Fields = Fields> extends ReadonlyResource<F> {
  readonly [TYPES]: { readonly fields: F; readonly writable: true };
}

/** The plain value of a component or resource: `ValueOf<typeof Position>`. */
export type ValueOf<D extends Definition> = Values<D[typeof TYPES]['fields']>;

function define<D>(target: object, plan: DataPlan, members = {}): D {
  const { kind, name } = plan;
  return seal(target, `the ${kind} ${name}`, { ...members, kind, name, [DATA]: plan });
}

function planData(kind: DataPlan['kind'], name: string, fields: unknown): DataPlan {
  checkName(kind, name);
  return { kind, name, fields: planFields(`${kind} ${JSON.stringify(name)}`, fields) };
}

/** Refuses an argument that would otherwise be ignored, such as options. */
export function checkNoMoreArguments(call: string, rest: readonly unknown[]): void {
  if (rest.every((argument) => argument === undefined)) return;
  throw new PreceptError('invalid-definition', `${call}() takes two arguments and no options`);
}

/**
 * Defines per-entity data, or a tag if there are no fields. Any number of worlds can use it;
 * within one world, no other definition may have its name.
 */
export function component<F extends Fields = Record<never, never>>(
  name: string,
  fields?: F,
): Component<F>;
export function component(name: string, fields: unknown = {}, ...rest: unknown[]): Component {
  const plan = planData('component', name, fields);
  checkNoMoreArguments('component', rest);
  const defaults = defaultPart(plan);
  const call = (values: unknown = {}) =>
    initialValue(name, [overridePart(defaults, values)], { component: self });
  const self: Component = define(call, plan, { [PARTS]: [defaults] });
  return self;
}

/** Defines one value per world, present with its defaults from its first use. */
export function resource<F extends Fields>(name: string, fields: F): Resource<F>;
export function resource(name: string, fields: unknown, ...rest: unknown[]): Resource {
  const plan = planData('resource', name, fields);
  checkNoMoreArguments('resource', rest);
  return define({}, plan);
}

/** The world's clock, which `tick(dt)` advances before it runs the rules. */
export const Time: ReadonlyResource<{
  /** The argument of the latest `tick`. */
  dt: Field<number, Float64Array>;
  /** The sum of every `dt` so far, the latest included. */
  elapsed: Field<number, Float64Array>;
  /** The number of ticks begun: 1 during the first. */
  tick: Field<number, Float64Array>;
}> = define({}, TIME_PLAN);

/**
 * The plan of a component or resource; throws for any other value.
 *
 * @param call the function that was given `value`, as errors name it.
 * @param kind the only kind that `call` takes, if there is one.
 */
export function dataPlan(value: unknown, call: string, kind?: DataPlan['kind']): DataPlan {
  const plan = tryDataPlan(value);
  if (plan !== undefined && (kind === undefined || plan.kind === kind)) return plan;
  throw new PreceptError(
    'invalid-argument',
    `${call}() takes a ${kind ?? 'component or resource'}, but got ${describe(value)}`,
  );
}

export function tryDataPlan(value: unknown): DataPlan | undefined {
  return branded<Definition, typeof DATA>(value, DATA);
}

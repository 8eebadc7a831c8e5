import { PreceptError } from '../errors.ts';
import { DATA, PARTS, seal, type TYPES } from './brand.ts';
import { describe } from './describe.ts';
import {
  planFields,
  string,
  type ColumnUpdate,
  type Field,
  type Fields,
  type Update,
  type Values,
} from './fields.ts';
import {
  fixedPart,
  InitialValue,
  overridePart,
  type BulkSpawnable,
  type Spawnable,
} from './initial.ts';
import type { InitialUpdate, OrFresh } from './fresh.ts';
import { checkName, checkOptions, isPlainObject, type Refuse } from './names.ts';
import { defaultsOf, isPresentation, TIME_PLAN, type DataPlan, type Purpose } from './plan.ts';
import { checkPresentationFields } from './presentation-fields.ts';

/** A component, a resource or an event. */
export interface Definition<F extends Fields = Fields> {
  readonly kind: 'component' | 'resource' | 'event';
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
  call(fields?: InitialUpdate<F>): Initial<F>;
  /** Initial values for `spawnMany`, which reads the columns when it is called. */
  call(fields: OrFresh<ColumnUpdate<F>, F>): BulkSpawnable;
}['call'];

/** Per-entity data. Bare, it spawns with its defaults; call it to give other values. */
export interface Component<F extends Fields = Fields>
  extends Definition<F>, Spawnable, ComponentCall<F> {
  readonly kind: 'component';
  readonly [TYPES]: { readonly fields: F; readonly columns: false };
}

/** The options of `component`. */
export interface ComponentOptions {
  /**
   * Marks it as how an entity is shown, such as its mesh, and no part of the state. It changes no
   * hash or id, saves leave it out, and a restore leaves it as it is. A rule that uses it may
   * change only such components.
   */
  readonly presentation?: boolean | undefined;
}

/** A resource that may be read but perhaps not changed, as `Time` is. */
export interface ReadonlyResource<F extends Fields = Fields> extends Definition<F> {
  readonly kind: 'resource';
}

/** One value per world. */
export interface Resource<F extends Fields = Fields> extends ReadonlyResource<F> {
  readonly [TYPES]: { readonly fields: F; readonly writable: true };
}

/** How long a resource keeps what is written to it. */
export type ResourceOptions<F extends Fields = Fields> =
  /** `'world'`, the default, keeps it; `'shared'` goes back to its defaults as each tick starts. */
  | { readonly scope?: 'world' | 'shared' | undefined; readonly provide?: undefined }
  /** As each tick starts, it is set to what `provide` returns, over its defaults. */
  | {
      readonly scope: 'managed';
      /** Called before the tick changes anything. It may call the world, but not `tick`. */
      readonly provide: () => Update<F>;
    };

/** A list of records, each of which a rule sees at most once. */
export interface EventDefinition<F extends Fields = Fields> extends Definition<F> {
  readonly kind: 'event';
}

/** The options of `event`. */
export interface EventOptions {
  /** A rule's record lasts until the next tick ends, or with `'tick'` until its own does. */
  readonly scope?: 'tick' | 'two-ticks' | undefined;
  /** Marks it as something that players send, and adds the string field `sender`. */
  readonly input?: boolean | undefined;
}

type WithSender<F extends Fields> = {
  [K in keyof F | 'sender']: K extends keyof F ? F[K] : Field<string, string[]>;
};

/** The plain value of a component or resource, or an event's record: `ValueOf<typeof Position>`. */
export type ValueOf<D extends Definition> = Values<D[typeof TYPES]['fields']>;

function define<D>(target: { name: string }, plan: DataPlan, members = {}): D {
  const { kind, name } = plan;
  return seal(target, `the ${kind} ${name}`, { ...members, kind, [DATA]: plan });
}

/** Checks a definition's name, and gives the maker of its other errors. */
function namedRefusal(kind: DataPlan['kind'], name: string): Refuse {
  checkName(kind, name);
  return (problem) =>
    new PreceptError('invalid-definition', `${kind} ${JSON.stringify(name)} ${problem}`);
}

let lastSerial = TIME_PLAN.serial;
const components = /* @__PURE__ */ new WeakMap<DataPlan, Component>();

export function planData(
  kind: DataPlan['kind'],
  name: string,
  fields: unknown,
  purpose: Purpose,
  refuse: Refuse,
): DataPlan {
  const { fields: stored, properties } = planFields(kind, fields, refuse);
  const hasOnlyNumbers = stored.every((it) => ['number', 'bool', 'oneOf'].includes(it.kind));
  return { kind, name, fields: stored, properties, purpose, hasOnlyNumbers, serial: ++lastSerial };
}

function componentPurpose(options: unknown, refuse: Refuse): Purpose {
  const { presentation = false } = checkOptions(options, ['presentation'], refuse);
  if (typeof presentation === 'boolean') return { scope: presentation ? 'presentation' : 'world' };
  throw refuse(`needs a boolean as \`presentation\`, but got ${describe(presentation)}`);
}

/**
 * Defines per-entity data, or a tag if there are no fields. Any number of worlds can use it;
 * within one world, no other definition may have its name.
 *
 * @example
 * const Unit = component('Unit', { speed: f32(2), state: oneOf('idle', 'run') });
 * const Selected = component('Selected');
 * const scout = world.spawn(Unit({ state: 'run' }), Selected);
 * world.get(scout, Unit); // { speed: 2, state: 'run' }
 */
export function component<F extends Fields = Record<never, never>>(
  name: string,
  fields?: F,
  options?: ComponentOptions,
): Component<F>;
export function component(name: string, fields: unknown = {}, options?: unknown): Component {
  const refuse = namedRefusal('component', name);
  const plan = planData('component', name, fields, componentPurpose(options, refuse), refuse);
  if (isPresentation(plan)) checkPresentationFields(plan, refuse);
  const defaults = defaultsOf(plan);
  const label = `${name}(...)`;
  // The key names the function. Renaming it afterwards would slow every read of its members.
  const { [name]: call } = {
    [name]: (values: unknown = {}) =>
      new InitialValue(label, [overridePart(plan, defaults, values)], self),
  };
  const self: Component = define(call, plan, { [PARTS]: [fixedPart(plan, defaults)] });
  components.set(plan, self);
  return self;
}

/** The component whose plan this is. */
export const componentOf = (plan: DataPlan) => components.get(plan) as Component;

function resourcePurpose(options: unknown, refuse: Refuse): Purpose {
  const { scope = 'world', provide } = checkOptions(options, ['scope', 'provide'], refuse);
  if (scope === 'managed') {
    if (typeof provide === 'function') return { scope, provide: provide as () => unknown };
    throw refuse(`is managed, so needs a function as \`provide\`, but got ${describe(provide)}`);
  }
  if (scope !== 'world' && scope !== 'shared') {
    throw refuse(`needs "world", "shared" or "managed" as \`scope\`, but got ${describe(scope)}`);
  }
  if (provide !== undefined) throw refuse("has `provide`, which needs scope: 'managed'");
  return { scope };
}

/**
 * Defines one value per world, present with its defaults from its first use.
 *
 * @example
 * const Weather = resource('Weather', { wind: f32(1), raining: bool });
 * world.set(Weather, { raining: true });
 * world.get(Weather); // { wind: 1, raining: true }
 */
export function resource<F extends Fields>(
  name: string,
  fields: F,
  options?: NoInfer<ResourceOptions<F>>,
): Resource<F> {
  const refuse = namedRefusal('resource', name);
  return define(
    { name },
    planData('resource', name, fields, resourcePurpose(options, refuse), refuse),
  );
}

/**
 * Defines a list of records. Rules add to it with `emits`, and read it with `each` or `all`.
 *
 * @example
 * const Bonus = event('Bonus', { points: i32 });
 * const award = rule('award', {
 *   query: { bonus: each(Bonus), score: write(Score) },
 *   body: ({ bonus, score }) => ({ score: { points: score.points + bonus.points } }),
 * });
 * world.setRules([award]);
 * world.emit(Bonus, { points: 50 });
 * world.tick(1 / 60);
 * world.get(Score); // { points: 50 }
 */
export function event<F extends Fields>(
  name: string,
  fields: F,
  options: EventOptions & { readonly input: true },
): EventDefinition<WithSender<F>>;
export function event<F extends Fields = Record<never, never>>(
  name: string,
  fields?: F,
  options?: EventOptions,
): EventDefinition<F>;
export function event(name: string, fields: unknown = {}, options?: unknown): EventDefinition {
  const refuse = namedRefusal('event', name);
  const { scope = 'two-ticks', input = false } = checkOptions(options, ['scope', 'input'], refuse);
  if (scope !== 'tick' && scope !== 'two-ticks') {
    throw refuse(`needs "tick" or "two-ticks" as \`scope\`, but got ${describe(scope)}`);
  }
  if (typeof input !== 'boolean') {
    throw refuse(`needs a boolean as \`input\`, but got ${describe(input)}`);
  }
  if (input && isPlainObject(fields)) {
    if ('sender' in fields)
      throw refuse('is an input, which adds the field "sender"; remove yours');
    fields = { ...fields, sender: string };
  }
  return define({ name }, planData('event', name, fields, { scope, input }, refuse));
}

/**
 * The world's clock, which `tick(dt)` advances before it runs the rules.
 *
 * @example
 * world.tick(0.5);
 * world.tick(0.25);
 * world.get(Time); // { dt: 0.25, elapsed: 0.75, tick: 2 }
 */
export const Time: ReadonlyResource<{
  /** The argument of the latest `tick`. */
  dt: Field<number, Float64Array>;
  /** The sum of every `dt` so far, the latest included. */
  elapsed: Field<number, Float64Array>;
  /** The number of ticks begun: 1 during the first. */
  tick: Field<number, Float64Array>;
}> = define({ name: TIME_PLAN.name }, TIME_PLAN);

/** Asks for the world to be saved in `world.saves`, under `slot`, when the tick ends. */
export const SaveGame = event('SaveGame', { slot: string }, { scope: 'tick' });

/** Asks for the save under `slot` in `world.saves` to be loaded when the tick ends. */
export const LoadGame = event('LoadGame', { slot: string }, { scope: 'tick' });

/**
 * The plan of a definition; throws for any other value.
 *
 * @param call the function that was given `value`, as errors name it.
 * @param only the kinds that `call` takes; by default components and resources.
 */
export function dataPlan(value: unknown, call: string, ...only: DataPlan['kind'][]): DataPlan {
  const plan = tryDataPlan(value);
  const kinds = only.length > 0 ? only : ['component', 'resource'];
  if (plan !== undefined && kinds.includes(plan.kind)) return plan;
  const wanted = kinds.join(', ').replace(/, (\w+)$/, ' or $1');
  throw new PreceptError(
    'invalid-argument',
    `${call}() takes ${kinds[0] === 'event' ? 'an' : 'a'} ${wanted}, but got ${describe(value)}`,
  );
}

export function tryDataPlan(value: unknown): DataPlan | undefined {
  // Not through `branded`, whose one lookup sees every brand and so is slow.
  return (value as Definition | null | undefined)?.[DATA];
}

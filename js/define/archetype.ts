import { PreceptError } from '../errors.ts';
import { ARCHETYPE, branded, PARTS, seal, type TYPES } from './brand.ts';
import { tryDataPlan, type Component, type Initial } from './data.ts';
import { describe, describeChoices } from './describe.ts';
import type { ColumnUpdate, Fields, Update } from './fields.ts';
import type { InitialUpdate, OrFresh } from './fresh.ts';
import {
  fixedPart,
  InitialValue,
  overridePart,
  singleValues,
  type BulkSpawnable,
  type InitialPart,
  type Spawnable,
} from './initial.ts';
import { checkName, namedEntries } from './names.ts';
import type { ArchetypePlan } from './plan.ts';
import { isRecord } from './values.ts';

/** The fields of each part of an archetype, by the part's key. */
export type Parts = Readonly<Record<string, Fields>>;

/** By part: some fields, `null` to leave the part out, or `undefined` or `false` for no change. */
export type PartUpdates<P extends Parts> = {
  readonly [K in keyof P]?: Update<P[K]> | null | undefined | false;
};

type InitialOverrides<P extends Parts> = {
  readonly [K in keyof P]?: InitialUpdate<P[K]> | null | undefined | false;
};

type ColumnOverrides<P extends Parts> = {
  readonly [K in keyof P]?: OrFresh<ColumnUpdate<P[K]>, P[K]> | null | undefined | false;
};

// Declared as methods, whose parameters are bivariant, so that any archetype is an `Archetype`.
type ArchetypeCall<P extends Parts> = {
  /** The template with these changes. */
  call(overrides?: InitialOverrides<P>): Spawnable;
  /** The same for `spawnMany`, which reads the columns when it is called. */
  call(overrides: ColumnOverrides<P>): BulkSpawnable;
}['call'];

/** A template for entities. Bare, it spawns as defined; call it to override fields. */
export interface Archetype<P extends Parts = Parts> extends Spawnable, ArchetypeCall<P> {
  readonly kind: 'archetype';
  readonly name: string;
  readonly [ARCHETYPE]: ArchetypePlan;
  readonly [TYPES]: { readonly parts: P; readonly columns: false };
}

/** Overrides for one new entity: `Overrides<typeof Bullet>`. */
export type Overrides<A extends Archetype> = PartUpdates<A[typeof TYPES]['parts']>;

/** The parts of an archetype that extends one with the parts `Base`. */
type Extended<Base extends Parts, Template> = {
  [
    K in keyof Base | keyof Template as Template[K & keyof Template] extends infer Given
      ? [Given, null] extends [null, Given]
        ? never
        : K
      : never
  ]: K extends keyof Template
    ? Template[K] extends Component | Initial
      ? Template[K][typeof TYPES]['fields']
      : never
    : Base[K & keyof Base];
};

function planArchetype(
  name: string,
  base: ArchetypePlan | undefined,
  template: unknown,
): ArchetypePlan {
  checkName('archetype', name);
  const refuse = (problem: string) =>
    new PreceptError('invalid-definition', `archetype ${JSON.stringify(name)} ${problem}`);
  const byKey = new Map(base?.parts.map((part) => [part.key, part]));

  for (const [key, value] of namedEntries(template, 'part', refuse)) {
    if (value === null && byKey.delete(key)) continue;
    const definition = branded<Initial, 'component'>(value, 'component') ?? value;
    const part = branded<Spawnable, typeof PARTS>(value, PARTS)?.[0];
    if (part === undefined || tryDataPlan(definition) === undefined) {
      throw refuse(
        `has ${describe(value)} as ${describe(key)}; ` +
          'a part is a component, or an initial value such as Position({ x: 1 })',
      );
    }
    const { component, columns } = part;
    if (columns?.some(([{ first }]) => component.fields[first].kind !== 'object')) {
      throw refuse(`has a column in ${describe(key)}; a template holds one value for each field`);
    }
    const values = singleValues(part);
    if (
      component.fields.some((it, field) => (it.element ?? it).kind === 'entity' && values[field])
    ) {
      throw refuse(
        `has an entity id in ${describe(key)}; ids belong to one world, so give it when you spawn`,
      );
    }
    byKey.set(key, { key, component, initial: values });
  }
  const parts = [...byKey.values()];
  for (const { key, component } of parts) {
    const first = parts.find((other) => other.component === component)?.key;
    if (first === key) continue;
    throw refuse(`has ${component.name} twice, as ${describe(first)} and ${describe(key)}`);
  }
  return { name, parts };
}

function applyOverrides(plan: ArchetypePlan, overrides: unknown): InitialPart[] {
  if (!isRecord(overrides)) {
    throw new PreceptError(
      'invalid-value',
      `${plan.name} takes a plain object of overrides, but got ${describe(overrides)}`,
    );
  }
  for (const key of Object.keys(overrides)) {
    if (plan.parts.some((part) => part.key === key)) continue;
    const keys = describeChoices(plan.parts.map((part) => part.key));
    throw new PreceptError(
      'unknown-field',
      `${plan.name} has no part ${describe(key)}; it has ${keys}`,
    );
  }
  const parts: InitialPart[] = [];
  for (const { key, component, initial } of plan.parts) {
    const fields = overrides[key];
    if (fields === undefined || fields === false) parts.push(fixedPart(component, initial));
    else if (fields !== null) parts.push(overridePart(component, initial, fields));
  }
  return parts;
}

/**
 * Defines a template for entities: components or initial values, under keys of your choice.
 *
 * @example
 * const Rat = archetype('Rat', { pos: Position, health: Health({ value: 5 }) });
 * const rat = world.spawn(Rat({ pos: { x: 3 } }));
 * world.get(rat, Health); // { value: 5 }
 */
export function archetype<Template extends Readonly<Record<string, Component | Initial>>>(
  name: string,
  template: Template,
): Archetype<{ [K in keyof Template]: Template[K][typeof TYPES]['fields'] }>;
/**
 * Defines a template with all the parts of `base` too. A key that `base` has replaces that part, or
 * with `null` leaves it out.
 */
export function archetype<
  Base extends Parts,
  Template extends Readonly<Record<string, Component | Initial | null>>,
>(name: string, base: Archetype<Base>, template: Template): Archetype<Extended<Base, Template>>;
export function archetype(name: string, ...given: unknown[]): Archetype {
  const base = branded<Archetype, typeof ARCHETYPE>(given[0], ARCHETYPE);
  const [template, ...rest] = given.slice(base ? 1 : 0);
  const plan = planArchetype(name, base, template);
  if (rest.some((argument) => argument !== undefined)) {
    throw new PreceptError('invalid-definition', 'archetype() takes two arguments and no options');
  }
  const label = `${name}(...)`;
  const call = (overrides: unknown = {}) =>
    new InitialValue(label, applyOverrides(plan, overrides));
  return seal(call, `the archetype ${name}`, {
    kind: 'archetype',
    name,
    [ARCHETYPE]: plan,
    [PARTS]: applyOverrides(plan, {}),
  });
}

/**
 * Definitions and rules with their types erased and their shape checked: what the compiler and the
 * world work from. Nothing here is public.
 */

import type { SAVINGS, SINCES, STORAGES } from '../generated/enums.ts';

import type { Column } from './typed-arrays.ts';

export type Storage = (typeof STORAGES)[number];

/** An `object` field's value, wrapped so that it cannot be taken for another kind. */
export interface Boxed {
  readonly object: unknown;
  /** In a field with a codec, where a restore makes it anew. */
  readonly remade?: true;
}

/** Turns the values of an `object` field into bytes, and back. */
export interface ObjectCodec<T = unknown> {
  /** Called for saves, checkpoints and hashes. Equal values must give equal bytes. */
  save(value: T): Uint8Array;
  /** Called for loads and restores, with bytes of its own. */
  load(bytes: Uint8Array<ArrayBuffer>): T;
}

/**
 * A field's value, checked and converted, but not yet tied to a world. Booleans, `oneOf` indices
 * and entities (0 for none) are numbers; a world keeps handles for strings and objects. A list is
 * a string: see containers.ts. A buffer is its `Elements`, or one number for all of them.
 */
export type Stored = number | string | Boxed | Elements;

/** All of a buffer's elements, or in an update or a batch those at rising `indices`. */
export interface Elements {
  readonly values: Column;
  readonly indices?: Uint32Array | undefined;
}

/** A value travels in batches as the nearest multiple of `step` from `min` to `max`. */
export interface Quantising {
  readonly min: number;
  readonly max: number;
  readonly step: number;
}

/** One stored value. An array has one of these for each element. */
export interface FieldPlan {
  /** For an element, such as `slots[3]`. */
  readonly name: string;
  readonly kind: 'number' | 'bool' | 'oneOf' | 'string' | 'entity' | 'object' | 'list' | 'buffer';
  /** `f64` for an entity, and `u32` for a handle or a buffer's address. */
  readonly storage: Storage;
  /** The strings of a `oneOf` or of a list's, which is stored as an index into them. */
  readonly options: readonly string[];
  /** Whether an entity's holder is destroyed with it. */
  readonly cascade: boolean;
  /** The default, as it is stored. */
  readonly initial: Stored;
  readonly quantising?: Quantising;
  /** For an object: what a save has of it. `'bytes'` come from the `codec`. */
  readonly saving?: (typeof SAVINGS)[number];
  readonly codec?: ObjectCodec;
  /** For a list or a buffer. */
  readonly element?: FieldPlan;
  /** For a buffer. */
  readonly length?: number;
}

/** A list or a buffer. */
export interface ContainerPlan extends FieldPlan {
  readonly element: FieldPlan;
}

export interface BufferPlan extends ContainerPlan {
  readonly length: number;
}

export const isContainer = (field: FieldPlan): field is ContainerPlan =>
  field.element !== undefined;
export const isList = (field: FieldPlan): field is ContainerPlan => field.kind === 'list';
export const isEntityList = (field: FieldPlan): field is ContainerPlan =>
  field.element?.kind === 'entity';
export const isBuffer = (field: FieldPlan): field is BufferPlan => field.kind === 'buffer';

/** A field as the user named it. */
export interface PropertyPlan {
  readonly name: string;
  /** Its position in `fields`, or that of its first element. */
  readonly first: number;
  /** The count of an array's elements. */
  readonly length: number | undefined;
}

/** What a world does with a definition by itself, such as resetting it each tick. */
export type Purpose =
  /** An `awaited` local holds a saved value for a rule that the world does not have yet. */
  | { readonly scope: 'world' | 'shared' | 'local'; readonly awaited?: true }
  | { readonly scope: 'presentation' }
  | { readonly scope: 'managed'; readonly provide: () => unknown }
  | { readonly scope: 'tick' | 'two-ticks'; readonly input: boolean };

/**
 * A component, resource or event. Each definition has one plan, so plans compare by identity. A
 * `local` is a resource, named for its rule and key.
 */
export interface DataPlan {
  readonly kind: 'component' | 'resource' | 'event';
  readonly name: string;
  readonly fields: readonly FieldPlan[];
  readonly properties: readonly PropertyPlan[];
  readonly purpose: Purpose;
  /** Whether each field is a number, a `bool` or a `oneOf`, and so means the same in any world. */
  readonly hasOnlyNumbers: boolean;
  /** A small number that no other plan has, for `PlanTable`. No result depends on it. */
  readonly serial: number;
}

/** The default of each field, as it is stored. */
export const defaultsOf = ({ fields }: DataPlan): Stored[] => fields.map(({ initial }) => initial);

export const isLocal = ({ purpose }: DataPlan) => purpose.scope === 'local';
export const isPresentation = ({ purpose }: DataPlan) => purpose.scope === 'presentation';
export const isAwaited = ({ purpose }: DataPlan) => 'awaited' in purpose;

export interface ArchetypePlan {
  readonly name: string;
  readonly parts: readonly {
    readonly key: string;
    readonly component: DataPlan;
    /** The template's value for every field, as it is stored. */
    readonly initial: readonly Stored[];
  }[];
}

export type Access = 'read' | 'write' | 'check' | 'has' | 'not';

export type Since = NonNullable<(typeof SINCES)[number]>;

/** Positions in a rule's `terms` and in that term's `fields`. An entity term's field 0 is the id. */
export interface FieldRef {
  readonly term: number;
  readonly field: number;
}

/** A number field of a rule's first `each`, by which its members are visited. */
export interface SortedBy extends FieldRef {
  readonly descending: boolean;
}

/** A condition or body as the user wrote it, before `uses` is bound. */
export type RuleFunction = (input: Record<string, unknown>, uses: unknown) => unknown;
/** The user's own object, not a copy, so that a later change to it can be seen. */
export type Uses = Readonly<Record<string, unknown>>;

/** A list's `when`, which gets one member. Its `uses` are the rule's, with the list's own added. */
export interface ConditionPlan {
  readonly test: RuleFunction;
  readonly uses: Uses;
}

export type TermPlan = {
  readonly key: string;
  /** The position of the `each`, `all`, `follow`, `lookup` or `view` that holds it. */
  readonly parent: number | undefined;
} & (
  | {
      readonly subject: 'data';
      readonly access: Access;
      readonly optional: boolean;
      readonly since: Since | undefined;
      readonly data: DataPlan;
    }
  | { readonly subject: 'anyOf'; readonly components: readonly DataPlan[] }
  | { readonly subject: 'entity'; readonly access: 'read' | 'write' | 'check' }
  | { readonly subject: 'random'; readonly access: 'read' | 'check' }
  | { readonly subject: 'spawns'; readonly archetype: ArchetypePlan }
  | { readonly subject: 'emits'; readonly data: DataPlan }
  | { readonly subject: 'each' | 'all'; readonly when: ConditionPlan | undefined }
  | { readonly subject: 'follow'; readonly via: FieldRef }
  | { readonly subject: 'lookup' }
  /** The one term of a list of records. The member is the record itself, so the key is unused. */
  | { readonly subject: 'event'; readonly data: DataPlan }
  /** Under the key `value`, after an entity term under the key `entity`. */
  | { readonly subject: 'removed'; readonly data: DataPlan }
  | {
      readonly subject: 'view';
      readonly open: (input: Record<string, unknown>) => unknown;
      readonly close: ((value: unknown) => void) | undefined;
    }
);

export type ConstraintPlan =
  | {
      readonly kind: 'near';
      /** Two or three coordinates of each side. */
      readonly first: readonly FieldRef[];
      readonly second: readonly FieldRef[];
      readonly radius: number | FieldRef;
      readonly nearest: number | undefined;
    }
  | { readonly kind: 'same'; readonly first: FieldRef; readonly second: FieldRef }
  /** The positions of two list terms. */
  | { readonly kind: 'distinct'; readonly first: number; readonly second: number };

/** `'exact'` gives JavaScript's bits. `'fast'` lets arithmetic on `f32` fields round to `f32`. */
export type Precision = 'exact' | 'fast';
/** Whether a rule is compiled to WebAssembly, or called as it is on the world's own thread. */
export type RunMode = 'wasm' | 'js';

export interface RulePlan {
  readonly kind: 'rule';
  readonly name: string;
  /** Depth first, in the order of the query's keys. */
  readonly terms: readonly TermPlan[];
  readonly constraints: readonly ConstraintPlan[];
  /** A JS rule's own choice of combinations, in place of constraints. */
  readonly combine: RuleFunction | undefined;
  readonly parentsFirst: FieldRef | undefined;
  readonly sortedBy: SortedBy | undefined;
  readonly when: RuleFunction | undefined;
  readonly body: RuleFunction;
  readonly uses: Uses;
  readonly run: RunMode | undefined;
  readonly precision: Precision | undefined;
  readonly parallel: false | { readonly grain: number } | undefined;
  /** `true` never caches conditions, `false` always does, and otherwise the engine chooses. */
  readonly impure: boolean | undefined;
  /** For a C++ rule, whose functions here only refuse: its core, and its number there. */
  readonly cpp?: { readonly core: object; readonly number: number };
}

export interface RuleSetPlan {
  readonly kind: 'set';
  readonly name: string;
  readonly members: readonly (RulePlan | RuleSetPlan)[];
  /** The set's `when`, as a rule of the set's name over resources, with a body that does nothing. */
  readonly gate: RulePlan | undefined;
}

const TIME_FIELDS = ['dt', 'elapsed', 'tick'];

/** The built-in `Time`, which is every world's resource 0. */
export const TIME_PLAN: DataPlan = {
  kind: 'resource',
  name: 'Time',
  fields: TIME_FIELDS.map((name) => ({
    name,
    kind: 'number',
    storage: 'f64',
    options: [],
    cascade: false,
    initial: 0,
  })),
  properties: TIME_FIELDS.map((name, first) => ({
    name,
    first,
    length: undefined,
  })),
  purpose: { scope: 'world' },
  hasOnlyNumbers: true,
  serial: 0,
};

/**
 * Definitions and rules with their types erased and their shape checked: what the compiler and the
 * world work from. Nothing here is public.
 */

/** In the order of the core's `Storage`. */
export const STORAGES = ['f32', 'f64', 'i8', 'u8', 'i16', 'u16', 'i32', 'u32'] as const;
export type Storage = (typeof STORAGES)[number];

export interface FieldPlan {
  readonly name: string;
  readonly kind: 'number' | 'bool' | 'oneOf';
  readonly storage: Storage;
  /** The strings of a `oneOf`, which is stored as an index into them; otherwise empty. */
  readonly options: readonly string[];
  /** The default, as it is stored. */
  readonly initial: number;
}

/** A component or resource. Each definition has one plan, so plans compare by identity. */
export interface DataPlan {
  readonly kind: 'component' | 'resource';
  readonly name: string;
  readonly fields: readonly FieldPlan[];
}

export interface ArchetypePlan {
  readonly name: string;
  readonly parts: readonly {
    readonly key: string;
    readonly component: DataPlan;
    /** The template's value for every field, as it is stored. */
    readonly initial: readonly number[];
  }[];
}

export type Access = 'read' | 'write' | 'check' | 'has' | 'not';

export type TermPlan = { readonly key: string } & (
  | {
      readonly subject: 'data';
      readonly access: Access;
      readonly optional: boolean;
      readonly data: DataPlan;
    }
  | { readonly subject: 'entity'; readonly access: 'read' | 'write' | 'check' }
  | { readonly subject: 'random'; readonly access: 'read' | 'check' }
  | { readonly subject: 'spawns'; readonly archetype: ArchetypePlan }
);

/** A condition or body as the user wrote it, before `uses` is bound. */
export type RuleFunction = (input: Record<string, unknown>, uses: unknown) => unknown;

export type Precision = 'exact' | 'fast';
export type RunMode = 'wasm' | 'js';

export interface RulePlan {
  readonly name: string;
  /** In the order of the query's keys; the core numbers terms the same way. */
  readonly terms: readonly TermPlan[];
  readonly when: RuleFunction | undefined;
  readonly body: RuleFunction;
  readonly uses: Readonly<Record<string, unknown>>;
  readonly run: RunMode | undefined;
  readonly precision: Precision | undefined;
}

const timeField = (name: string): FieldPlan => ({
  name,
  kind: 'number',
  storage: 'f64',
  options: [],
  initial: 0,
});

/** The built-in `Time`, which is every world's resource 0. */
export const TIME_PLAN: DataPlan = {
  kind: 'resource',
  name: 'Time',
  fields: ['dt', 'elapsed', 'tick'].map(timeField),
};

/**
 * What the build plugin attaches to a function: its text as written, and a way to read the
 * variables around it. js/plugin/transform/attachment.ts writes it.
 */

/** For `Symbol.for`. Published libraries may hold descriptions, so a new form needs a new key. */
export const DESCRIPTION_KEY = 'precept-ecr.description.1';

/**
 * Describing a function takes longer than making it. So a place that makes a new closure each time
 * it runs stops after this many, unless the compiler has read one.
 */
export const MAX_UNUSED = 10_000;

type Position = readonly [name: string, file: string, line: number, column: number];

/** A function's name, and its place in a module. */
export type Site =
  | readonly [
      ...Position,
      /** Its text, as code and types in turn. */
      parts: readonly string[],
      /** The expressions, such as `SPEED` or `vec2.add`, that `Getters` evaluate. */
      constants: readonly string[],
      variables: readonly string[],
    ]
  /** The text of a function that needs its host is left out. This is the place of the cause. */
  | readonly [...Position, hostFeature: string];

/** Gives the site, and is shared by all its closures. `left` counts down from `MAX_UNUSED`. */
type SiteOf = (() => Site) & { left?: number };

type Getters = () => readonly (() => unknown)[];

export interface Capture {
  readonly get: () => unknown;
  readonly isConstant: boolean;
}

/** By the expression that each stands for. */
export type Captures = ReadonlyMap<string, Capture>;

export interface Description {
  readonly siteOf: SiteOf;
  readonly site: Site;
  readonly captures: Captures;
}

/** `undefined` for a function that the plugin has not described. */
export function descriptionOf(fn: object): Description | undefined {
  const attached = Object.getOwnPropertyDescriptor(fn, Symbol.for(DESCRIPTION_KEY));
  if (!attached) return undefined;
  const [siteOf, getters, described] = attached.value as [SiteOf, Getters, object];
  // A proxy, a spy or another wrapper may show the properties of the function that it wraps.
  if (described !== fn) return undefined;
  siteOf.left = Infinity;
  const site = siteOf();
  const [, , , , , constants = [], variables = []] = site;
  const names = [...constants, ...variables];
  const captures = getters().map(
    (get, at) => [names[at], { get, isConstant: at < constants.length }] as const,
  );
  return { siteOf, site, captures: new Map(captures) };
}

/** Reads what a server's `view` answers. Anything missing or empty shows nothing. */

import { isRecord } from '../../define/values.ts';
import type { BoundsPlan, Filter, WherePlan } from '../../engines/interface/engine.ts';
import { badArgument, refusal } from '../../world/arguments.ts';
import { componentsInFilter } from '../../world/query.ts';
import type { Registry } from '../../world/registry.ts';
import { planWhere, type Region, type Selection } from '../../world/where.ts';

/** The entities that a client may see. `undefined` and an empty list are none. */
export type View = Selection | Region | 'everything' | undefined;

export interface ViewPlan {
  /** `undefined` for everything. */
  readonly where: WherePlan | undefined;
  /** Equal for views that differ in their bounds alone. */
  readonly shape: string;
  /** For a region: if the answer differs in its bounds alone, and they are fit, gives those. */
  readonly refit?: (answer: unknown) => BoundsPlan | undefined;
}

export const EVERYTHING: ViewPlan = { where: undefined, shape: 'everything' };
export const NOTHING: ViewPlan = {
  where: { filter: { required: [], excluded: [], anyOf: [[]] } },
  shape: 'nothing',
};

const isEmpty = (filter: Filter) => componentsInFilter(filter).length === 0;

const namesIn = ({ required, excluded, anyOf }: Filter) =>
  [required, excluded, ...anyOf].map((plans) => plans.map(({ name }) => name).sort());

const isFit = ({ axes, radius }: BoundsPlan) =>
  Number.isFinite(radius) &&
  radius >= 0 &&
  axes.every(({ min, max }) => Number.isFinite(min) && Number.isFinite(max) && min <= max);

/** A test of whether a selection is this one, which may be an array that its owner fills anew. */
function sameAs(selection: unknown): (other: unknown) => boolean {
  if (!Array.isArray(selection)) return (other) => other === selection;
  const terms: unknown[] = [...(selection as unknown[])];
  return (other) =>
    Array.isArray(other) &&
    other.length === terms.length &&
    terms.every((term, at) => term === other[at]);
}

/** Most answers are the last one, moved. Checking just that is many times quicker than planning. */
function refitting(
  given: Region,
  { component, bounds }: NonNullable<WherePlan['region']>,
  registry: Registry,
): ViewPlan['refit'] & {} {
  const { within } = given;
  const { edition } = registry;
  const [isSameQuery, isSameAlways] = [sameAs(given.query), sameAs(given.always)];
  const keyCount = Object.keys(given).length;
  const isBall = 'center' in given && (given.center as unknown) !== undefined;
  const names = bounds.axes.map(({ field }) => component.fields[field].name);
  const isPoint = (point: unknown): point is Record<string, number> =>
    isRecord(point) && Object.keys(point).length === names.length;
  return (answer) => {
    if (!isRecord(answer) || answer.within !== within || registry.edition !== edition)
      return undefined;
    if (
      !isSameQuery(answer.query) ||
      !isSameAlways(answer.always) ||
      Object.keys(answer).length !== keyCount
    )
      return undefined;
    const [low, high] = isBall ? [answer.center, answer.center] : [answer.min, answer.max];
    if (!isPoint(low) || !isPoint(high)) return undefined;
    const moved = {
      axes: bounds.axes.map(({ field }, axis) => ({
        field,
        min: low[names[axis]],
        max: high[names[axis]],
      })),
      radius: isBall ? (answer.radius as number) : 0,
    };
    return isFit(moved) ? moved : undefined;
  };
}

/** Throws for an answer that is no view, or is not finite. */
export function planView(answer: unknown, registry: Registry): ViewPlan {
  if (answer === 'everything') return EVERYTHING;
  if (answer === undefined || answer === null) return NOTHING;
  if (typeof answer !== 'object')
    throw badArgument('view', "a query, its terms, a region or 'everything'", answer);
  const { filter, region } = planWhere(answer, registry);
  if (region === undefined && isEmpty(filter)) return NOTHING;
  if (region && !isFit(region.bounds))
    throw refusal('view')('has given a region that is not finite');
  const always = region?.always && !isEmpty(region.always) ? region.always : undefined;
  registry.registerAll([
    ...componentsInFilter(filter),
    ...(always ? componentsInFilter(always) : []),
    ...(region ? [region.component] : []),
  ]);
  const shape = JSON.stringify([
    namesIn(filter),
    region?.component.name,
    always && namesIn(always),
  ]);
  if (region === undefined) return { where: { filter }, shape };
  return {
    where: { filter, region: { ...region, always } },
    shape,
    refit: refitting(answer as Region, region, registry),
  };
}

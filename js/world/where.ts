/** What limits a feed to some entities. */

import { dataPlan, type Component } from '../define/data.ts';
import { describe, describeChoices } from '../define/describe.ts';
import { checkOptions } from '../define/names.ts';
import type { DataPlan } from '../define/plan.ts';
import type { Versioned } from '../define/spawn.ts';
import { isRecord } from '../define/values.ts';
import { PreceptError } from '../errors.ts';
import type { BoundsPlan, Filter, WherePlan } from '../engines/interface/engine.ts';
import { badArgument, refusal } from './arguments.ts';
import { filterOf, planFilter, type LiveQuery, type QueryTerm } from './query.ts';

/** Coordinates by field name, such as `{ x: 0, y: 0 }`. */
export type Point = Readonly<Record<string, number>>;

/** A box or a ball, edges included. Its points name the same fields. */
export type Bounds =
  | { readonly min: Point; readonly max: Point }
  | { readonly center: Point; readonly radius: number };

/** A query, or the terms of one. */
export type Selection = LiveQuery | readonly QueryTerm[];

/** The entities whose `within` component lies inside the bounds. */
export type Region = Bounds & {
  readonly within: Component;
  /** Leaves out the entities that do not match. */
  readonly query?: Selection | undefined;
  /** These count as inside wherever they are, and without the component too. */
  readonly always?: Selection | undefined;
};

const BOUNDS_KEYS = ['min', 'max', 'center', 'radius'];

function planSelection(selection: unknown): Filter {
  const filter = Array.isArray(selection) ? planFilter(selection, 'watch') : filterOf(selection);
  if (filter) return filter;
  throw badArgument('watch', 'a query or an array of terms to select entities', selection);
}

/** The position of the field with this name, which must hold one number. */
export function numberField(component: DataPlan, name: unknown): number {
  const numbers = component.properties.filter(
    ({ first, length }) => length === undefined && component.fields[first].kind === 'number',
  );
  const found = numbers.find((property) => property.name === name);
  if (found) return found.first;
  const choices = describeChoices(numbers.map((property) => property.name));
  const problem = `${component.name} has no number field ${describe(name)}; it has ${choices}`;
  throw new PreceptError('unknown-field', problem);
}

function planPoint(call: string, component: DataPlan, point: unknown): Map<number, number> {
  if (!isRecord(point) || Object.keys(point).length === 0) {
    throw badArgument(call, 'a point as an object of coordinates, such as { x: 0, y: 0 }', point);
  }
  const coordinates = Object.entries(point).map(([name, value]) => {
    const field = numberField(component, name);
    if (typeof value === 'number' && !Number.isNaN(value)) return [field, value] as const;
    throw badArgument(call, `a number as the coordinate ${describe(name)}`, value);
  });
  return new Map(coordinates.sort(([a], [b]) => a - b));
}

export function planBounds(call: string, component: DataPlan, bounds: unknown): BoundsPlan {
  const refuse = refusal(call);
  const { min, max, center, radius } = checkOptions(bounds, BOUNDS_KEYS, refuse);
  const isBall = center !== undefined || radius !== undefined;
  if (isBall === (min !== undefined || max !== undefined)) {
    throw refuse('takes either `min` and `max`, or `center` and `radius`, for a region');
  }
  if (isBall && !(typeof radius === 'number' && radius >= 0)) {
    throw badArgument(call, 'a number, 0 or more, as `radius`', radius);
  }
  const [low, high] = [center ?? min, center ?? max].map((at) => planPoint(call, component, at));
  const axes = [...low].map(([field, min]) => ({ field, min, max: high.get(field) ?? NaN }));
  if (low.size !== high.size || !axes.every((axis) => axis.min <= axis.max)) {
    throw refuse('takes the same fields in `min` and `max`, and none greater in `min`');
  }
  return { axes, radius: isBall ? (radius as number) : 0 };
}

export function planWhere(where: unknown, world?: Versioned): WherePlan {
  if (!isRecord(where) || filterOf(where)) return { filter: planSelection(where) };
  const { within, query = [], always, ...bounds } = where;
  if (within === undefined) {
    throw refusal('watch')(
      'takes a query, an array of terms, or a region with `within` as `where`',
    );
  }
  const given = dataPlan(within, 'watch', 'component');
  const component = world?.current(given) ?? given;
  return {
    filter: planSelection(query),
    region: {
      component,
      bounds: planBounds('watch', component, bounds),
      always: always === undefined ? undefined : planSelection(always),
    },
  };
}

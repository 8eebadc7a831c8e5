/**
 * A JavaScript engine makes `record[name] = value` fast only at a place in the source that has seen
 * one name. Code cannot be generated under a content security policy, so the places are written
 * out, and the first names to be read get one each. The rest share the last.
 */

import type { PropertyPlan } from './plan.ts';

const OWN_PLACES = 16;
const placedNames: string[] = [];

function placeOf(name: string): number {
  if (placedNames.length < OWN_PLACES && !placedNames.includes(name)) placedNames.push(name);
  return placedNames.indexOf(name);
}

export function putProperty(
  record: Record<string, unknown>,
  property: PropertyPlan,
  value: unknown,
): unknown {
  const { name } = property;
  switch ((property.place ??= placeOf(name))) {
    case 0:
      return (record[name] = value);
    case 1:
      return (record[name] = value);
    case 2:
      return (record[name] = value);
    case 3:
      return (record[name] = value);
    case 4:
      return (record[name] = value);
    case 5:
      return (record[name] = value);
    case 6:
      return (record[name] = value);
    case 7:
      return (record[name] = value);
    case 8:
      return (record[name] = value);
    case 9:
      return (record[name] = value);
    case 10:
      return (record[name] = value);
    case 11:
      return (record[name] = value);
    case 12:
      return (record[name] = value);
    case 13:
      return (record[name] = value);
    case 14:
      return (record[name] = value);
    case 15:
      return (record[name] = value);
    default:
      return (record[name] = value);
  }
}

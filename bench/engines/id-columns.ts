/** Typed arrays by id, for the engines that leave storage to their user. */

import { type Columns, fieldsOf, mapParts, type Values, type Workload } from './workload.ts';

export function createColumns(workload: Workload, length: number): Columns {
  return mapParts(workload, (part) => {
    const Column = part.type === 'f32' ? Float32Array : Int32Array;
    return Object.fromEntries(fieldsOf(part).map((field) => [field, new Column(length)]));
  });
}

export function store(fields: Columns[string], id: number, values: Values): void {
  for (const field in values) fields[field][id] = values[field];
}

export function load(fields: Columns[string], id: number): Values {
  return Object.fromEntries(Object.keys(fields).map((field) => [field, fields[field][id]]));
}

/** Checks what a JS rule returned, and turns it into stored numbers. */

import { describe, describeChoices } from '../../define/describe.ts';
import type { ArchetypePlan, DataPlan, FieldPlan } from '../../define/plan.ts';
import { fieldProblem, isRecord, tryEncodeField } from '../../define/values.ts';
import { VisitError } from './visit.ts';

/** By field: the value as it is stored, or `undefined` to leave the field alone. */
export type Update = readonly (number | undefined)[];

export const isNoCommand = (value: unknown): value is undefined | false =>
  value === undefined || value === false;

export const badCommand = (found: unknown, path: string, wanted: string) =>
  new VisitError(`returned ${describe(found)} under \`${path}\`, which takes ${wanted}`);

export const unknownName = (path: string, owner: string, noun: string, names: readonly string[]) =>
  new VisitError(
    `returned \`${path}\`, but ${owner} has no such ${noun}; it has ${describeChoices(names)}`,
  );

/** @param path where `fields` stands in the rule's result. */
export function encodeUpdate(data: DataPlan, fields: unknown, path: string): Update {
  if (!isRecord(fields)) throw badCommand(fields, path, 'a plain object of fields, or null');
  const plans = data.fields;
  let position = 0;
  for (const key in fields) {
    // Fields usually come in their declared order, which spares the search.
    if (key === plans[position++]?.name || plans.some((plan) => plan.name === key)) continue;
    const names = plans.map((plan) => plan.name);
    throw unknownName(`${path}.${key}`, data.name, 'field', names);
  }

  const update = new Array<number | undefined>(plans.length);
  for (let index = 0; index < plans.length; index++) {
    const plan = plans[index] as FieldPlan;
    const value = fields[plan.name];
    if (value === undefined) continue;
    const stored = tryEncodeField(plan, value);
    if (stored === undefined) {
      throw new VisitError(
        `returned a bad value: \`${path}.${plan.name}\` ${fieldProblem(plan, value)}`,
      );
    }
    update[index] = stored;
  }
  return update;
}

/** Every field: from the update where it has one, and from `initial` elsewhere. */
export const complete = (update: Update, initial: readonly number[]) =>
  initial.map((value, index) => update[index] ?? value);

/** The values of a spawn's record: for each part, whether it is present, and its fields. */
export function encodeSpawn(archetype: ArchetypePlan, overrides: unknown, path: string): number[] {
  if (!isRecord(overrides)) {
    throw badCommand(overrides, path, 'a plain object of overrides, or an array of them');
  }
  const { name, parts } = archetype;
  for (const key in overrides) {
    if (parts.some((part) => part.key === key)) continue;
    const keys = parts.map((part) => part.key);
    throw unknownName(`${path}.${key}`, name, 'part', keys);
  }

  const record: number[] = [];
  for (const { key, component, initial } of parts) {
    const fields = overrides[key];
    const values =
      fields === null || isNoCommand(fields)
        ? initial
        : complete(encodeUpdate(component, fields, `${path}.${key}`), initial);
    record.push(fields === null ? 0 : 1);
    for (const value of values) record.push(value);
  }
  return record;
}

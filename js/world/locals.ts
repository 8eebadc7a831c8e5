/** A local's value as it passes to a rule that is new to the world. */

import { elementsOf } from '../define/containers.ts';
import { describe } from '../define/describe.ts';
import { defaultsOf, isAwaited, isBuffer, type DataPlan } from '../define/plan.ts';
import { conversionProblem, findProperty, propertyType } from '../define/versions.ts';
import { encodeFields } from '../define/values.ts';
import { NO_ENTITY, type Engine, type Update } from '../engines/interface/engine.ts';
import { objectOfBytes } from '../engines/interface/objects.ts';
import { RuleError } from '../errors.ts';

/** A local is named for its rule and its key. */
export const ruleOf = (local: string) => local.slice(0, local.lastIndexOf('/'));

export const refuseSaved = (local: DataPlan, problem: string) =>
  new RuleError(
    'schema-mismatch',
    ruleOf(local.name),
    `cannot join: the save that was loaded has ${problem}; ` +
      "name the rule in createWorld's `components`, and load with a `migrate` that converts it",
  );

/**
 * Checks a saved local against its rule's own, as a load would. Objects that were kept as bytes are
 * made now, with the rule's codecs.
 */
function adopt(awaited: DataPlan, saved: Record<string, unknown>, local: DataPlan): Update {
  const problem = conversionProblem(awaited, local);
  if (problem !== undefined) throw refuseSaved(local, problem);
  return local.fields.map((field, position) => {
    const property = local.properties.find(({ first }) => first === position);
    const old = property && findProperty(awaited, property.name);
    const value = old && saved[old.name];
    if (!old || value === undefined) return undefined;
    const subject = `${local.name}.${old.name}`;
    const [then, now] = [propertyType(awaited, old), propertyType(local, property)];
    if (field.saving === 'transient') return field.initial;
    if (then !== now) throw refuseSaved(local, `${subject} as ${then}, but it is now ${now}`);
    const held = field.options.length > 0 ? ([value].flat() as string[]) : [];
    const gone = held.find((each) => !field.options.includes(each));
    if (gone !== undefined) {
      throw refuseSaved(local, `${describe(gone)} in ${subject}, which is no longer an option`);
    }
    return field.codec && objectOfBytes({ data: local, field }, value as Uint8Array);
  });
}

/** What to store in `local` once it has taken the place of `former`, whose value it keeps. */
export function handOver(engine: Engine, former: DataPlan, local: DataPlan): Update {
  const value = engine.access(former).get(NO_ENTITY);
  if (value === undefined) return [];
  if (isAwaited(former)) return adopt(former, value, local);
  // A save would leave it out, and so give it the new defaults.
  const isUnused = encodeFields(former, value).every((stored, at) => {
    const field = former.fields[at];
    const isInitial = (each: unknown) => each === undefined || Object.is(each, field.initial);
    return stored && isBuffer(field)
      ? elementsOf(field, stored).every(isInitial)
      : isInitial(stored);
  });
  return isUnused ? defaultsOf(local) : [];
}

/** Calls the `provide` functions of managed resources, as each tick starts. */

import { isPlainObject } from '../define/names.ts';
import { mapList } from '../define/containers.ts';
import { isEntityList, type DataPlan, type Stored } from '../define/plan.ts';
import { encodeFields } from '../define/values.ts';
import { NO_ENTITY } from '../engines/interface/engine.ts';
import type { Guard } from './guard.ts';
import { withDefaults } from '../engines/js-rule/updates.ts';
import { callbackFailure } from '../engines/interface/visit-error.ts';

function provideValue(plan: DataPlan): Stored[] {
  const { provide } = plan.purpose as { provide: () => unknown };
  let provided: unknown;
  try {
    provided = provide();
    // Its getters are the provider's code too.
    if (isPlainObject(provided)) provided = { ...provided };
  } catch (cause) {
    throw callbackFailure(`the provider of ${plan.name}`, cause);
  }
  return withDefaults(plan, encodeFields(plan, provided));
}

/** Sets all of these managed resources, or none if a provider fails. */
export function refill(guard: Guard, plans: readonly DataPlan[]): void {
  const provided = plans.map(provideValue);
  const engine = guard.enter();
  plans.forEach((plan, index) => {
    // A host cannot know that a rule has destroyed what it points at.
    const living = (id: number) => (id !== 0 && engine.alive(id) ? id : undefined);
    const values = provided[index].map((value, at) => {
      const field = plan.fields[at];
      if (field.kind === 'entity') return living(value as number) ?? 0;
      return isEntityList(field) ? mapList(field, value, living) : value;
    });
    engine.access(plan).set(NO_ENTITY, values);
  });
}

/** The fields that a presentation component may have. */

import { describe } from './describe.ts';
import type { Refuse } from './names.ts';
import { isEntityList, type DataPlan } from './plan.ts';

export function checkPresentationFields({ fields, properties }: DataPlan, refuse: Refuse): void {
  for (const { name, first } of properties) {
    const field = fields[first];
    const subject = `is presentation, so its field ${describe(name)}`;
    if (field.kind === 'entity' || isEntityList(field)) {
      throw refuse(
        `${subject} cannot hold an entity, whose id a rollback may give to another; ` +
          'keep the reference in an ordinary component',
      );
    }
    if (field.codec) throw refuse(`${subject} is never saved; use object() with no options`);
  }
}

import type { DataPlan } from './plan.ts';

/** A map from definitions. Every call on an entity looks one up, and an index beats a hash. */
export class PlanTable<Value> {
  readonly #values: (Value | undefined)[] = [];

  get(plan: DataPlan): Value | undefined {
    return this.#values[plan.serial];
  }

  set(plan: DataPlan, value: Value): this {
    this.#values[plan.serial] = value;
    return this;
  }
}

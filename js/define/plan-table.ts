import type { DataPlan } from './plan.ts';

/** A map from definitions. Every call on an entity looks one up, and an index beats a hash. */
export class PlanTable<Value> {
  readonly #values: (Value | undefined)[] = [];
  readonly #names = new Set<string>();
  /** Later versions of a name. Each reload of a module makes more, so they are held weakly. */
  readonly #laterVersions = new WeakMap<DataPlan, Value>();

  get(plan: DataPlan): Value | undefined {
    return this.#values[plan.serial] ?? this.#laterVersions.get(plan);
  }

  /** Each plan is set once. */
  set(plan: DataPlan, value: Value): this {
    if (this.#names.has(plan.name)) this.#laterVersions.set(plan, value);
    else this.#values[plan.serial] = value;
    this.#names.add(plan.name);
    return this;
  }
}

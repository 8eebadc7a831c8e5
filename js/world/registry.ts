import { describe } from '../define/describe.ts';
import { STORAGES, TIME_PLAN, type DataPlan } from '../define/plan.ts';
import { PreceptError } from '../errors.ts';
import type { Channel } from './channel.ts';

/** The core's numbers for the components and resources that a world has met. */
export class Registry {
  readonly #channel: Channel;
  readonly #numbers = new Map<DataPlan, number>([[TIME_PLAN, 0]]);
  readonly #byName = new Map<string, DataPlan>([[TIME_PLAN.name, TIME_PLAN]]);
  readonly #byNumber: Record<DataPlan['kind'], DataPlan[]> = {
    component: [],
    resource: [TIME_PLAN],
  };

  constructor(channel: Channel) {
    this.#channel = channel;
  }

  knows(plan: DataPlan): boolean {
    return this.#numbers.has(plan);
  }

  /** Registers the definition if this is its first use. */
  numberOf(plan: DataPlan): number {
    return this.#numbers.get(plan) ?? this.#add(plan);
  }

  /** The same for several: if a name clashes, none of them is registered. */
  numbersOf(plans: readonly DataPlan[]): number[] {
    if (!plans.every((plan) => this.knows(plan))) this.#checkNames(plans);
    return plans.map((plan) => this.numberOf(plan));
  }

  nameOf(kind: DataPlan['kind'], number: number): string {
    return (this.#byNumber[kind][number] as DataPlan).name;
  }

  #checkNames(plans: readonly DataPlan[]): void {
    const fresh = new Map<string, DataPlan>();
    for (const plan of plans) {
      const holder = this.#byName.get(plan.name) ?? fresh.get(plan.name) ?? plan;
      if (holder !== plan) {
        throw new PreceptError(
          'duplicate-name',
          `two different definitions are named ${describe(plan.name)} in this world; ` +
            'define it once and share it, or rename one',
        );
      }
      fresh.set(plan.name, plan);
    }
  }

  #add(plan: DataPlan): number {
    this.#checkNames([plan]);
    const { handle } = this.#channel;
    const fields = plan.fields.map(({ name, storage, initial }) => ({
      name,
      storage: STORAGES.indexOf(storage),
      initial,
    }));
    const number = this.#channel.check(
      plan.kind === 'component'
        ? handle.addComponent(plan.name, fields)
        : handle.addResource(plan.name, fields),
    );
    this.#numbers.set(plan, number);
    this.#byName.set(plan.name, plan);
    this.#byNumber[plan.kind][number] = plan;
    return number;
  }
}

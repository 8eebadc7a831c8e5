import type { FieldSpec, WorldHandle } from './core/bindings.ts';
import { isAwaited, TIME_PLAN, type DataPlan } from '../../define/plan.ts';
import { PlanTable } from '../../define/plan-table.ts';
import { codeUnits } from '../../define/typed-arrays.ts';
import { hasHandle, meaningOf } from '../../define/values.ts';
import type { Filter, Redefinition } from '../interface/engine.ts';
import {
  EVENT_SCOPES,
  MEANINGS,
  RESOURCE_SCOPES,
  SAVINGS,
  STORAGES,
} from '../../generated/enums.ts';
import type { Channel } from './channel.ts';
import type { Handles } from './handles.ts';

/** A definition as the core knows it. */
export interface Defined {
  readonly number: number;
  readonly hasHandles: boolean;
}

/** In the order of the core's `DefinitionId`. */
const KINDS = ['component', 'resource', 'event'] as const;

function addTo(world: WorldHandle, plan: DataPlan, fields: FieldSpec[]): number {
  const { name, kind, purpose } = plan;
  if (purpose.scope === 'presentation') return world.addComponent(name, fields, true);
  if (kind === 'component') return world.addComponent(name, fields, false);
  if (purpose.scope === 'tick' || purpose.scope === 'two-ticks') {
    return world.addEvent(name, fields, EVENT_SCOPES.indexOf(purpose.scope));
  }
  const scope = purpose.scope === 'managed' ? 'world' : purpose.scope;
  return world.addResource(
    name,
    fields,
    RESOURCE_SCOPES.indexOf(isAwaited(plan) ? 'awaited' : scope),
  );
}

/** The core's numbers for a world's components, resources and events. */
export class Definitions {
  /** Whether destroying one entity can destroy others. */
  haveCascades = false;
  /** Whether checkpoints and hashes can have objects to deal with. */
  haveCodecs = false;
  readonly #channel: Channel;
  readonly #handles: Handles;
  readonly #byPlan = new PlanTable<Defined>().set(TIME_PLAN, { number: 0, hasHandles: false });
  readonly #plans: Record<DataPlan['kind'], DataPlan[]> = {
    component: [],
    resource: [TIME_PLAN],
    event: [],
  };

  constructor(channel: Channel, handles: Handles) {
    this.#channel = channel;
    this.#handles = handles;
  }

  of(plan: DataPlan): Defined {
    return this.#byPlan.get(plan) as Defined;
  }

  /** A list, as a request has it. */
  list(plans: readonly DataPlan[]): number[] {
    return [plans.length, ...plans.map((plan) => this.of(plan).number)];
  }

  /** A filter, as a request has it. */
  filter({ required, excluded, anyOf }: Filter): number[] {
    const list = (plans: readonly DataPlan[]) => this.list(plans);
    return [...list(required), ...list(excluded), anyOf.length, ...anyOf.flatMap(list)];
  }

  nameOf(kind: DataPlan['kind'], number: number): string {
    return this.#plans[kind][number].name;
  }

  /** `kind` is that of the core's `DefinitionId`. */
  planOf(kind: number, number: number): DataPlan {
    return this.#plans[KINDS[kind]][number];
  }

  /** The version of the definition that has the fields that the core has now. */
  current(plan: DataPlan): DataPlan {
    return this.#plans[plan.kind][this.of(plan).number];
  }

  define(plan: DataPlan, sameAs: DataPlan | undefined): void {
    if (sameAs) return this.#note(plan, this.of(sameAs).number);
    const channel = this.#channel;
    const number = channel.check(addTo(channel.handle, plan, this.#specsOf(plan)));
    this.#note(plan, number);
    this.#plans[plan.kind][number] = plan;
  }

  /** See `Engine.redefine`. */
  redefine(changes: readonly Redefinition[], work: () => void): void {
    const channel = this.#channel;
    let keep = false;
    try {
      for (const { from, to } of changes) {
        const { number } = this.of(from);
        const kind = KINDS.indexOf(to.kind);
        channel.check(channel.handle.redefine(kind, number, this.#specsOf(to), isAwaited(to)));
        this.#note(to, number);
        this.#plans[to.kind][number] = to;
      }
      work();
      keep = true;
    } finally {
      channel.handle.endRedefining(keep);
      for (const { from } of keep ? [] : changes)
        this.#plans[from.kind][this.of(from).number] = from;
    }
  }

  #specsOf({ fields, properties }: DataPlan): FieldSpec[] {
    const lengths = new Map(properties.map(({ first, length }) => [first, length]));
    return fields.map((field, position) => ({
      name: field.name,
      storage: STORAGES.indexOf(field.storage),
      initial: this.#handles.encode(field.initial),
      meaning: MEANINGS.indexOf(meaningOf(field)),
      element: STORAGES.indexOf(field.element?.storage ?? STORAGES[0]),
      bufferLength: field.length,
      boolean: (field.element ?? field).kind === 'bool',
      options: field.options.map(codeUnits),
      quantising: field.quantising,
      length: lengths.get(position),
      saving: SAVINGS.indexOf(field.saving ?? 'transient'),
    }));
  }

  #note(plan: DataPlan, number: number): void {
    const { fields } = plan;
    const hasHandles = fields.some(hasHandle);
    if (this.#byPlan.get(plan) === undefined) this.#byPlan.set(plan, { number, hasHandles });
    this.#handles.inUse ||= hasHandles;
    this.haveCascades ||= fields.some(({ cascade }) => cascade);
    this.haveCodecs ||= fields.some(({ codec }) => codec);
  }
}

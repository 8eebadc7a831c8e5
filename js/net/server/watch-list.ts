/** What a server sends, and who may have each part of it. */

import {
  dataPlan,
  Time,
  type Component,
  type Definition,
  type EventDefinition,
} from '../../define/data.ts';
import { describe } from '../../define/describe.ts';
import type { Fields, Values } from '../../define/fields.ts';
import type { DataPlan } from '../../define/plan.ts';
import type { Addressing, Ownership, Watched } from '../../engines/interface/engine.ts';
import { badArgument, refusal } from '../../world/arguments.ts';
import type { Registry } from '../../world/registry.ts';

const CALL = 'createServer';

/** The names of the fields whose values are of this type. */
type KeyOf<F extends Fields, Value> = {
  [K in keyof F & string]: Value extends Values<F>[K] ? K : never;
}[keyof F & string];

/** An entry of a server's `watch` that only some clients get: see `ownerOnly` and `addressed`. */
export interface Restricted {
  readonly kind: 'restricted';
}

interface Entry {
  readonly plan: DataPlan;
  /** The name of an event's field of address. */
  readonly address?: string;
}

const restrictions = /* @__PURE__ */ new WeakMap<object, Entry>();

function restricted(entry: Entry): Restricted {
  const made = Object.freeze({ kind: 'restricted' as const });
  restrictions.set(made, entry);
  return made;
}

/** The position among its properties of a single field that is of one of these kinds. */
function propertyIndex(
  call: string,
  plan: DataPlan,
  name: unknown,
  kinds: readonly string[],
): number {
  const index = plan.properties.findIndex(
    (property) => property.name === name && property.length === undefined,
  );
  if (index >= 0 && kinds.includes(plan.fields[plan.properties[index].first].kind)) return index;
  throw refusal(call)(
    `needs ${plan.name} to have the ${kinds.join(' or ')} field ${describe(name)}`,
  );
}

const addressField = (call: string, plan: DataPlan, name: unknown) =>
  plan.properties[propertyIndex(call, plan, name, ['string', 'entity'])].first;

/** For a server's `watch`: a client gets this component only of the entities that it owns. */
export function ownerOnly(component: Component): Restricted {
  return restricted({ plan: dataPlan(component, 'ownerOnly', 'component') });
}

/**
 * For a server's `watch`: each record goes to one client. The field has that client's `sender`, or
 * an entity that it owns.
 */
export function addressed<F extends Fields>(
  event: EventDefinition<F>,
  field: NoInfer<KeyOf<F, string> | KeyOf<F, null>>,
): Restricted {
  const plan = dataPlan(event, 'addressed', 'event');
  addressField('addressed', plan, field);
  return restricted({ plan, address: field });
}

function planOwner(owner: unknown): readonly [DataPlan, string] {
  if (!Array.isArray(owner) || owner.length !== 2) {
    throw badArgument(
      CALL,
      "a component and its string field as `owner`, such as [Player, 'name']",
      owner,
    );
  }
  const plan = dataPlan(owner[0], CALL, 'component');
  propertyIndex(CALL, plan, owner[1], ['string']);
  return [plan, owner[1] as string];
}

/** A server's `watch` and `owner`, checked. It follows the definitions through a hot reload. */
export class WatchList {
  readonly #registry: Registry;
  readonly #plans: readonly DataPlan[];
  readonly #restricted: readonly Entry[];
  /** `undefined` unless an entry of `watch` needs to know owners. */
  readonly #owner: readonly [DataPlan, string] | undefined;
  #addressings: readonly Addressing[] = [];
  #addressingsEdition: number | undefined;

  constructor(registry: Registry, watch: unknown, owner: unknown) {
    if (!Array.isArray(watch)) throw badArgument(CALL, 'an array as `watch`', watch);
    const entries = [Time, ...(watch as (Definition | Restricted)[])];
    this.#registry = registry;
    this.#restricted = entries.flatMap((entry) => restrictions.get(entry) ?? []);
    this.#plans = entries.map(
      (entry) =>
        restrictions.get(entry)?.plan ?? dataPlan(entry, CALL, 'component', 'resource', 'event'),
    );
    for (const { plan } of this.#restricted) {
      if (this.#plans.filter(({ name }) => name === plan.name).length === 1) continue;
      throw refusal(CALL)(`has ${plan.name} twice in \`watch\`, so it is unclear who gets it`);
    }
    const owned = this.#restricted.find(
      ({ plan, address }) =>
        address === undefined || plan.fields[addressField(CALL, plan, address)].kind === 'entity',
    );
    if (owned && owner === undefined) {
      throw refusal(CALL)(
        `needs \`owner\`, such as [Player, 'name'], to know who gets ${owned.plan.name}`,
      );
    }
    const planned = owner === undefined ? undefined : planOwner(owner);
    this.#owner = owned && planned;
    registry.registerAll(
      [...this.#plans, ...(planned ? [planned[0]] : [])].map((plan) => registry.current(plan)),
    );
  }

  /** Whether each client needs a feed of its own. */
  get hasOwners(): boolean {
    return this.#owner !== undefined;
  }

  state(): Watched {
    return {
      component: this.#current('component'),
      resource: this.#current('resource'),
      event: [],
    };
  }

  events(): Watched {
    return { component: [], resource: [], event: this.#current('event') };
  }

  ownership(client: string): Ownership | undefined {
    if (this.#owner === undefined) return undefined;
    const component = this.#registry.current(this.#owner[0]);
    return {
      component,
      property: propertyIndex(CALL, component, this.#owner[1], ['string']),
      client,
      privateComponents: this.#restricted
        .filter(({ address }) => address === undefined)
        .map(({ plan }) => this.#registry.current(plan)),
    };
  }

  addressings(): readonly Addressing[] {
    const registry = this.#registry;
    if (this.#addressingsEdition === registry.edition) return this.#addressings;
    this.#addressings = this.#restricted.flatMap(({ plan, address }) => {
      const event = registry.current(plan);
      return address === undefined ? [] : [{ event, field: addressField(CALL, event, address) }];
    });
    this.#addressingsEdition = registry.edition;
    return this.#addressings;
  }

  #current(kind: DataPlan['kind']): DataPlan[] {
    return [
      ...new Set(
        this.#plans
          .filter((plan) => plan.kind === kind)
          .map((plan) => this.#registry.current(plan)),
      ),
    ];
  }
}

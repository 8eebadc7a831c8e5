import type { Component, Definition } from '../../define/data.ts';
import {
  ALL_ENTITIES,
  type Engine,
  type ServedFeed,
  type WherePlan,
} from '../../engines/interface/engine.ts';
import { badArgument, refusal } from '../../world/arguments.ts';
import { internalsOf, type Internals } from '../../world/internals.ts';
import type { World } from '../../world/world.ts';
import { fnv1a } from '../fnv1a.ts';
import type { WorldFacts } from '../messages.ts';
import { EVERYTHING, NOTHING, planView, type View, type ViewPlan } from './view-plan.ts';
import { WatchList, type Restricted } from './watch-list.ts';

/** The options of `createServer` that say who gets what. */
export interface BroadcastOptions {
  /**
   * The components, resources and events that clients get. `Time` always goes too. `ownerOnly` and
   * `addressed` keep one from the other clients.
   */
  readonly watch: readonly (Definition | Restricted)[];
  /**
   * The entities that a client may see; without this, all of them. It is asked before each of the
   * client's updates. While it throws, or gives a region that is not finite, that client sees none.
   */
  readonly view?: ((sender: string) => View) | undefined;
  /** The component, and its string field, that hold the `sender` of an entity's owner. */
  readonly owner?: readonly [Component, string] | undefined;
}

/** A client, from its join to its leave, connected or not. */
export interface Viewer {
  readonly sender: string;
  /** Asked when its send is due. After `'nothing'`, or a change of view, it gets a full state. */
  wants(): 'nothing' | 'changes' | 'state';
  /**
   * `batches` is empty if it wants nothing. `records` come even so, and can be applied at any later
   * time. The bytes never change, and may be other viewers' too.
   */
  deliver(
    step: number,
    batches: readonly Uint8Array[],
    full: boolean,
    records: Uint8Array | undefined,
  ): void;
  /** Its view has begun to fail. */
  viewFailed(error: Error): void;
}

/** A feed, and how many viewers get it. Viewers share one only if it has no region and no owner. */
interface Audience {
  readonly feed: ServedFeed;
  readonly shape: string;
  size: number;
  /** The send in which it was last taken, and what has been encoded since. */
  send: number;
  changes: Uint8Array[] | undefined;
  state: Uint8Array[] | undefined;
  records: Uint8Array | undefined | null;
}

/** A viewer's present view, and the audience that it is in. */
interface Membership {
  readonly viewer: Viewer;
  plan: ViewPlan;
  audience: Audience | undefined;
  /** Whether it has had every batch of its audience since a full state. */
  follows: boolean;
  isFailing: boolean;
}

/** The viewers who are served in the same steps. */
interface Phase {
  /** It is served this many steps sooner than the first. */
  readonly lead: number;
  readonly memberships: Map<Viewer, Membership>;
  /** By shape. */
  readonly shared: Map<string, Audience>;
  readonly records: ServedFeed | undefined;
  /** How many sends have been due. */
  sends: number;
}

const MOST_PHASES = 8;
const NO_BATCHES: readonly Uint8Array[] = [];
const ALL: WherePlan = { filter: ALL_ENTITIES };

/** Turns a world's changes into each client's batches, and spreads that work over the steps. */
export class Broadcast {
  readonly #internals: Internals;
  readonly #list: WatchList;
  readonly #view: BroadcastOptions['view'];
  readonly #rates: { readonly tickRate: number; readonly sendRate: number };
  readonly #phases: Phase[] = [];
  #sends = 0;

  constructor(
    world: World,
    { watch, view, owner }: BroadcastOptions,
    rates: { tickRate: number; sendRate: number },
  ) {
    if (view !== undefined && typeof view !== 'function')
      throw badArgument('createServer', 'a function as `view`', view);
    this.#internals = internalsOf(world);
    if (this.#internals.guard.enter().serve === undefined) {
      throw refusal('createServer')('cannot serve a world on a `store`, which has no codec');
    }
    this.#list = new WatchList(this.#internals.registry, watch, owner);
    this.#view = view;
    this.#rates = rates;

    const stepsPerSend = rates.tickRate / rates.sendRate;
    const count =
      view || this.#list.hasOwners ? Math.min(Math.floor(stepsPerSend), MOST_PHASES) : 1;
    const events = this.#list.events();
    for (let phase = 0; phase < count; phase++) {
      const records = events.event.length > 0 ? this.#serve(events) : undefined;
      // Those from before the server began are for nobody.
      records?.advance();
      const lead = Math.floor((phase * stepsPerSend) / count);
      this.#phases.push({ lead, memberships: new Map(), shared: new Map(), records, sends: 0 });
    }
  }

  facts(withSeed: boolean): WorldFacts {
    const engine = this.#internals.guard.enter();
    const { component, resource } = this.#list.state();
    return {
      watched: [...component, ...resource].map(({ name }) => name),
      origin: engine.sender.origin,
      seed: withSeed ? engine.seed() : undefined,
    };
  }

  add(viewer: Viewer): void {
    const membership = {
      viewer,
      plan: NOTHING,
      audience: undefined,
      follows: false,
      isFailing: false,
    };
    this.#phaseOf(viewer)?.memberships.set(viewer, membership);
  }

  remove(viewer: Viewer): void {
    const phase = this.#phaseOf(viewer);
    const membership = phase?.memberships.get(viewer);
    if (phase === undefined || membership === undefined) return;
    phase.memberships.delete(viewer);
    this.#leave(phase, membership);
  }

  /** Serves the viewers that are due after this step, or with `flush` all of them. */
  send(step: number, flush = false): void {
    const { tickRate, sendRate } = this.#rates;
    for (const phase of this.#phases) {
      const sends = Math.floor(((step + phase.lead) * sendRate) / tickRate);
      if (sends === phase.sends && !flush) continue;
      phase.sends = sends;
      this.#sends++;
      this.#internals.guard.enter();
      const hasRecords = (phase.records?.advance() ?? 0) > 0;
      for (const membership of phase.memberships.values()) {
        if (this.#view) this.#askView(phase, membership, this.#view);
        else if (!membership.audience) this.#join(phase, membership, EVERYTHING);
        if (phase.memberships.has(membership.viewer))
          this.#deliver(phase, membership, step, hasRecords);
      }
    }
  }

  close(): void {
    for (const phase of this.#phases.splice(0)) {
      for (const membership of phase.memberships.values()) this.#leave(phase, membership);
      phase.memberships.clear();
      if (!this.#internals.guard.disposed) phase.records?.close();
    }
  }

  #serve(...settings: Parameters<Required<Engine>['serve']>): ServedFeed {
    return (this.#internals.guard.enter() as Required<Engine>).serve(...settings);
  }

  /** By a hash of its name, since its place in the order of joining would reveal other clients. */
  #phaseOf({ sender }: Viewer): Phase | undefined {
    return this.#phases.at((fnv1a(sender) >>> 1) % Math.max(this.#phases.length, 1));
  }

  #askView(phase: Phase, membership: Membership, view: (sender: string) => View): void {
    const { guard, registry } = this.#internals;
    try {
      const answer = view(membership.viewer.sender);
      const bounds = membership.plan.refit?.(answer);
      const plan = bounds ? membership.plan : planView(answer, registry);
      // The view may have removed its own client.
      if (!phase.memberships.has(membership.viewer)) return;
      guard.enter();
      const moved = bounds ?? plan.where?.region?.bounds;
      if (plan.shape !== membership.audience?.shape) this.#join(phase, membership, plan);
      else if (moved) membership.audience.feed.move(moved);
      membership.plan = plan;
      membership.isFailing = false;
    } catch (error) {
      if (!phase.memberships.has(membership.viewer)) return;
      if (membership.audience?.shape !== NOTHING.shape) this.#join(phase, membership, NOTHING);
      membership.plan = NOTHING;
      const hasJustFailed = !membership.isFailing;
      membership.isFailing = true;
      if (hasJustFailed) membership.viewer.viewFailed(error as Error);
    }
  }

  #join(phase: Phase, membership: Membership, { where, shape }: ViewPlan): void {
    const ownership = this.#list.ownership(membership.viewer.sender);
    const isShared = !ownership && !where?.region;
    const audience = (isShared ? phase.shared.get(shape) : undefined) ?? {
      feed: this.#serve(this.#list.state(), where ?? (ownership && ALL), ownership),
      shape,
      size: 0,
      send: 0,
      changes: undefined,
      state: undefined,
      records: null,
    };
    if (isShared) phase.shared.set(shape, audience);
    audience.size++;
    this.#leave(phase, membership);
    membership.audience = audience;
    membership.follows = false;
  }

  #leave({ shared }: Phase, membership: Membership): void {
    const { audience } = membership;
    membership.audience = undefined;
    if (audience === undefined || --audience.size > 0) return;
    if (shared.get(audience.shape) === audience) shared.delete(audience.shape);
    if (!this.#internals.guard.disposed) audience.feed.close();
  }

  #deliver(phase: Phase, membership: Membership, step: number, hasRecords: boolean): void {
    const { viewer } = membership;
    const wanted = viewer.wants();
    const { audience } = membership;
    if (audience === undefined) return;
    this.#internals.guard.enter();
    const { feed } = audience;
    if (audience.send !== this.#sends) {
      feed.advance();
      audience.send = this.#sends;
      audience.changes = audience.state = undefined;
      audience.records = null;
    }
    if (hasRecords) {
      const addressings = this.#list.addressings();
      if (audience.records === null || addressings.length > 0) {
        audience.records = phase.records?.encodeRecords(viewer.sender, feed, addressings);
      }
    }
    const full = wanted !== 'nothing' && (wanted === 'state' || !membership.follows);
    membership.follows = wanted !== 'nothing';
    let batches = NO_BATCHES;
    if (full) batches = audience.state ??= [feed.encode(true)];
    else if (membership.follows) batches = audience.changes ??= [feed.encode(false)];
    viewer.deliver(step, batches, full, audience.records ?? undefined);
  }
}

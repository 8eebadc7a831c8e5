import type { Component, Definition } from '../define/data.ts';
import type { Engine, ServedFeed, WherePlan } from '../engines/interface/engine.ts';
import { insideOf, type Inside } from '../world/inside.ts';
import { badArgument } from '../world/options.ts';
import { refusal } from '../world/where.ts';
import type { World } from '../world/world.ts';
import type { WorldFacts } from './messages.ts';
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

/** A feed, and the viewers who have it. Only those with no region and no owners share one. */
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

interface Subscription {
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
  readonly subscriptions: Map<Viewer, Subscription>;
  /** By shape. */
  readonly shared: Map<string, Audience>;
  readonly records: ServedFeed | undefined;
  /** How many sends have been due. */
  sends: number;
}

const MOST_PHASES = 8;
const NO_BATCHES: readonly Uint8Array[] = [];
const ALL: WherePlan = { filter: { required: [], excluded: [], anyOf: [] } };

/** FNV-1a. A client's phase goes by its name, since its turn among the others would tell of them. */
function hashOf(text: string): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return hash >>> 1;
}

/** Turns a world's changes into each client's batches, and spreads that work over the steps. */
export class Broadcast {
  readonly #inside: Inside;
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
    this.#inside = insideOf(world);
    if (this.#inside.guard.enter().serve === undefined) {
      throw refusal('createServer')('cannot serve a world on a `store`, which has no codec');
    }
    this.#list = new WatchList(this.#inside.registry, watch, owner);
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
      this.#phases.push({ lead, subscriptions: new Map(), shared: new Map(), records, sends: 0 });
    }
  }

  facts(withSeed: boolean): WorldFacts {
    const engine = this.#inside.guard.enter();
    const { component, resource } = this.#list.state();
    return {
      watched: [...component, ...resource].map(({ name }) => name),
      origin: engine.sender.origin,
      seed: withSeed ? engine.seed() : undefined,
    };
  }

  add(viewer: Viewer): void {
    const subscription = {
      viewer,
      plan: NOTHING,
      audience: undefined,
      follows: false,
      isFailing: false,
    };
    this.#phaseOf(viewer)?.subscriptions.set(viewer, subscription);
  }

  remove(viewer: Viewer): void {
    const phase = this.#phaseOf(viewer);
    const subscription = phase?.subscriptions.get(viewer);
    if (phase === undefined || subscription === undefined) return;
    phase.subscriptions.delete(viewer);
    this.#leave(phase, subscription);
  }

  /** Serves the viewers that are due after this step, or with `flush` all of them. */
  send(step: number, flush = false): void {
    const { tickRate, sendRate } = this.#rates;
    for (const phase of this.#phases) {
      const sends = Math.floor(((step + phase.lead) * sendRate) / tickRate);
      if (sends === phase.sends && !flush) continue;
      phase.sends = sends;
      this.#sends++;
      this.#inside.guard.enter();
      const hasRecords = (phase.records?.advance() ?? 0) > 0;
      for (const subscription of phase.subscriptions.values()) {
        if (this.#view) this.#askView(phase, subscription, this.#view);
        else if (!subscription.audience) this.#join(phase, subscription, EVERYTHING);
        if (phase.subscriptions.has(subscription.viewer))
          this.#deliver(phase, subscription, step, hasRecords);
      }
    }
  }

  close(): void {
    for (const phase of this.#phases.splice(0)) {
      for (const subscription of phase.subscriptions.values()) this.#leave(phase, subscription);
      phase.subscriptions.clear();
      if (!this.#inside.guard.disposed) phase.records?.close();
    }
  }

  #serve(...settings: Parameters<Required<Engine>['serve']>): ServedFeed {
    return (this.#inside.guard.enter() as Required<Engine>).serve(...settings);
  }

  #phaseOf({ sender }: Viewer): Phase | undefined {
    return this.#phases.at(hashOf(sender) % Math.max(this.#phases.length, 1));
  }

  #askView(phase: Phase, subscription: Subscription, view: (sender: string) => View): void {
    const { guard, registry } = this.#inside;
    try {
      const answer = view(subscription.viewer.sender);
      const bounds = subscription.plan.refit?.(answer);
      const plan = bounds ? subscription.plan : planView(answer, registry);
      // The view may have removed its own client.
      if (!phase.subscriptions.has(subscription.viewer)) return;
      guard.enter();
      const moved = bounds ?? plan.where?.region?.bounds;
      if (plan.shape !== subscription.audience?.shape) this.#join(phase, subscription, plan);
      else if (moved) subscription.audience.feed.move(moved);
      subscription.plan = plan;
      subscription.isFailing = false;
    } catch (error) {
      if (!phase.subscriptions.has(subscription.viewer)) return;
      if (subscription.audience?.shape !== NOTHING.shape) this.#join(phase, subscription, NOTHING);
      subscription.plan = NOTHING;
      const isNews = !subscription.isFailing;
      subscription.isFailing = true;
      if (isNews) subscription.viewer.viewFailed(error as Error);
    }
  }

  #join(phase: Phase, subscription: Subscription, { where, shape }: ViewPlan): void {
    const ownership = this.#list.ownership(subscription.viewer.sender);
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
    this.#leave(phase, subscription);
    subscription.audience = audience;
    subscription.follows = false;
  }

  #leave({ shared }: Phase, subscription: Subscription): void {
    const { audience } = subscription;
    subscription.audience = undefined;
    if (audience === undefined || --audience.size > 0) return;
    if (shared.get(audience.shape) === audience) shared.delete(audience.shape);
    if (!this.#inside.guard.disposed) audience.feed.close();
  }

  #deliver(phase: Phase, subscription: Subscription, step: number, hasRecords: boolean): void {
    const { viewer } = subscription;
    const wanted = viewer.wants();
    const { audience } = subscription;
    if (audience === undefined) return;
    this.#inside.guard.enter();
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
    const full = wanted !== 'nothing' && (wanted === 'state' || !subscription.follows);
    subscription.follows = wanted !== 'nothing';
    let batches = NO_BATCHES;
    if (full) batches = audience.state ??= [feed.encode(true)];
    else if (subscription.follows) batches = audience.changes ??= [feed.encode(false)];
    viewer.deliver(step, batches, full, audience.records ?? undefined);
  }
}

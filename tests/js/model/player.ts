/** One world, in one of the ways that a world can run, playing a scenario. */

import {
  createWorld,
  has,
  not,
  rule,
  ruleSet,
  type Component,
  type EventDefinition,
  type Feed,
  type Resource,
  type Rule,
  type RuleSet,
  type World,
} from 'precept-ecr';
import { Dice } from './dice.ts';
import { Host, type Population } from './host.ts';
import { evaluate, randomGate } from './rules.ts';
import { COMPONENTS, EVENTS, Filler, Look, RESOURCES } from './schema.ts';
import type { Way } from './ways.ts';

export interface Scenario {
  readonly seed: number;
  readonly population: Population;
  /** Whether a feed and a subscription are open, which changes the code that runs. */
  readonly watched: boolean;
  /** The source of each rule's options. */
  readonly rules: readonly string[];
  /** For each tick, the seed of the host's calls before it. */
  readonly ticks: readonly number[];
}

const components: [string, Component][] = Object.entries(COMPONENTS);
const resources: [string, Resource][] = Object.entries(RESOURCES);
const events: [string, EventDefinition][] = Object.entries(EVENTS);
const DEFINITIONS = [...components, ...resources, ...events].map(([, definition]) => definition);

export class Player {
  readonly world: World;
  readonly way: Way;
  /** By rule name. */
  readonly sources = new Map<string, string>();
  readonly #scenario: Scenario;
  readonly #rules: Rule[];
  /** The listed rules and sets, at any depth. */
  #known: (Rule | RuleSet)[] = [];
  #feed: Feed | undefined;
  /** What calls have returned and subscriptions have said, since the last `observe`. */
  #results: unknown[] = [];

  static async start(way: Way, scenario: Scenario): Promise<Player> {
    const options = { ...way.world(), seed: scenario.seed, components: [...DEFINITIONS, Look] };
    const world = await createWorld(options);
    try {
      return new Player(world, way, scenario);
    } catch (error) {
      world.dispose();
      throw error;
    }
  }

  private constructor(world: World, way: Way, scenario: Scenario) {
    const dice = new Dice(scenario.seed);
    this.world = world;
    this.way = way;
    this.#scenario = scenario;
    this.#rules = scenario.rules.map((source, index) => this.#makeRule(index, source));
    this.#list(this.#rules, dice);
    if (scenario.watched) {
      this.#feed = world.watch(DEFINITIONS);
      world.query(has(COMPONENTS.Stat), not(COMPONENTS.Red)).subscribe({
        enter: (id) => this.#results.push('enter', id),
        exit: (id) => this.#results.push('exit', id),
      });
    }
    new Host(world, dice, scenario.population).populate(scenario.population);
  }

  /** The host's calls between two ticks. */
  meddle(seed: number): void {
    const { world } = this;
    const dice = new Dice(seed);
    const host = new Host(world, dice, this.#scenario.population);
    for (let calls = dice.below(14); calls > 0; calls--) this.#results.push(host.act());
    if (dice.percent(30)) world.enable(dice.pick(this.#known), dice.percent(50));
    if (dice.percent(25)) world.run(dice.pick(this.#known));
    if (dice.percent(15)) this.#reload(dice);
  }

  /** How many records the last tick emitted. */
  recordCount(): number {
    return events.reduce((sum, [, event]) => sum + this.world.events(event).length, 0);
  }

  /** All that the public API shows of the state. A hash comes last, and watches every component. */
  observe(hashed = true): Record<string, unknown> {
    const { world } = this;
    const seen: Record<string, unknown> = {
      results: this.#results,
      entities: world.query(not(Filler)).entities(),
    };
    this.#results = [];
    for (const [name, component] of components) {
      const holders = world.query(component);
      seen[name] = { entities: holders.entities(), ...holders.columns(component) };
    }
    for (const [name, resource] of resources) seen[name] = world.get(resource);
    for (const [name, event] of events) seen[name] = world.events(event);
    const batch = this.#feed?.take();
    const changes = batch && {
      destroyed: batch.destroyed,
      ...Object.fromEntries(DEFINITIONS.map((data) => [data.name, batch.of(data as Component)])),
    };
    return { ...seen, changes, hash: hashed && world.hash() };
  }

  #makeRule(index: number, source: string): Rule {
    const name = `r${String(index)}`;
    this.sources.set(name, source);
    return rule(name, { ...evaluate(source), ...this.way.rule } as never);
  }

  /** One rule is made anew, perhaps with another's code; the list is shuffled, and may be cut. */
  #reload(dice: Dice): void {
    const rules = this.#rules;
    const sources = this.#scenario.rules;
    const index = dice.below(rules.length);
    rules[index] = this.#makeRule(index, dice.percent(60) ? sources[index] : dice.pick(sources));
    this.#list(dice.some(rules, Math.max(1, rules.length - dice.below(2))), dice);
  }

  /** Lists the rules, some of them twice or in nested sets. */
  #list(rules: readonly Rule[], dice: Dice): void {
    const listed: (Rule | RuleSet)[] = [...rules];
    this.#known = [...rules];
    if (dice.percent(15)) listed.push(dice.pick(rules));
    for (const name of ['inner', 'outer']) {
      if (dice.percent(55)) continue;
      const first = dice.below(listed.length);
      const when = dice.percent(60) ? evaluate(randomGate(dice)) : undefined;
      const set = ruleSet(name, listed.splice(first, 1 + dice.below(3)), { when } as never);
      listed.splice(first, 0, set);
      this.#known.push(set);
    }
    this.world.setRules(listed);
  }
}

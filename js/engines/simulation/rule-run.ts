import type { RulePlan } from '../../define/plan.ts';
import { NO_ENTITY } from '../interface/engine.ts';
import type { JsRule } from '../js-rule/js-rule.ts';
import type { Match } from '../js-rule/match.ts';
import type { Binder, Binding, List } from './binder.ts';
import type { Side } from './constraints.ts';
import type { Cursors } from './cursors.ts';
import type { Effects } from './effects.ts';
import { slotOf } from '../interface/ids.ts';
import { Join, type Choice } from './join.ts';
import { parentsFirst } from './parents-first.ts';
import type { RandomFunction } from './random.ts';
import { sortedBy } from './sorting.ts';

/** What lasts from one run of a rule to the next. */
export interface RuleParts {
  readonly plan: RulePlan;
  readonly code: JsRule;
  readonly binder: Binder;
  readonly cursors: Cursors;
}

/** One run of a rule. Making it fixes the lists; a visit then reads the state as it is. */
export class RuleRun {
  matches = 0;
  evaluations = 0;
  /** Whether a `changed` resource is unchanged, so that nothing matches. */
  readonly idle: boolean;
  readonly #rule: RuleParts;
  readonly #random: RandomFunction;
  readonly #resources: Side;
  /** By position in the binder's lists. */
  readonly #sides: readonly Side[];
  /** The resources come before these among the loops, so `choice[n + 1]` goes with `eaches[n]`. */
  readonly #eaches: readonly { readonly list: List; readonly side: Side }[];
  readonly #join: Join;

  constructor(rule: RuleParts, random: RandomFunction) {
    const { binder, plan } = rule;
    this.#rule = rule;
    this.#random = random;
    this.idle = !binder.hasChangedResources(rule.cursors);
    this.#resources = {
      isEntities: false,
      items: [{ id: NO_ENTITY }],
      bindings: [binder.bindResources()],
      places: [0],
    };
    this.#sides = binder.lists.map((list) => this.#fix(list));
    this.#eaches = binder.lists.flatMap((list, at) =>
      list.each ? { list, side: this.#sides[at] } : [],
    );
    const loops = [this.#resources, ...this.#eaches.map(({ side }) => side)];
    this.#join = new Join(loops, plan.constraints, (term) => this.#sideOf(term));
  }

  /** The match that a gate, a view or a custom combine sees. */
  get start(): Match {
    return this.#match(this.#resources.bindings[0], undefined, 0);
  }

  visitAll(effects: Effects): void {
    if (this.idle) return;
    const { plan, code } = this.#rule;
    const visit = (choice: Choice) => this.#visit(choice, this.matches++, effects);
    if (plan.combine) {
      const members = code.combine(this.start);
      const width = this.#eaches.length;
      for (let at = 0; at < members.length; at += width) {
        const choice = [0, ...members.slice(at, at + width)];
        if (this.#join.repeatsEntity(choice)) this.matches++;
        else visit(choice);
      }
    } else if (plan.parentsFirst) {
      const via = plan.parentsFirst;
      const { items, bindings } = this.#eaches[0].side;
      const matched = new Set<number>();
      this.#join.forEach(([, member]) => matched.add(member));
      const children = items.map(({ id }, member) => ({
        id,
        member,
        parent: bindings[member].field(via) as number,
      }));
      for (const { member } of parentsFirst(children)) if (matched.has(member)) visit([0, member]);
    } else if (plan.sortedBy) {
      const field = plan.sortedBy;
      const { bindings } = this.#eaches[0].side;
      const choices: Choice[] = [];
      this.#join.forEach((choice) => choices.push([...choice]));
      const keyOf = ([, member]: Choice) => bindings[member].field(field) as number;
      for (const choice of sortedBy(choices, keyOf, field.descending)) visit(choice);
    } else {
      this.#join.forEach(visit);
    }
  }

  #fix(list: List): Side {
    const { plan, code, binder, cursors } = this.#rule;
    const { term } = list;
    let members = binder
      .items(list, cursors)
      .map((item, place) => ({ item, place, binding: binder.bindMember(list, item) }));
    if (term !== undefined && 'when' in plan.terms[term] && plan.terms[term].when) {
      this.evaluations += members.length;
      members = members.filter(({ binding }) => code.admits(term, binding));
    }
    return {
      isEntities: list.members === 'entities',
      items: members.map(({ item }) => item),
      bindings: members.map(({ binding }) => binding),
      places: members.map(({ place }) => place),
    };
  }

  #sideOf(term: number): Side {
    const list = this.#rule.binder.listOf(term);
    return list === undefined ? this.#resources : this.#sides[list];
  }

  #visit(choice: Choice, number: number, effects: Effects): void {
    const { plan, code, binder } = this.#rule;
    const chosen = this.#eaches.map(({ list, side }, at) => ({
      list,
      item: side.items[choice[at + 1]],
    }));
    if (!binder.hasResources()) return;
    if (!chosen.every(({ list, item }) => binder.stillMatches(list, item))) return;
    if (plan.when) this.evaluations++;
    const binding = binder.bindVisit((term) => chosen.find(({ list }) => list.term === term)?.item);
    const match = this.#match(binding, choice, number);
    effects.visit(binding, number, (sink) => code.visit(match, sink));
  }

  #match(binding: Binding, choice: Choice | undefined, number: number): Match {
    return {
      value: (term) => binding.value(term),
      entity: (term) => binding.entity(term),
      reaches: (term) => binding.reaches(term),
      find: (term, id) => this.#rule.binder.bindLookup(term, id),
      key: () => number,
      random: (call) => this.#random(this.#slotOf(choice) ?? number, call),
      list: (term) => {
        const side = this.#sideOf(term);
        const members = choice && this.#join.narrow(side, choice);
        return {
          length: (members ?? side.items).length,
          keyAt: (index) => members?.[index] ?? index,
          member: (key) => side.bindings[key],
        };
      },
    };
  }

  /** The slot that is visited, if the rule has just one `each`, and that of entities. */
  #slotOf(choice: Choice | undefined): number | undefined {
    if (choice?.length !== 2) return undefined;
    const { side } = this.#eaches[0];
    return side.isEntities ? slotOf(side.items[choice[1]].id) : undefined;
  }
}

/** Turns a query into the first parameters of its rule's functions. */
import { keyPath } from '../../define/paths.ts';
import type { TermPlan } from '../../define/plan.ts';
import { MAX_PENDING_INDEX } from '../../generated/constants.ts';
import { numberRegister } from '../evaluation/conversions.ts';
import type { Machine } from '../evaluation/machine.ts';
import { UNDEFINED, merge, numberValue, only, type Value } from '../evaluation/value.ts';
import { FALSE, type Node } from '../ir/node.ts';
import { listOf } from './command-reader.ts';
import { dataReader, record, type Reader } from './fields.ts';
import { lookupReader } from './lookups.ts';

interface InputOptions {
  /** Only a body goes without the `check` terms. */
  readonly checks: boolean;
  /** Whether the terms are read by a member's position in an `all` list, or by its id in a lookup. */
  readonly listed: boolean;
}

/** The terms directly in `parent`, or at the top of the query, with their positions. */
export const termsIn = (terms: readonly TermPlan[], parent: number | undefined) =>
  [...terms.entries()].filter(([, term]) => term.parent === parent);

/** Why the term's key is not in the input, and the remedy. */
function whyHidden(term: TermPlan, { checks }: InputOptions): [string, string] | undefined {
  const verb = 'access' in term ? term.access : term.subject;
  if (verb === 'check' && !checks) {
    return [' in its body, but check() gives the value to `when` only', 'Use read() in the query.'];
  }
  if (verb === 'emits') {
    return [', but emits() only takes records', 'Read events with each() or all().'];
  }
  if (verb !== 'has' && verb !== 'not' && verb !== 'anyOf') return undefined;
  return [`, but ${verb}() only filters`, 'Use read() or maybe(read()) in the query.'];
}

export class Inputs {
  readonly #m: Machine;
  readonly #terms: readonly TermPlan[];
  readonly #randomCalls: ReturnType<typeof numberRegister>;

  constructor(m: Machine, terms: readonly TermPlan[]) {
    this.#m = m;
    this.#terms = terms;
    this.#randomCalls = numberRegister(m, m.graph.number(0));
  }

  forWhen(): Value {
    return this.#whole(undefined, true);
  }

  forBody(): Value {
    return this.#whole(undefined, false);
  }

  /** One member, for the list's own `when`. */
  forList(list: number): Value {
    return this.#whole(list, true);
  }

  #whole(parent: number | undefined, checks: boolean): Value {
    return this.#group(parent, { checks, listed: false })(this.#m.graph.number(0));
  }

  #group(parent: number | undefined, options: InputOptions): Reader {
    const m = this.#m;
    const terms = termsIn(this.#terms, parent);
    const properties = new Map<string, Reader>();
    for (const [position, term] of terms) {
      if (term.subject === 'event') return this.#term(term, position, options);
      if (!whyHidden(term, options)) properties.set(term.key, this.#term(term, position, options));
    }
    const refuseKey = (key: string) => {
      const term = terms.find(([, it]) => it.key === key)?.[1];
      const [problem, remedy] = (term && whyHidden(term, options)) ?? [
        ', which is not in its query',
        `The keys with values are: ${listOf(properties.keys())}.`,
      ];
      const path = parent === undefined ? key : `${keyPath(this.#terms, parent)}.${key}`;
      return m.refuse(`reads \`${path}\`${problem}`, remedy);
    };
    const draws = this.#terms.some((term) => term.subject === 'random');
    const ref = { listed: options.listed, properties, draws, refuseKey };
    return (node) => only({ kind: 'input', ref, node });
  }

  #term(term: TermPlan, position: number, options: InputOptions): Reader {
    const m = this.#m;
    const { graph } = m;
    const { listed } = options;
    const optional = (read: Reader) => (member: Node) =>
      merge(graph, graph.present(position, listed ? member : undefined), read(member), UNDEFINED);
    switch (term.subject) {
      case 'data':
      case 'event':
      case 'removed': {
        const mayLack = term.subject === 'data' && term.optional;
        const followed = term.parent !== undefined && this.#terms[term.parent].subject === 'follow';
        const certain = !mayLack && !followed && !listed;
        const read = dataReader(m, term.data, { term: position, listed, certain });
        return mayLack ? optional(read) : read;
      }
      case 'entity':
        // A member of a lookup is known by its id.
        if (term.parent !== undefined && this.#terms[term.parent].subject === 'lookup')
          return numberValue;
        return (member) => numberValue(graph.field(position, 0, listed ? member : undefined));
      case 'random':
        return this.#method('Random', 'next', () => this.#random());
      case 'spawns':
        return this.#method(`\`${term.key}\``, 'id', ([index = UNDEFINED]) =>
          this.#spawned(position, index),
        );
      case 'follow':
        return optional(this.#group(position, options));
      case 'lookup':
        return lookupReader(m, position, this.#group(position, { ...options, listed: true }));
      case 'all': {
        const element = this.#group(position, { ...options, listed: true });
        const length = graph.length(position);
        const ref = { listed, name: term.key, length: () => length, element };
        return (node) => only({ kind: 'list', ref, node });
      }
      default:
        return this.#group(position, options);
    }
  }

  #method(owner: string, name: string, ref: (values: readonly Value[]) => Value): Reader {
    const properties = new Map([[name, () => only({ kind: 'native', ref })]]);
    return record(this.#m, owner, false, properties, owner === 'Random');
  }

  #random(): Value {
    const { graph } = this.#m;
    const earlier = this.#randomCalls.get();
    this.#randomCalls.set(graph.sum(earlier, graph.number(1)));
    return numberValue(graph.compute('random', earlier));
  }

  #spawned(term: number, given: Value): Value {
    const m = this.#m;
    const { graph } = m;
    return m.cases(given, (it) => {
      const index = it.kind === 'number' ? it.node : graph.number(0);
      const fits = it.kind === 'number' || it.kind === 'undefined';
      const valid = fits ? graph.isIndex(index, graph.number(MAX_PENDING_INDEX)) : FALSE;
      const text = `calls \`${this.#terms[term].key}.id\` with something that is not an index`;
      const remedy = `It takes a whole number from 0 to ${String(MAX_PENDING_INDEX - 1)}.`;
      m.report({ code: 'invalid-command', text, remedy }, graph.not(valid));
      return numberValue(graph.spawned(term, index));
    });
  }
}

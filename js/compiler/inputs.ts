import { TIME_PLAN, type DataPlan, type FieldPlan, type TermPlan } from '../define/plan.ts';
import type { Machine, Register } from './machine.ts';
import type { Node } from './node.ts';
import { toNumber } from './operators.ts';
import { UNDEFINED, booleanValue, choice, merge, numberValue, only, type Value } from './value.ts';

export const listOf = (names: Iterable<string>): string => [...names].join(', ') || 'none';

function record(m: Machine, owner: string, properties: ReadonlyMap<string, Value>): Value {
  const refuseKey = (key: string) =>
    m.refuse(
      `reads \`${key}\`, which ${owner} does not have`,
      `Its fields are: ${listOf(properties.keys())}.`,
    );
  return only({ kind: 'input', ref: { properties, refuseKey } });
}

function fieldValue(m: Machine, field: FieldPlan, node: Node, optional: boolean): Value {
  const { graph } = m;
  switch (field.kind) {
    case 'number':
      return numberValue(node);
    case 'bool':
      return booleanValue(graph.truthy(node));
    case 'oneOf':
      graph.declareOptions(node, field.options.length, !optional);
      return only(choice(graph, 'string', field.options, node));
  }
}

function dataValue(m: Machine, data: DataPlan, term: number, optional: boolean): Value {
  const { graph } = m;
  const fields = data.fields.map((field, position) => {
    let node = graph.field(term, position);
    if (data === TIME_PLAN && field.name === 'elapsed') node = graph.compute('wide', node);
    return [field.name, fieldValue(m, field, node, optional)] as const;
  });
  const value = record(m, data.name, new Map(fields));
  return optional ? merge(graph, graph.present(term), value, UNDEFINED) : value;
}

function randomValue(m: Machine, calls: Register): Value {
  const next = () => {
    const earlier = toNumber(m, calls.get());
    calls.set(numberValue(m.graph.sum(earlier, m.graph.number(1))));
    return numberValue(m.graph.compute('random', earlier));
  };
  return record(m, 'Random', new Map([['next', only({ kind: 'native', ref: next })]]));
}

const accessOf = (term: TermPlan) => (term.subject === 'spawns' ? 'write' : term.access);

/** The first parameters of a rule's condition and of its body. */
export function buildInputs(m: Machine, terms: readonly TermPlan[]): { when: Value; body: Value } {
  const randomCalls = m.register(numberValue(m.graph.number(0)));
  const valueOf = (term: TermPlan, position: number): Value => {
    switch (term.subject) {
      case 'data':
        return dataValue(m, term.data, position, term.optional);
      case 'entity':
        return numberValue(m.graph.compute('entity'));
      case 'random':
        return randomValue(m, randomCalls);
      case 'spawns':
        return record(m, `\`${term.key}\``, new Map());
    }
  };

  const forWhen = new Map<string, Value>();
  const forBody = new Map<string, Value>();
  for (const [position, term] of terms.entries()) {
    const access = accessOf(term);
    if (access === 'has' || access === 'not') continue;
    const value = valueOf(term, position);
    forWhen.set(term.key, value);
    if (access !== 'check') forBody.set(term.key, value);
  }

  const input = (properties: ReadonlyMap<string, Value>) => {
    const refuseKey = (key: string): never => {
      const term = terms.find((it) => it.key === key);
      if (!term) {
        const remedy = `The keys with values are: ${listOf(properties.keys())}.`;
        m.refuse(`reads \`${key}\`, which is not in its query`, remedy);
      }
      if (accessOf(term) === 'check') {
        m.refuse(
          `reads \`${key}\` in its body, but check() gives the value to \`when\` only`,
          'Use read() in the query.',
        );
      }
      return m.refuse(
        `reads \`${key}\`, but ${accessOf(term)}() only filters`,
        'Use read() or maybe(read()) in the query.',
      );
    };
    return only({ kind: 'input', ref: { properties, refuseKey } });
  };
  return { when: input(forWhen), body: input(forBody) };
}

/** What a rule sees of a component, a resource or an event's record. */
import { TIME_PLAN, isContainer, type DataPlan, type PropertyPlan } from '../../define/plan.ts';
import { RUN_AS_JS, type Machine } from '../evaluation/machine.ts';
import {
  NULL,
  booleanValue,
  choice,
  merge,
  numberValue,
  only,
  type Value,
} from '../evaluation/value.ts';
import { FALSE, constantOf, type Node } from '../ir/node.ts';
import { LIMITS } from '../limits.ts';
import { listOf } from './command-reader.ts';
import { containerInput } from './container-inputs.ts';

/** Gives a value for a member: its position in an `all` list, or its id in a lookup. Others ignore it. */
export type Reader = (member: Node) => Value;

/** Where a definition's values come from. */
interface DataSource {
  readonly term: number;
  readonly listed: boolean;
  /** Whether every visit has one, so that its fields always mean something. */
  readonly certain: boolean;
}

export function refuseObjectField(m: Machine, verb: string, data: DataPlan, field: string): never {
  return m.refuse(
    `${verb} \`${data.name}.${field}\`, an object field, which only JavaScript can hold`,
    `Keep to the other fields, or ${RUN_AS_JS}.`,
  );
}

export function record(
  m: Machine,
  owner: string,
  listed: boolean,
  properties: ReadonlyMap<string, Reader>,
  draws = false,
): Reader {
  const refuseKey = (key: string) =>
    m.refuse(
      `reads \`${key}\`, which ${owner} does not have`,
      `Its fields are: ${listOf(properties.keys())}.`,
    );
  const ref = { listed, properties, draws, refuseKey };
  return (node) => only({ kind: 'input', ref, node });
}

function decode(m: Machine, data: DataPlan, property: PropertyPlan, node: Node, certain: boolean) {
  const { graph } = m;
  const field = data.fields[property.first];
  const { kind, options, name } = field.element ?? field;
  switch (kind) {
    case 'number':
      return numberValue(
        data === TIME_PLAN && name === 'elapsed' ? graph.compute('wide', node) : node,
      );
    case 'bool':
      return booleanValue(graph.truthy(node));
    case 'oneOf':
      graph.declareOptions(node, options.length, certain);
      return only(choice(graph, 'string', options, node));
    case 'string':
      return only({ kind: 'text', node });
    case 'entity':
      // A list holds no nulls.
      return merge(graph, field.element ? FALSE : graph.is(node, 0), NULL, numberValue(node));
    default:
      return refuseObjectField(m, 'reads', data, property.name);
  }
}

function propertyReader(
  m: Machine,
  data: DataPlan,
  property: PropertyPlan,
  source: DataSource,
): Reader {
  const { graph } = m;
  const { first, length } = property;
  const { term, listed, certain } = source;
  const load = (offset: number, member: Node) =>
    graph.field(term, first + offset, listed ? member : undefined);
  const name = `\`${data.name}.${property.name}\``;
  const field = data.fields[first];
  if (isContainer(field)) {
    const stored = (member: Node) => load(0, member);
    const ref = containerInput(m, field, { listed, name }, stored, (node) =>
      decode(m, data, property, node, false),
    );
    return (node) => only({ kind: 'list', ref, node });
  }
  if (length === undefined) return (member) => decode(m, data, property, load(0, member), certain);

  const loadElement = (index: Node, member: Node) => {
    const known = constantOf(index);
    if (known !== undefined) return load(known, member);
    if (listed || length > LIMITS.selectedElements) {
      return graph.element(term, first, length, index, listed ? member : undefined);
    }
    let node = load(0, member);
    for (let at = 1; at < length; at++)
      node = graph.select(graph.is(index, at), load(at, member), node);
    return node;
  };
  const ref = {
    listed,
    name,
    length: () => graph.number(length),
    element: (index: Node, member: Node) =>
      decode(m, data, property, loadElement(index, member), certain),
  };
  return (node) => only({ kind: 'list', ref, node });
}

export function dataReader(m: Machine, data: DataPlan, source: DataSource): Reader {
  const readers = data.properties.map(
    (property) => [property.name, propertyReader(m, data, property, source)] as const,
  );
  return record(m, data.name, source.listed, new Map(readers));
}

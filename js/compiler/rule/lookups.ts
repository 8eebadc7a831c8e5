/** What a rule reads through a `lookup`, and the records that its commands make. */
import { fieldOf, keyPath } from '../../define/paths.ts';
import type { TermPlan } from '../../define/plan.ts';
import { LOOKUP_ADDS, LOOKUP_REMOVES } from '../../generated/constants.ts';
import type { Machine } from '../evaluation/machine.ts';
import { UNDEFINED, merge, only, type Value } from '../evaluation/value.ts';
import { FALSE, type Node } from '../ir/node.ts';
import {
  checkNoCommand,
  readRecord,
  reportBad,
  reportOthers,
  reportUnlessNull,
  supposing,
  whereNull,
  whereRecord,
  type Part,
} from './command-reader.ts';
import { readField } from './field-values.ts';
import type { Reader } from './fields.ts';
import type { RecordReader } from './spawns.ts';
import { readUpdate } from './updates.ts';

/** The function that the lookup `term` gives. `read` takes an id. */
export function lookupReader(m: Machine, term: number, read: Reader): Reader {
  const { graph } = m;
  const ref = ([id = UNDEFINED]: readonly Value[]) =>
    m.cases(id, (it) =>
      it.kind === 'number'
        ? merge(graph, graph.present(term, it.node), read(it.node), UNDEFINED)
        : UNDEFINED,
    );
  return () => only({ kind: 'native', ref });
}

/** The last two doubles of a `LookupRecord` of core/kernel/frame.hpp, and where it is made. */
interface Change {
  readonly guard: Node;
  readonly field: Node;
  readonly value: Node;
}

function readChanges(m: Machine, part: Part, term: TermPlan): Change[] {
  const { graph } = m;
  const marker = (guard: Node, code: number) => ({
    guard,
    field: graph.number(code),
    value: graph.number(0),
  });
  m.site = part.site;
  if (!('access' in term) || term.access !== 'write') {
    checkNoCommand(
      m,
      part,
      'In a lookup, only the keys of write() and maybe(write()) take commands.',
    );
    return [];
  }
  const removal = () => marker(whereNull(m, part), LOOKUP_REMOVES);
  if (term.subject !== 'data') {
    reportUnlessNull(m, part);
    return [removal()];
  }
  const { guard, fields, elements } = readUpdate(m, part, term.data);
  return [
    ...(term.optional ? [marker(guard, LOOKUP_ADDS)] : []),
    ...fields.flatMap((given, field) =>
      given ? { guard: given.guard, field: graph.number(field), value: given.node } : [],
    ),
    ...elements.map(({ guard, first, index, node }) => ({
      guard,
      field: graph.sum(graph.number(first), index),
      value: node,
    })),
    removal(),
  ];
}

export function lookupCommandReader(
  m: Machine,
  terms: readonly TermPlan[],
  lookup: number,
): RecordReader {
  const { graph } = m;
  const held = [...terms.entries()].filter(([, it]) => it.parent === lookup && it.key !== 'entity');
  const keys = ['entity', ...held.map(([, it]) => it.key)];
  return (part) => {
    const wanted = 'an object with `entity` and commands, or an array of them';
    reportOthers(m, part, wanted, (it) => whereRecord(m, it));
    const { guard, member } = readRecord(
      m,
      part,
      `the query of \`${keyPath(terms, lookup)}\``,
      keys,
    );
    if (guard === FALSE) return [];
    return supposing(m, guard, () => {
      const id = readField(m, member('entity'), fieldOf(terms, { term: lookup, field: 0 }));
      reportBad(
        m,
        member('entity'),
        'undefined',
        'an entity id or null',
        graph.not(id?.guard ?? FALSE),
      );
      if (!id) return [];
      return held.flatMap(([term, plan]) =>
        readChanges(m, member(plan.key), plan).map((change) => ({
          guard: graph.both(guard, change.guard),
          values: () => [id.node, graph.number(term), change.field, change.value],
        })),
      );
    });
  };
}

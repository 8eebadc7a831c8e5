import { keyPath } from '../../define/paths.ts';
import { isBuffer, type DataPlan, type TermPlan } from '../../define/plan.ts';
import type { Machine } from '../evaluation/machine.ts';
import type { Value } from '../evaluation/value.ts';
import { FALSE, TRUE, type Node, type Op } from '../ir/node.ts';
import { callCore, load, put } from '../scratch/memory.ts';
import {
  checkNoCommand,
  readRecord,
  reportOthers,
  reportUnlessNull,
  supposing,
  whereNull,
  whereRecord,
  type Part,
} from './command-reader.ts';
import { eachGiven } from './field-values.ts';
import { termsIn } from './inputs.ts';
import { lookupCommandReader } from './lookups.ts';
import { recordReader, RecordEmitter } from './spawns.ts';
import { withDefaults, readUpdate, type GivenEntries } from './updates.ts';

type DataTerm = Extract<TermPlan, { subject: 'data' }>;

/** A term, and where the `follow`s that hold it have targets. Elsewhere a command is only checked. */
interface Destination {
  readonly term: number;
  readonly reached: Node;
}

function emit(m: Machine, op: Op, where: Node, values: Node[], immediates: number[]): void {
  const condition = m.effectCondition(where);
  if (condition !== FALSE) m.graph.effect(op, [condition, ...values], immediates);
}

/** Only the last entry for an index is stored, since an earlier one might count as a change. */
function storeEntries(m: Machine, term: number, data: DataPlan, entries: GivenEntries): void {
  const { graph } = m;
  const { object, first, length } = entries;
  const address = callCore(m, 'allocateScratch', [length]);
  const store = (index: Node, node: Node) => {
    const isLast = m.effectCondition(graph.is(load(m, 'u8', { address, index }), 0));
    put(m, 'u8', { address, index }, graph.number(1));
    graph.effect('update_element', [m.region.scope, isLast, index, node], [term, first, length]);
  };
  eachGiven(m, object, data.fields[first], store, true);
}

function emitData(
  m: Machine,
  part: Part,
  { data, optional }: DataTerm,
  destination: Destination,
): void {
  const { graph } = m;
  const { term, reached } = destination;
  const present = graph.both(reached, optional ? graph.present(term) : TRUE);
  const update = readUpdate(m, part, data, true);
  for (const [field, given] of update.fields.entries()) {
    if (given) emit(m, 'store', graph.both(present, given.guard), [given.node], [term, field]);
  }
  for (const { guard, index, node, first, length } of update.elements) {
    emit(m, 'store_element', graph.both(present, guard), [index, node], [term, first, length]);
  }
  for (const entries of update.entries) {
    supposing(m, graph.both(present, entries.guard), () => {
      m.afterCommit(() => {
        storeEntries(m, term, data, entries);
      });
    });
  }
  supposing(m, graph.both(graph.both(reached, graph.not(present)), update.guard), () => {
    if (!optional || !m.isLive()) return;
    // A buffer's field is its address, which stays as it is.
    const values = withDefaults(m, update, TRUE).map((it, field) =>
      isBuffer(data.fields[field]) ? graph.field(term, field) : it,
    );
    emit(m, 'attach', TRUE, values, [term]);
    if (data.fields.some(isBuffer)) m.afterCommit(() => callCore(m, 'resetBuffers', [term], term));
  });
  for (const { guard, field, write } of update.buffers) {
    supposing(m, guard, () => {
      m.afterCommit(() => {
        write({ term, field });
      });
    });
  }
  emit(m, 'detach', graph.both(present, whereNull(m, part)), [], [term]);
}

function emitTerm(
  m: Machine,
  part: Part,
  terms: readonly TermPlan[],
  destination: Destination,
): void {
  const { graph } = m;
  const term = terms[destination.term];
  m.site = part.site;
  if (term.subject === 'spawns' || term.subject === 'emits') {
    new RecordEmitter(m, destination.term, recordReader(m, term)).emit(part);
  } else if (term.subject === 'lookup') {
    new RecordEmitter(m, destination.term, lookupCommandReader(m, terms, destination.term)).emit(
      part,
    );
  } else if (term.subject === 'each' || term.subject === 'follow') {
    const found = term.subject === 'follow' ? graph.present(destination.term) : TRUE;
    reportOthers(m, part, "an object with its query's keys", (it) => whereRecord(m, it));
    emitGroup(m, part, terms, destination.term, graph.both(destination.reached, found));
  } else if (term.subject === 'data' && term.access === 'write') {
    emitData(m, part, term, destination);
  } else if (term.subject === 'entity' && term.access === 'write') {
    reportUnlessNull(m, part);
    emit(m, 'detach', graph.both(destination.reached, whereNull(m, part)), [], [destination.term]);
  } else {
    checkNoCommand(
      m,
      part,
      term.subject === 'all'
        ? 'An all() list is read-only. To give commands to its members, use each().'
        : 'Only the keys of write(), maybe(write()), local(), spawns() and emits() take commands.',
    );
  }
}

/** The commands for the terms directly in `parent`, or at the top of the query. */
function emitGroup(
  m: Machine,
  part: Part,
  terms: readonly TermPlan[],
  parent: number | undefined,
  reached: Node,
): void {
  const held = termsIn(terms, parent).filter(([, it]) => it.subject !== 'event');
  const owner = parent === undefined ? 'its query' : `the query of \`${keyPath(terms, parent)}\``;
  const keys = held.map(([, it]) => it.key);
  const { guard, member } = readRecord(m, part, owner, keys);
  supposing(m, guard, () => {
    for (const [term, { key }] of held) emitTerm(m, member(key), terms, { term, reached });
  });
}

/** Turns what the body returned into effects. `m.site` is the body. */
export function emitCommands(m: Machine, terms: readonly TermPlan[], result: Value): void {
  const whole: Part = { value: result, path: [], site: m.site };
  reportOthers(m, whole, "an object with the query's keys, or undefined for no command", (it) =>
    it.kind === 'null' ? TRUE : whereRecord(m, it),
  );
  emitGroup(m, whole, terms, undefined, TRUE);
}

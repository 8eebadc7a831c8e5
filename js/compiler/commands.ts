import type { TermPlan } from '../define/plan.ts';
import { completed, readFields, readRecord, reportOthers, supposing } from './command-reader.ts';
import { whereCommand, whereNull, whereRecord, type Part } from './command-reader.ts';
import type { Machine } from './machine.ts';
import { FALSE, TRUE, type Node, type Op } from './node.ts';
import { Spawner } from './spawns.ts';
import type { Value } from './value.ts';

type DataTerm = Extract<TermPlan, { subject: 'data' }>;

function emit(m: Machine, op: Op, where: Node, values: Node[], immediates: number[]): void {
  const condition = m.effectCondition(where);
  if (condition !== FALSE) m.graph.effect(op, [condition, ...values], immediates);
}

function emitData(m: Machine, part: Part, { data, optional }: DataTerm, term: number): void {
  const { graph } = m;
  const present = optional ? graph.present(term) : TRUE;
  const { guard, fields } = readFields(m, part, data);
  for (const [field, given] of fields.entries()) {
    if (given) emit(m, 'store', graph.both(present, given.guard), [given.node], [term, field]);
  }
  supposing(m, graph.both(graph.not(present), guard), () => {
    const defaults = data.fields.map((it) => it.initial);
    if (m.isLive()) emit(m, 'attach', TRUE, completed(m, fields, defaults), [term]);
  });
  emit(m, 'detach', graph.both(present, whereNull(m, part)), [], [term]);
}

function emitTerm(m: Machine, part: Part, term: TermPlan, position: number): void {
  m.site = part.site;
  if (term.subject === 'spawns') {
    new Spawner(m, position, term.archetype).emit(part);
  } else if (term.access !== 'write') {
    if (m.inspect(part.value).every((it) => whereCommand(m, it) === FALSE)) return;
    m.refuse(
      `returns a command for \`${term.key}\`, which its query does not let it write`,
      'Only the keys of write(), maybe(write()) and spawns() take commands.',
      'invalid-command',
    );
  } else if (term.subject === 'data') {
    emitData(m, part, term, position);
  } else {
    const wanted = 'only null, which destroys the entity';
    reportOthers(m, part, wanted, (it) => (it.kind === 'null' ? TRUE : FALSE));
    emit(m, 'destroy', whereNull(m, part), [], []);
  }
}

/** Turns what the body returned into effects. `m.site` is the body. */
export function emitCommands(m: Machine, terms: readonly TermPlan[], result: Value): void {
  const whole: Part = { value: result, path: [], site: m.site };
  reportOthers(m, whole, "an object with the query's keys, or undefined for no command", (it) =>
    it.kind === 'null' ? TRUE : whereRecord(m, it),
  );
  const keys = terms.map((it) => it.key);
  const { guard, member } = readRecord(m, whole, 'its query', keys);
  supposing(m, guard, () => {
    for (const [position, term] of terms.entries()) emitTerm(m, member(term.key), term, position);
  });
}

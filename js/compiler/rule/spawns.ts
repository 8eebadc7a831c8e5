import type { ArchetypePlan, DataPlan, TermPlan } from '../../define/plan.ts';
import { toNumber } from '../evaluation/conversions.ts';
import type { Machine } from '../evaluation/machine.ts';
import {
  checkUnchanged,
  isAlwaysKept,
  isElement,
  moveOutput,
  type LoopOutput,
} from '../evaluation/loop-output.ts';
import { guardOf, isInMemory, only, restrict } from '../evaluation/value.ts';
import { FALSE, TRUE, type Node } from '../ir/node.ts';
import { slotsOf } from '../language/arrays.ts';
import { iterate } from '../language/iteration.ts';
import { copyOf } from '../language/spread.ts';
import {
  readRecord,
  reportOthers,
  supposing,
  whereArray,
  whereNull,
  whereRecord,
  type Part,
} from './command-reader.ts';
import { withDefaults, readFields, readUpdate } from './updates.ts';

type RecordsTerm = Extract<TermPlan, { subject: 'spawns' | 'emits' }>;

/** Where the part is a command, and the operands of its `spawn` after the index. */
export interface RecordValues {
  readonly guard: Node;
  readonly values: () => Node[];
}

function readSpawn(m: Machine, part: Part, { name, parts }: ArchetypePlan): RecordValues {
  const { graph } = m;
  reportOthers(m, part, 'an object of overrides, or an array of them', (it) => whereRecord(m, it));
  const keys = parts.map((it) => it.key);
  const { guard, member } = readRecord(m, part, name, keys);
  const values = () =>
    parts.flatMap(({ key, component, initial }) => {
      const update = readUpdate(m, member(key), component);
      const included = graph.not(m.decide(whereNull(m, member(key))));
      return [graph.bit(included), ...withDefaults(m, update, included, initial)];
    });
  return { guard, values };
}

function readEvent(m: Machine, part: Part, event: DataPlan): RecordValues {
  reportOthers(m, part, 'an object of fields, or an array of them', (it) => whereRecord(m, it));
  const record = readFields(m, part, event);
  return {
    guard: record.guard,
    values: () => [m.graph.number(1), ...withDefaults(m, record, TRUE)],
  };
}

/** Reads one element of a command, as the records that it makes. */
export type RecordReader = (part: Part) => readonly RecordValues[];

export const recordReader =
  (m: Machine, plan: RecordsTerm): RecordReader =>
  (part) => [
    plan.subject === 'spawns' ? readSpawn(m, part, plan.archetype) : readEvent(m, part, plan.data),
  ];

/** Emits the spawns or records of one term. Each element outside a loop, and each loop's output, is a segment. */
export class RecordEmitter {
  readonly #m: Machine;
  readonly #term: number;
  readonly #read: RecordReader;
  #segment = 0;

  constructor(m: Machine, term: number, read: RecordReader) {
    this.#m = m;
    this.#term = term;
    this.#read = read;
  }

  emit(part: Part): void {
    const m = this.#m;
    const { graph } = m;
    m.site = part.site;
    const arrays = m
      .inspect(part.value)
      .map((variant) => ({ variant, here: whereArray(m, variant, Array.isArray) }));
    for (const { variant, here } of arrays) {
      supposing(m, here, () => {
        if (m.isLive()) this.#emitArray({ ...part, value: only(variant) });
      });
    }
    supposing(m, graph.not(graph.any(arrays.map((it) => it.here))), () => {
      this.#emitOne(part, graph.number(0));
    });
  }

  #emitArray(part: Part): void {
    const m = this.#m;
    m.site = part.site;
    if (part.value.some(isInMemory)) {
      iterate(m, part.value, 'iterator', (value, index) => {
        this.#emitOne({ ...part, value }, toNumber(m, index));
      });
      this.#segment++;
      return;
    }
    for (const slot of slotsOf(m, copyOf(m, part.value).ref)) {
      supposing(m, guardOf(m.graph, slot, isElement), () => {
        this.#emitOne({ ...part, value: restrict(slot, isElement) }, m.graph.number(0));
      });
      this.#segment++;
      for (const it of slot) if (it.kind === 'loopOutput') this.#emitOutput(part, it.ref, it.guard);
    }
  }

  #emitOutput(part: Part, output: LoopOutput, guard: Node): void {
    const m = this.#m;
    const { graph, state, region } = m;
    const [faults, { accesses }] = [m.faults.length, m.layouts];
    for (const push of output.pushes ?? []) {
      m.site = part.site;
      checkUnchanged(m, output, push, state.cells);
      m.state = push.state;
      m.region = push.region;
      graph.isolated(() => {
        this.#emitOne({ ...part, value: push.value }, push.index);
      });
    }
    m.state = state;
    m.region = region;
    // What is in memory may have changed since it was pushed.
    if (m.layouts.accesses > accesses) moveOutput(m, output);

    // The loop spawns as it goes, before it is known whether its array is returned.
    const returned = graph.both(state.path, guard);
    m.state = { ...state, path: region.known };
    if (!isAlwaysKept(m, output, returned)) {
      if (m.faults.length > faults) moveOutput(m, output);
      const dropped = m.effectCondition(graph.not(returned));
      graph.effect('cancel', [dropped], [this.#term, this.#segment]);
    }
    m.state = state;
    this.#segment++;
  }

  #emitOne(part: Part, index: Node): void {
    const m = this.#m;
    for (const { guard, values } of this.#read(part)) {
      const condition = m.effectCondition(guard);
      if (condition === FALSE) continue;
      const operands = [m.region.scope, condition, index, ...supposing(m, guard, values)];
      m.graph.effect('spawn', operands, [this.#term, this.#segment]);
    }
  }
}

import type { ArchetypePlan } from '../define/plan.ts';
import { appendAll, newArray, slotsOf } from './arrays.ts';
import { completed, readFields, readRecord, reportOthers } from './command-reader.ts';
import { supposing, whereNull, whereRecord, type Part } from './command-reader.ts';
import { RUN_AS_JS, type Machine } from './machine.ts';
import { FALSE, type Node } from './node.ts';
import { checkUnchanged, isAlwaysKept, isElement, type Run } from './runs.ts';
import { testChoice } from './tables.ts';
import { guardOf, only, restrict, type Variant } from './value.ts';

const WANTED = 'an object of overrides, or an array of them';

/** Emits the spawns of one term. Each element outside a loop, and each run, is a segment. */
export class Spawner {
  readonly #m: Machine;
  readonly #term: number;
  readonly #archetype: ArchetypePlan;
  #segment = 0;

  constructor(m: Machine, term: number, archetype: ArchetypePlan) {
    this.#m = m;
    this.#term = term;
    this.#archetype = archetype;
  }

  emit(part: Part): void {
    const m = this.#m;
    const { graph } = m;
    const whereArray = (it: Variant) => {
      if (it.kind === 'host') return graph.both(it.guard, testChoice(m, it, Array.isArray));
      return it.kind === 'array' ? it.guard : FALSE;
    };
    m.site = part.site;
    const arrays = m.inspect(part.value).map((variant) => ({ variant, here: whereArray(variant) }));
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
    const { ref } = newArray(m);
    appendAll(m, ref, part.value);
    for (const slot of slotsOf(m, ref)) {
      supposing(m, guardOf(m.graph, slot, isElement), () => {
        this.#emitOne({ ...part, value: restrict(slot, isElement) }, m.graph.number(0));
      });
      this.#segment++;
      for (const it of slot) if (it.kind === 'run') this.#emitRun(part, it.ref, it.guard);
    }
  }

  #emitRun(part: Part, run: Run, guard: Node): void {
    const m = this.#m;
    const { graph, state, region } = m;
    const faults = m.faults.length;
    for (const push of run.pushes ?? []) {
      m.site = part.site;
      checkUnchanged(m, push, state.cells);
      m.state = push.state;
      m.region = push.region;
      graph.apart(() => {
        this.#emitOne({ ...part, value: push.value }, push.index);
      });
    }
    m.state = state;
    m.region = region;

    // The loop spawns as it goes, before it is known whether its array is returned.
    const returned = graph.both(state.path, guard);
    m.state = { ...state, path: region.known };
    if (!isAlwaysKept(m, run, returned)) {
      const fault = m.faults[faults];
      if (fault) {
        m.site = fault.site;
        m.refuse(
          `${fault.problem.text} on some paths, from a loop whose array is not always returned`,
          `${fault.problem.remedy} Make sure of that, or ${RUN_AS_JS}.`,
          'invalid-command',
        );
      }
      const dropped = m.effectCondition(graph.not(returned));
      graph.effect('cancel', [dropped], [this.#term, this.#segment]);
    }
    m.state = state;
    this.#segment++;
  }

  #emitOne(part: Part, index: Node): void {
    const m = this.#m;
    const { graph } = m;
    const { name, parts } = this.#archetype;
    reportOthers(m, part, WANTED, (it) => whereRecord(m, it));
    const keys = parts.map((it) => it.key);
    const { guard, member } = readRecord(m, part, name, keys);
    const condition = m.effectCondition(guard);
    if (condition === FALSE) return;
    const values = supposing(m, guard, () =>
      parts.flatMap(({ key, component, initial }) => {
        const { fields } = readFields(m, member(key), component);
        const included = graph.not(m.decide(whereNull(m, member(key))));
        return [graph.bit(included), ...completed(m, fields, initial)];
      }),
    );
    graph.effect(
      'spawn',
      [m.region.scope, condition, index, ...values],
      [this.#term, this.#segment],
    );
  }
}

/**
 * An array that a rule makes is a list of slots. A slot is `absent` on the paths that did not push
 * it, so an element's index is the count of present slots before it.
 */
import { LIMITS } from './limits.ts';
import { runLoop } from './loops.ts';
import { RUN_AS_JS, type Machine } from './machine.ts';
import { FALSE, TRUE, constantOf, type Node, type Op } from './node.ts';
import { toNumber } from './operators.ts';
import { lengthOfSlot } from './runs.ts';
import { rowsOf } from './tables.ts';
import { ABSENT, NOTHING, UNDEFINED, firstOf, isNullish, merge, numberValue } from './value.ts';
import { only, presenceOf, wherePresent } from './value.ts';
import type { Choice, Content, Local, Value } from './value.ts';

/** Their results are whole numbers wherever they are finite. */
const WHOLE = new Set<Op>([
  ...(['floor', 'ceil', 'round', 'trunc', 'bit_and', 'bit_or', 'bit_xor'] as const),
  ...(['shift_left', 'shift_right', 'shift_right_unsigned'] as const),
]);

export function newArray(m: Machine): { ref: Local; value: Value } {
  const ref = { id: m.newCell(), site: m.site, copied: false };
  return { ref, value: only({ kind: 'array', ref }) };
}

export function checkChangeable(m: Machine, ref: Local): void {
  if (!ref.copied) return;
  m.refuse(
    'changes an object that a loop made and kept under several names',
    `Make a new object instead, or ${RUN_AS_JS}.`,
  );
}

export function append(m: Machine, array: Local, slots: readonly Value[]): void {
  checkChangeable(m, array);
  const cell = new Map(m.cell(array.id));
  if (cell.size + slots.length > LIMITS.arraySlots) {
    m.refuse(
      `makes an array of more than ${String(LIMITS.arraySlots)} elements while compiling`,
      `Pass it as a table in \`uses\`, or ${RUN_AS_JS}.`,
    );
  }
  for (const slot of slots) cell.set(cell.size, slot);
  m.setCell(array.id, cell);
}

export function slotsOf(m: Machine, array: Local): Value[] {
  const cell = m.cell(array.id);
  m.graph.spend(cell.size / 8);
  return [...cell.values()].map((slot) => m.narrow(slot));
}

function checkReadable(m: Machine, slot: Value): Value {
  if (!m.inspect(slot).some((it) => it.kind === 'run')) return slot;
  return m.refuse(
    'uses the elements of an array that was filled by a long or variable loop',
    `Such an array can only be pushed to, spread, measured and returned. Do the work in that loop, or ${RUN_AS_JS}.`,
  );
}

export function lengthOf(m: Machine, array: Local): Node {
  const { graph } = m;
  return slotsOf(m, array).reduce(
    (length, slot) => graph.sum(length, lengthOfSlot(graph, m.inspect(slot))),
    graph.number(0),
  );
}

/** The elements, if their count is the same on every path. */
export function fixedElements(m: Machine, slots: readonly Value[]): Value[] {
  const present = slots.filter((slot) => presenceOf(m.graph, checkReadable(m, slot)) !== FALSE);
  if (present.some((slot) => presenceOf(m.graph, slot) !== TRUE)) {
    m.refuse('needs the length of an array that varies', `Loop over the array, or ${RUN_AS_JS}.`);
  }
  return present;
}

/** The slots that may hold the element at `index`, each with the condition that it does. */
function candidates(m: Machine, array: Local, index: Node) {
  const { graph } = m;
  const found: { position: number; guard: Node; value: Value }[] = [];
  let count = graph.number(0);
  for (const [position, slot] of slotsOf(m, array).entries()) {
    const present = presenceOf(graph, checkReadable(m, slot));
    const guard = m.decide(graph.both(present, graph.compare('equal', index, count)));
    if (guard !== FALSE) found.push({ position, guard, value: slot });
    if (guard === TRUE) break;
    count = graph.sum(count, graph.bit(present));
  }
  return found;
}

export function readElement(m: Machine, array: Local, index: Node): Value {
  const found = candidates(m, array, index).map((it) => ({ ...it, value: wherePresent(it.value) }));
  return firstOf(m.graph, [...found, { guard: TRUE, value: UNDEFINED }]);
}

export function writeElement(m: Machine, array: Local, index: Node, value: Value): void {
  const { graph } = m;
  checkChangeable(m, array);
  const length = lengthOf(m, array);
  if (index === length || graph.compare('equal', index, length) === TRUE) {
    append(m, array, [value]);
    return;
  }
  const found = candidates(m, array, index);
  const outside = graph.not(graph.any(found.map((it) => it.guard)));
  const text = 'assigns to an element outside an array';
  const remedy = `Add elements with push, or ${RUN_AS_JS}.`;
  m.report({ code: 'unsupported-code', text, remedy }, outside);
  const cell = new Map(m.cell(array.id));
  for (const it of found) cell.set(it.position, merge(graph, it.guard, value, it.value));
  m.setCell(array.id, cell);
}

export function readTableElement(m: Machine, lists: Choice, index: Node): Value {
  const { graph } = m;
  const rows = rowsOf(m, lists);
  if (rows.longest === 0) return UNDEFINED;
  const whole = WHOLE.has(index.op)
    ? TRUE
    : graph.compare('equal', graph.compute('trunc', index), index);
  const within = graph.both(
    graph.compare('less_equal', graph.number(0), index),
    graph.compare('less', index, rows.length),
  );
  const inRange = m.decide(graph.both(within, whole));
  return inRange === FALSE ? UNDEFINED : merge(graph, inRange, rows.element(index), UNDEFINED);
}

/** Runs `run` for each array that the value may be. */
export function eachArray(
  m: Machine,
  value: Value,
  run: (array: Choice | Extract<Content, { kind: 'array' }>) => Value,
): Value {
  return m.cases(value, (content) => {
    if (content.kind === 'array' || content.kind === 'host') return run(content);
    if (isNullish(content)) {
      return m.throws(`takes elements from ${content.kind}`, 'Test for that first.');
    }
    return m.refuse('takes elements from something that is not an array', 'Use an array.');
  });
}

/** `array.push(...source)`. */
export function appendAll(m: Machine, array: Local, source: Value): void {
  const { graph } = m;
  eachArray(m, source, (content) => {
    if (content.kind === 'array') {
      const slots = slotsOf(m, content.ref).map((slot) => m.inspect(slot));
      append(m, array, slots);
      return NOTHING;
    }
    const rows = rowsOf(m, content);
    const slots = Array.from({ length: rows.longest }, (_, position) => {
      const index = graph.number(position);
      return merge(graph, graph.compare('less', index, rows.length), rows.element(index), ABSENT);
    });
    append(m, array, slots);
    return NOTHING;
  });
}

type Visitor = (element: Value, index: Value) => void;

function iterateLocal(m: Machine, array: Local, seesPushes: boolean, visit: Visitor): void {
  const { graph, site } = m;
  const firstSize = m.cell(array.id).size;
  const size = () => (seesPushes ? m.cell(array.id).size : firstSize);
  let count = graph.number(0);
  for (let position = 0; m.isLive() && position < size(); position++) {
    m.site = site;
    const slot = checkReadable(m, m.read(array.id, position));
    const present = presenceOf(graph, slot);
    m.when(present, () => {
      visit(wherePresent(slot), numberValue(count));
    });
    count = graph.sum(count, graph.bit(present));
  }
}

function iterateTable(m: Machine, lists: Choice, visit: Visitor): void {
  const { graph } = m;
  const rows = rowsOf(m, lists);
  if (constantOf(rows.length) === 0) return;
  const counter = m.register(numberValue(graph.number(0)));
  runLoop(m, {
    testsFirst: true,
    test: () => graph.compare('less', toNumber(m, counter.get()), rows.length),
    pass() {
      const index = toNumber(m, counter.get());
      visit(rows.element(index), numberValue(index));
      counter.set(numberValue(graph.sum(index, graph.number(1))));
    },
  });
}

/** Visits each element. `for...of` also sees those pushed meanwhile, and methods do not. */
export function iterate(m: Machine, source: Value, seesPushes: boolean, visit: Visitor): void {
  eachArray(m, source, (content) => {
    if (content.kind === 'array') iterateLocal(m, content.ref, seesPushes, visit);
    else iterateTable(m, content, visit);
    return NOTHING;
  });
}

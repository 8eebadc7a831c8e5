import { LOOP_BUDGET } from '../../generated/constants.ts';
import { FALSE, TRUE, type Node } from '../ir/node.ts';
import { LIMITS } from '../limits.ts';
import { Carried } from './carried.ts';
import { numberRegister } from './conversions.ts';
import { RUN_AS_JS, type Machine, type Problem, type Target } from './machine.ts';

/** Any loop. Its functions are called many times, and leave it by jumping. */
export interface Loop {
  readonly testsFirst: boolean;
  /** Whether it is sure to end. It then spends none of the budget, and is never unrolled. */
  readonly finite?: boolean;
  test(): Node;
  pass(): void;
}

const OUT_OF_BUDGET: Problem = {
  code: 'loop-budget',
  text: `ran more than ${String(LOOP_BUDGET)} passes of its loops in one visit`,
  remedy: 'Make sure that the loop ends, or spread the work over several ticks.',
};

const testOf = (m: Machine, loop: Loop) => (m.isLive() ? m.decide(loop.test()) : FALSE);

/** Evaluates pass after pass. Returns false if the loop is long, or its test is not constant. */
function unroll(m: Machine, loop: Loop): boolean {
  const lastPass = m.passes + LIMITS.unrolledNestedPasses;
  for (let pass = 0; ; pass++) {
    const test = pass > 0 || loop.testsFirst ? testOf(m, loop) : TRUE;
    if (test === FALSE || !m.isLive()) return true;
    if (test !== TRUE || pass === LIMITS.unrolledPasses || m.passes > lastPass) return false;
    m.passes++;
    loop.pass();
  }
}

/** Evaluates one pass, and joins all the ways in which it ends into the current state. */
function evaluatePass(m: Machine, loop: Loop) {
  const { graph, site } = m;
  const earlier = m.jumps.length;
  m.passes++;
  loop.pass();
  const test = testOf(m, loop);
  const again = m.effectCondition(test);
  const continuing = { path: graph.both(m.state.path, test), cells: m.state.cells };
  const endsByTest = !graph.excludes(m.state.path, graph.not(test));
  const jumps = m.jumps.splice(earlier);
  const exits = new Map<Target, Node>();
  for (const { target, state } of jumps) {
    exits.set(target, graph.either(exits.get(target) ?? FALSE, state.path));
  }
  m.join(jumps.map((it) => it.state));
  m.site = site;
  return { again, continuing, endsByTest, exits };
}

function emitLoop(m: Machine, loop: Loop): void {
  const { graph, site, region } = m;
  const firstTest = loop.testsFirst ? testOf(m, loop) : TRUE;
  const entered = graph.both(m.state.path, firstTest);
  const enter = m.effectCondition(firstTest);
  const carried = new Carried(m, entered);
  const { remembered } = graph;
  m.site = site;

  for (let round = 0; round < LIMITS.loopRounds; round++) {
    const undo = m.checkpoint();
    const fault = loop.finite || carried.counters.bounded ? 0 : m.faultCode(OUT_OF_BUDGET);
    const scope = graph.loop(region.scope, enter, fault);
    m.region = { scope, known: entered, firstId: m.newId() };
    carried.beginPass(scope);
    const { again, continuing, endsByTest, exits } = evaluatePass(m, loop);
    if (!carried.settle(continuing)) {
      undo();
      continue;
    }

    carried.endPass();
    const flags = [...exits].map(([target, path]) => {
      const flag = graph.carry(scope, FALSE);
      graph.next(flag, graph.assume(path, entered));
      return { target, flag };
    });
    graph.repeat(scope, again);
    graph.forget(remembered);
    m.region = region;
    carried.leave();

    // If the test never ends the loop, whatever entered and took no other exit took the last.
    const last = endsByTest ? undefined : flags.pop();
    for (const { target, flag } of flags) m.jump(target, graph.both(firstTest, graph.result(flag)));
    if (last) m.jump(last.target, firstTest);
    else if (!endsByTest) m.split(firstTest);
    return;
  }
  const [growing] = carried.allocationSites();
  if (growing) m.moveToMemory(...growing);
  m.refuse(
    'has a loop whose data grows with every pass',
    `Make an array before the loop and push onto it, or ${RUN_AS_JS}.`,
  );
}

/** Unrolls a short loop whose test is constant, and makes an IR loop of any other. */
export function runLoop(m: Machine, loop: Loop): void {
  const { site } = m;
  const undo = m.checkpoint();
  if (loop.finite ? !m.isLive() : unroll(m, loop)) return;
  undo();
  m.site = site;
  emitLoop(m, loop);
}

/** A loop over the whole numbers from 0 that are less than `count`. */
export function forRange(m: Machine, count: Node, visit: (index: Node) => void): void {
  const { graph } = m;
  if (m.decide(graph.compare('less', graph.number(0), count)) === FALSE) return;
  const counter = numberRegister(m, graph.number(0));
  runLoop(m, {
    testsFirst: true,
    finite: true,
    test: () => graph.compare('less', counter.get(), count),
    pass() {
      const index = counter.get();
      counter.set(graph.sum(index, graph.number(1)));
      visit(index);
    },
  });
}

import { RuleError, type ErrorCode } from '../../errors.ts';
import { Graph } from '../ir/graph.ts';
import { FALSE, TRUE, VISIT, type Node } from '../ir/node.ts';
import { LIMITS } from '../limits.ts';
import { showPlace, type Callers, type Place } from '../source/places.ts';
import { SnapshotTaker } from '../source/snapshots.ts';
import type { Syntax } from '../source/source.ts';
import {
  NO_CELLS,
  combineCells,
  getCell,
  mergeCell,
  setCell,
  type Cell,
  type Cells,
  type Key,
} from './cells.ts';
import { Layouts, type AllocationKind } from './layouts.ts';
import { ABSENT, NOTHING, merge, only, restrict, type Value, type Variant } from './value.ts';

/** Where execution stands: the condition for getting there, and all variables and objects. */
export interface State {
  readonly path: Node;
  readonly cells: Cells;
}

/** What `break`, `continue` or `return` jumps to. */
export type Target = symbol;

export interface Problem {
  readonly code: ErrorCode;
  /** Continues `rule "name" `, without a full stop. */
  readonly text: string;
  readonly remedy: string;
}

interface Case {
  readonly guard: Node;
  readonly run: () => Value;
}

/** A single variable that belongs to no scope. */
export interface Register {
  get(): Value;
  set(value: Value): void;
}

/** Gives the number that stands for a string in a world's string fields, while the rule lasts. */
export type HandleOf = (text: string) => number;

export const RUN_AS_JS = "give the rule run: 'js'";
export const SIMPLIFY = `Split it into smaller rules, or ${RUN_AS_JS}.`;

/** Follows every path of a rule at once: forks and joins states, and records what goes wrong. */
export class Machine {
  readonly graph = new Graph((steps) => {
    this.#spend(steps);
  });
  state: State = { path: TRUE, cells: NO_CELLS };
  /** The IR scope that effects go to, what holds throughout it, and the first id made in it. */
  region = { scope: VISIT, known: TRUE, firstId: 0 };
  /** States on their way to a target that has not been reached yet. */
  readonly jumps: { readonly target: Target; readonly state: State }[] = [];
  /** The code that errors point at. */
  site: Syntax | undefined;
  nesting = 0;
  callers: Callers | undefined;
  /** The passes of loops evaluated so far, discarded attempts included. */
  passes = 0;
  /** By fault code, less 1. */
  readonly faults: (Place & { readonly problem: Problem })[] = [];
  readonly layouts = new Layouts();
  /** By the cell of an array, the code that made it. */
  readonly arraySites = new Map<number, Syntax | undefined>();
  /** What changes the world once the visit has read all that it needs, each with its paths. */
  readonly writes: { readonly state: State; readonly run: () => void }[] = [];
  /** The constants that the kernel's messages refer to, with their positions: see messages.ts. */
  readonly constants = new Map<unknown, number>();
  prints = false;
  readonly handleOf: HandleOf;
  /** The second parameter of the functions that are being compiled. */
  readonly uses: object;
  readonly snapshots: SnapshotTaker;
  readonly #rule: string;
  #steps = 0;
  #repeatedSteps = 0;
  #nextId = 0;

  constructor(rule: string, uses: object, handleOf: HandleOf) {
    this.#rule = rule;
    this.uses = uses;
    this.snapshots = new SnapshotTaker(uses);
    this.handleOf = handleOf;
  }

  /** Whether any path leads here. */
  isLive(): boolean {
    return this.state.path !== FALSE;
  }

  // Errors

  refuse(text: string, remedy: string, code: ErrorCode = 'unsupported-code'): never {
    throw ruleError(this.#rule, { code, text, remedy }, this);
  }

  /** Ends this round of compiling. In the next, what `site` makes is in scratch memory. */
  moveToMemory(kind: AllocationKind, site: Syntax | undefined): never {
    this.layouts.move(kind, site);
    return this.refuse(
      `uses an ${kind} in a way that does not compile`,
      `Keep it in a variable of its own first, or ${RUN_AS_JS}.`,
    );
  }

  /** Runs `emit` from the present state, as often as it takes for the layouts to settle. */
  settle(emit: () => void): void {
    const undo = this.checkpoint();
    for (;;) {
      try {
        emit();
        if (!this.layouts.grew) return;
      } catch (error) {
        // It may have come of a layout that was incomplete.
        if (!this.layouts.grew) throw error;
      }
      undo();
      this.graph.decisions.renewAllowance();
      this.layouts.startRound();
      [this.nesting, this.callers] = [0, undefined];
      this.#repeatedSteps += this.#steps;
      if (this.#repeatedSteps < LIMITS.repeatedSteps) this.#steps = 0;
    }
  }

  /** Runs `run` on the current paths, after `commit`: see ops.def. */
  afterCommit(run: () => void): void {
    if (this.isLive()) this.writes.push({ state: this.state, run });
  }

  faultCode(problem: Problem): number {
    return this.faults.push({ problem, site: this.site, callers: this.callers });
  }

  /** Fails the tick where `condition` holds on this path. Refuses a rule that would always fail. */
  report(problem: Problem, condition: Node): void {
    const where = this.effectCondition(condition);
    if (where === FALSE) return;
    if (where === TRUE && this.region.scope === VISIT) {
      const code = problem.code === 'rule-failed' ? 'unsupported-code' : problem.code;
      this.refuse(problem.text, problem.remedy, code);
    }
    this.graph.effect('fail', [this.region.scope, where], [this.faultCode(problem)]);
  }

  /** Ends the paths on which `condition` holds, because JavaScript would throw there. */
  throws(text: string, remedy: string, condition = TRUE): Value {
    this.report({ code: 'rule-failed', text, remedy }, condition);
    this.split(condition);
    return NOTHING;
  }

  /** The condition for an effect in the current region: this path is taken, and `condition` holds. */
  effectCondition(condition: Node): Node {
    return this.graph.assume(this.graph.both(this.state.path, condition), this.region.known);
  }

  /** Counts a level of nesting, which the caller takes off again. */
  descend(site: Syntax): void {
    this.site = site;
    this.#spend(1);
    if (++this.nesting > LIMITS.nesting) {
      this.refuse(`nests code more than ${String(LIMITS.nesting)} levels deep`, SIMPLIFY);
    }
  }

  #spend(steps: number): void {
    this.#steps += steps;
    if (this.#steps > LIMITS.steps) this.refuse('is too large to compile', SIMPLIFY);
  }

  // Memory

  /** Ids only grow, so they tell what was made after a given moment. */
  newId(): number {
    this.#spend(1);
    return this.#nextId++;
  }

  newCell(cell: Cell = new Map()): number {
    const id = this.newId();
    this.setCell(id, cell);
    return id;
  }

  cell(id: number): Cell {
    return getCell(this.state.cells, id) ?? new Map();
  }

  setCell(id: number, cell: Cell): void {
    this.#spend(cell.size / 8);
    this.state = { path: this.state.path, cells: setCell(this.state.cells, id, cell) };
  }

  read(id: number, key: Key): Value {
    return this.narrow(this.cell(id).get(key) ?? ABSENT);
  }

  write(id: number, key: Key, value: Value): void {
    this.setCell(id, new Map(this.cell(id)).set(key, value));
  }

  register(first: Value): Register {
    const id = this.newCell(new Map([['value', first]]));
    return {
      get: () => this.read(id, 'value'),
      set: (value) => {
        this.write(id, 'value', value);
      },
    };
  }

  // What the path implies

  /** `condition`, simplified by what is known on this path. */
  decide(condition: Node): Node {
    return this.graph.assume(condition, this.state.path);
  }

  /** The value without the variants that this path rules out. */
  narrow(value: Value): Value {
    if (!this.isLive()) return NOTHING;
    if (value.length === 1) return value;
    this.#spend(value.length);
    return restrict(value, (it) => !this.graph.excludes(it.guard, this.state.path));
  }

  /** `narrow` for a value that is about to be looked into, which therefore must not be `lost`. */
  inspect(value: Value): Value {
    const narrowed = this.narrow(value);
    for (const it of narrowed) {
      if (it.kind !== 'lost') continue;
      if (it.cause) this.moveToMemory(...it.cause);
      this.refuse(
        'uses a function from an earlier pass of a loop, or from an array or object in scratch memory',
        `Make it before the loop and call it by name, or ${RUN_AS_JS}.`,
      );
    }
    return narrowed;
  }

  // Control flow

  /** Takes the paths on which `condition` holds out of the current state, and returns them. */
  split(condition: Node): State {
    const { path, cells } = this.state;
    const test = this.decide(condition);
    this.state = { path: this.graph.both(path, this.graph.not(test)), cells };
    return { path: this.graph.both(path, test), cells };
  }

  /** Adds the paths of `states`, which come earlier in the source, to the current state. */
  join(states: readonly State[]): void {
    for (const other of states.toReversed()) {
      if (other.path === FALSE) continue;
      if (!this.isLive()) {
        this.state = other;
        continue;
      }
      const path = this.graph.either(other.path, this.state.path);
      const test = this.graph.assume(other.path, path);
      this.state = { path, cells: this.#mergeCells(test, other, this.state) };
    }
  }

  /** Runs the first case whose guard holds; the last needs none. */
  choose(cases: readonly Case[]): Value {
    const { graph, site, state: start } = this;
    const outcomes: { reached: Node; test: Node; state: State; value: Value }[] = [];
    let remaining = start.path;
    let allArrive = true;
    for (const [position, { guard, run }] of cases.entries()) {
      const test = position === cases.length - 1 ? TRUE : graph.assume(guard, remaining);
      const path = graph.both(remaining, test);
      if (path === FALSE) continue;
      this.state = { path, cells: start.cells };
      const value = run();
      this.site = site;
      allArrive &&= this.state.path === path;
      if (this.isLive()) outcomes.push({ reached: remaining, test, state: this.state, value });
      remaining = graph.both(remaining, graph.not(test));
      if (remaining === FALSE) break;
    }

    const last = outcomes.pop();
    let state = last?.state ?? { path: FALSE, cells: start.cells };
    let value = last?.value ?? NOTHING;
    for (const outcome of outcomes.reverse()) {
      const sides = [outcome.state.path, state.path] as const;
      value = merge(graph, outcome.test, outcome.value, value, sides);
      const path = allArrive ? outcome.reached : graph.either(...sides);
      state = { path, cells: this.#mergeCells(outcome.test, outcome.state, state) };
    }
    this.state = state;
    return value;
  }

  branch(test: Node, then: () => Value, otherwise: () => Value): Value {
    return this.choose([
      { guard: test, run: then },
      { guard: TRUE, run: otherwise },
    ]);
  }

  /** A branch that has no value. */
  when(test: Node, then: () => void, otherwise?: () => void): void {
    const valueless = (run?: () => void) => () => {
      run?.();
      return NOTHING;
    };
    this.branch(test, valueless(then), valueless(otherwise));
  }

  /** Runs `run` for each variant of the value, on the paths where it is that variant. */
  cases(value: Value, run: (variant: Variant, alone: Value) => Value): Value {
    return this.choose(
      this.inspect(value).map((it) => ({ guard: it.guard, run: () => run(it, only(it)) })),
    );
  }

  /** Sends the paths on which `condition` holds to `target`. */
  jump(target: Target, condition = TRUE): void {
    const state = this.split(condition);
    if (state.path !== FALSE) this.jumps.push({ target, state });
  }

  /** Runs `run`, and carries on from its end and from every jump to its target. */
  block(run: (end: Target) => void): void {
    const end = Symbol();
    const earlier = this.jumps.length;
    run(end);
    const arrived: State[] = [];
    for (const jump of this.jumps.splice(earlier)) {
      if (jump.target === end) arrived.push(jump.state);
      else this.jumps.push(jump);
    }
    this.join(arrived);
  }

  /** The value that `run` returns, or that it passes to `leave` on some paths before then. */
  collect(run: (leave: (value: Value) => void) => Value): Value {
    const result = this.register(NOTHING);
    this.block((end) => {
      const last = run((value) => {
        result.set(value);
        this.jump(end);
      });
      result.set(last);
    });
    return result.get();
  }

  /** Returns a function that takes back everything evaluated after this call. */
  checkpoint(): () => void {
    const { state, region, graph } = this;
    const { remembered } = graph;
    const lists = [this.jumps, this.faults, this.writes, graph.effects].map(
      (it) => [it, it.length] as const,
    );
    return () => {
      this.state = state;
      this.region = region;
      graph.forget(remembered);
      for (const [list, length] of lists) list.length = length;
    };
  }

  #mergeCells(test: Node, a: State, b: State): Cells {
    const sides = [a.path, b.path] as const;
    return combineCells(a.cells, b.cells, (x, y) => mergeCell(this.graph, test, x, y, sides));
  }
}

export function ruleError(
  rule: string,
  problem: Problem,
  place: Place | undefined,
  options?: ErrorOptions,
): RuleError {
  const lines = [`${problem.text}.`, ...(place ? showPlace(place) : []), problem.remedy];
  return new RuleError(problem.code, rule, lines.join('\n'), options);
}

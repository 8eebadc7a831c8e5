import { type Checkpoint, createWorld, PreceptError, Time } from 'precept-ecr';
import type { Rule, RuleSet, World } from 'precept-ecr';
import { DT, type SceneOptions } from '../../scenes/scene.ts';
import type { Pointing } from '../glow/pointer.ts';
import type { Points } from '../glow/renderer.ts';
import { blame, blameDefinition, blameNaN } from './blame.ts';
import { type Census, censusOf, isRuined, warningOf } from './census.ts';
import { resetLoopWatch } from './loop-watch.ts';
import { Mistake } from './mistake.ts';
import { Script } from './script.ts';
import { Dot, Pointer, View } from './stage.ts';

/** Room for millions of dots. A rule that spawns without end meets this before the tab dies. */
const MOST_BYTES = 256 * 2 ** 20;
const SLOW_MILLISECONDS = 1000;
/** One slow tick may be the machine's doing. */
const MOST_SLOW_TICKS = 3;

interface Program {
  readonly script: Script;
  readonly rules: readonly (Rule | RuleSet)[];
  readonly setup?: (world: World) => void;
}

function load(source: string): Program {
  const script = new Script(source);
  let exports;
  try {
    resetLoopWatch();
    exports = script.evaluate();
  } catch (error) {
    throw blame(script, error);
  }
  if (!Array.isArray(exports.rules)) {
    throw new Mistake('List the rules to run: export const rules = [...]', source);
  }
  return { ...exports, rules: exports.rules, script };
}

/** A world that runs the visitor's code. Its methods throw a `Mistake` for a fault in that code. */
export class PlaygroundWorld {
  /** The last is running. If it fails, the error is put down to it, and the one before takes over. */
  readonly #programs: Program[] = [];
  /** From before the latest program's first tick, since a failed tick is left half done. */
  #beforeEdit: Checkpoint | undefined;
  /** Whether that tick is still to come, as the inspector has paused the world. */
  #isWaiting = false;
  #slowTicks = 0;
  #warning = '';
  #firstSetup = '';
  readonly #dots;

  private constructor(readonly world: World) {
    this.#dots = world.query(Dot);
  }

  /** An empty one, for `start`. */
  static async create(options: SceneOptions = {}): Promise<PlaygroundWorld> {
    const components = [Dot, Pointer, View];
    return new PlaygroundWorld(
      await createWorld({ maxMemory: MOST_BYTES, ...options, components }),
    );
  }

  /** The text whose rules are running. */
  get source(): string | undefined {
    return this.#programs.at(-1)?.script.source;
  }

  /** Whether the latest rules have yet to tick. */
  get isWaiting(): boolean {
    return this.#isWaiting;
  }

  /** Whether the code has another `setup` than the one that made this world. */
  get hasNewSetup(): boolean {
    return String(this.#programs.at(-1)?.setup) !== this.#firstSetup;
  }

  /** What the last `take` found amiss, short of a failure. */
  get warning(): string {
    return this.#warning;
  }

  /** Runs the code's `setup` too. If this throws, the world is fit only to be disposed. */
  start(source: string): void {
    const program = load(source);
    try {
      this.world.setRules(program.rules);
      resetLoopWatch();
      program.setup?.(this.world);
      this.#firstSetup = String(program.setup);
    } catch (error) {
      throw blame(program.script, error);
    }
    this.#startProgram(program);
  }

  /** Swaps the rules and keeps the state. If this throws, the rules from before keep running. */
  edit(source: string): void {
    const program = load(source);
    try {
      this.world.setRules(program.rules);
    } catch (error) {
      const redefined =
        error instanceof PreceptError &&
        error.code === 'duplicate-name' &&
        error.message.includes('cannot join');
      throw redefined ? blameDefinition(program.script, error) : blame(program.script, error);
    }
    this.#startProgram(program, String(program.setup) !== String(this.#programs.at(-1)?.setup));
  }

  /** If this or `take` throws, the world has gone back to the rules and the state from before an edit. */
  tick(dt: number, { x, y, active, aspect }: Pointing): void {
    const top = Math.max(1, 1 / aspect);
    this.world.set(View, { right: top * aspect, top });
    this.world.set(Pointer, { x: 2 * top * x, y: 2 * top * y, active });
    this.#undoIfFailing(() => this.#tick(dt));
  }

  take(): Points[] {
    return this.#undoIfFailing(() => [this.#checkedDots()]);
  }

  /** Most failures come in the first tick, and are then part of the edit's outcome. */
  #startProgram(program: Program, triesSetup = false): void {
    this.#programs.push(program);
    this.#keepState();
    this.#undoIfFailing(() => {
      if (triesSetup) this.#rehearse(() => this.#trySetup(program));
      this.#isWaiting = true;
      this.#tick(DT);
      if (!this.#isWaiting) return this.#checkedDots();
      // A pause holds back `tick`, but not `run`.
      return this.#rehearse(() => {
        for (const rule of program.rules) this.world.run(rule);
        this.#checkedDots();
      });
    }, false);
  }

  #trySetup({ setup }: Program): void {
    try {
      setup?.(this.world);
    } catch (error) {
      // A new world would not have this one's entities too.
      if (!(error instanceof PreceptError && error.code === 'out-of-memory')) throw error;
    }
  }

  #keepState(): void {
    this.#beforeEdit?.release();
    this.#beforeEdit = this.world.checkpoint();
  }

  /** Runs the visitor's code, and takes back what it did. */
  #rehearse<Result>(work: () => Result): Result {
    const before = this.world.checkpoint();
    try {
      resetLoopWatch();
      return work();
    } finally {
      this.world.restore(before);
      before.release();
    }
  }

  #tick(dt: number): void {
    // What the inspector has changed in the meantime is no part of the edit.
    if (this.#isWaiting) this.#keepState();
    const ticks = () => this.world.get(Time)?.tick;
    const [began, ticksBefore] = [performance.now(), ticks()];
    resetLoopWatch();
    this.world.tick(dt);
    this.#isWaiting &&= ticks() === ticksBefore;
    this.#slowTicks = performance.now() - began > SLOW_MILLISECONDS ? this.#slowTicks + 1 : 0;
    if (this.#slowTicks === MOST_SLOW_TICKS) {
      throw new RangeError('These rules were stopped, as each tick took over a second.');
    }
  }

  #census(points: Points = this.#dots.columns(Dot)): Census {
    return censusOf(points, this.world.get(View) ?? { right: 1, top: 1 });
  }

  #checkedDots(): Points {
    const points = this.#dots.columns(Dot);
    const census = this.#census(points);
    this.#warning = warningOf(census);
    const program = this.#programs.at(-1);
    if (!program || !isRuined(census)) return points;
    if (this.#beforeEdit) this.world.restore(this.#beforeEdit);
    throw blameNaN(program.script, census.field, this.#findRuleAtFault(program));
  }

  /** The first rule that ruins the dots from this state, if one does at once. */
  #findRuleAtFault({ rules }: Program): string | undefined {
    if (isRuined(this.#census())) return undefined;
    return this.#rehearse(() =>
      rules.find((rule) => {
        this.world.run(rule);
        return isRuined(this.#census());
      }),
    )?.name;
  }

  /** @param isLate Whether the world may have gone on since the edit. */
  #undoIfFailing<Result>(work: () => Result, isLate = true): Result {
    try {
      return work();
    } catch (error) {
      const failed = this.#programs.pop();
      if (!failed || !this.#beforeEdit) throw error;
      this.#slowTicks = 0;
      this.world.restore(this.#beforeEdit);
      // Loaded afresh, since its definitions must replace the failed ones, which may lack a field.
      this.world.setRules(this.source === undefined ? [] : load(this.source).rules);
      const mistake = blame(failed.script, error);
      if (isLate)
        mistake.message += '\nThe world has gone back to how it was before that code ran.';
      throw mistake;
    }
  }
}

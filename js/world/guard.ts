import { PreceptError } from '../errors.ts';
import type { Engine } from '../engines/interface/engine.ts';

/**
 * The only way to a world's engine. A call checks its arguments first, since a getter among them
 * may run any code, and only then enters, with nothing foreign in between.
 */
export class Guard {
  /** Set while rules run or compile. */
  busy = false;
  #engine: Engine | undefined;

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  get disposed(): boolean {
    return this.#engine === undefined;
  }

  /** Throws if the world cannot take a call now. */
  enter(): Engine {
    const engine = this.#engine;
    if (engine === undefined) throw new PreceptError('disposed', 'the world has been disposed of');
    if (!this.busy) return engine;
    throw new PreceptError(
      'world-busy',
      'a world cannot be called from inside one of its rules; ' +
        'read through the query, and return commands',
    );
  }

  /** Refuses every other call until `work` has ended. */
  exclusively<Result>(work: (engine: Engine) => Result): Result {
    const engine = this.enter();
    this.busy = true;
    try {
      return work(engine);
    } finally {
      this.busy = false;
    }
  }

  dispose(): void {
    if (this.disposed) return;
    this.enter().dispose();
    this.#engine = undefined;
  }
}

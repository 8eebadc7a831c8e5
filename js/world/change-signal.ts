/** The key of a world's `ChangeSignal`, which the package does not export. */
export const CHANGES = Symbol('changes');

export interface ChangeListener {
  /** Called during the first call that changes the world, so it must not read the world. */
  before(): void;
  after(): void;
}

/**
 * Tells listeners that a world may have changed. They hear of a series of calls once, in a microtask,
 * so that they are free to read the world and a loop of calls pays for one reading.
 */
export class ChangeSignal {
  /** How often it has been raised. */
  count = 0;
  readonly #listeners = new Set<ChangeListener>();
  #raised = false;

  /** Returns the function that ends it. */
  listen(listener: ChangeListener): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  raise(): void {
    this.count++;
    if (this.#raised || this.#listeners.size === 0) return;
    this.#raised = true;
    queueMicrotask(this.#deliver);
    for (const listener of this.#listeners) listener.before();
  }

  readonly #deliver = () => {
    this.#raised = false;
    for (const listener of this.#listeners) listener.after();
  };
}

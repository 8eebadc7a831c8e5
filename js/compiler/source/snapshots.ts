/**
 * Compiled code has the values of `uses`, and of captured variables, built in. A snapshot remembers
 * one thing that the compiler read there, so that a later change can be found. What is frozen needs none.
 */
import type { Capture } from './description.ts';

export interface Snapshot {
  /** Where its object now differs, such as `[4]` or `.speed`. It makes no garbage if nowhere. */
  difference(): string | undefined;
}

/**
 * Each snapshot with the path of its object from `uses` or a variable. An object's snapshots follow
 * those of the objects that lead to it.
 */
export type Snapshots = ReadonlyMap<Snapshot, string>;

type Owner = Record<string, unknown>;

const WORD_BYTES = 4;

function stepTo(key: string | number): string {
  if (typeof key === 'number' || /^\d+$/.test(key)) return `[${String(key)}]`;
  return /^[\w$]+$/.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`;
}

class PropertySnapshot implements Snapshot {
  readonly #owner: Owner;
  readonly #key: string;
  readonly #value: unknown;

  constructor(owner: object, key: string, value: unknown) {
    this.#owner = owner as Owner;
    // A string that an object has given as its key is quicker to look up than one from source text.
    [this.#key] = Object.keys({ [key]: 0 });
    this.#value = value;
  }

  difference(): string | undefined {
    return Object.is(this.#owner[this.#key], this.#value) ? undefined : stepTo(this.#key);
  }
}

class VariableSnapshot implements Snapshot {
  readonly #get: () => unknown;
  readonly #value: unknown;

  constructor(get: () => unknown, value: unknown) {
    this.#get = get;
    this.#value = value;
  }

  difference(): string | undefined {
    return Object.is(this.#get(), this.#value) ? undefined : '';
  }
}

class PresenceSnapshot implements Snapshot {
  readonly #owner: object;
  readonly #key: string;
  readonly #present: boolean;

  constructor(owner: object, key: string) {
    this.#owner = owner;
    this.#key = key;
    this.#present = key in owner;
  }

  difference(): string | undefined {
    return this.#key in this.#owner === this.#present ? undefined : stepTo(this.#key);
  }
}

class KeysSnapshot implements Snapshot {
  readonly #owner: object;
  readonly #keys: string[] = [];

  constructor(owner: object) {
    this.#owner = owner;
    for (const key in owner) this.#keys.push(key);
  }

  difference(): string | undefined {
    const keys = this.#keys;
    let count = 0;
    for (const key in this.#owner) {
      if (key !== keys[count]) return stepTo(keys.includes(key) ? keys[count] : key);
      count++;
    }
    return count === keys.length ? undefined : stepTo(keys[count]);
  }
}

class ArraySnapshot implements Snapshot {
  readonly #array: readonly unknown[];
  readonly #copy: readonly unknown[];

  constructor(array: readonly unknown[]) {
    this.#array = array;
    this.#copy = [...array];
  }

  difference(): string | undefined {
    const array = this.#array;
    const copy = this.#copy;
    if (array.length !== copy.length) return stepTo('length');
    for (let index = 0; index < copy.length; index++) {
      if (!Object.is(array[index], copy[index])) return stepTo(index);
    }
    return undefined;
  }
}

/** Compares bytes, so that one loop serves every type of element. */
class TypedArraySnapshot implements Snapshot {
  readonly #array: Uint8Array;
  readonly #bytes: Uint8Array;
  readonly #copy: Uint8Array;
  /** The same two, as far as they can be read a word at a time. */
  readonly #words: Int32Array;
  readonly #copiedWords: Int32Array;

  constructor(array: Uint8Array) {
    const { buffer, byteOffset, byteLength } = array;
    const words = byteOffset % WORD_BYTES === 0 ? Math.floor(byteLength / WORD_BYTES) : 0;
    this.#array = array;
    this.#bytes = new Uint8Array(buffer, byteOffset, byteLength);
    this.#copy = this.#bytes.slice();
    this.#words = new Int32Array(buffer, words && byteOffset, words);
    this.#copiedWords = new Int32Array(this.#copy.buffer, 0, words);
  }

  difference(): string | undefined {
    const bytes = this.#bytes;
    const copy = this.#copy;
    if (this.#array.byteLength !== copy.length) return stepTo('length');
    for (let at = equalWords(this.#words, this.#copiedWords) * WORD_BYTES; at < copy.length; at++) {
      if (bytes[at] !== copy[at]) return stepTo(Math.floor(at / this.#array.BYTES_PER_ELEMENT));
    }
    return undefined;
  }
}

/** How many words at the start are equal, in whole steps of four. */
function equalWords(a: Int32Array, b: Int32Array): number {
  const end = a.length & ~3;
  let at = 0;
  while (
    at < end &&
    !((a[at] ^ b[at]) | (a[at + 1] ^ b[at + 1]) | (a[at + 2] ^ b[at + 2]) | (a[at + 3] ^ b[at + 3]))
  ) {
    at += 4;
  }
  return at;
}

/**
 * V8 allocates for each `owner[key]` of a property that has only ever held numbers, some of them
 * fractions. Holding something else for a moment ends that, and leaves the object as it was.
 */
function makeFieldTagged(owner: object, key: string, value: number): void {
  try {
    Object.defineProperty(owner, key, { value: null });
    Object.defineProperty(owner, key, { value });
  } catch {
    // A read-only proxy can be compared all the same.
  }
}

/** By object and subject. Rules share a snapshot, so that a table is compared once for them all. */
const shared = new WeakMap<object, Map<string, Snapshot>>();

/** Takes the snapshots for one compiled function. */
export class SnapshotTaker {
  readonly taken = new Map<Snapshot, string>();
  /** How each object was first reached. A global, such as `Math`, has no path. */
  readonly #paths = new Map<unknown, string>();

  constructor(uses: object) {
    this.#paths.set(uses, 'uses');
  }

  /** `owner[key]` has given `value`. `own` describes that property, if the owner has it. */
  property(owner: object, key: string, value: unknown, own: PropertyDescriptor | undefined): void {
    this.#reach(owner, key, value);
    if (typeof value === 'function' && !(own && this.#paths.has(owner))) return;
    const fixed = own
      ? own.writable === false && !own.configurable
      : !Object.isExtensible(owner) && value === undefined;
    if (fixed) return;
    this.#take(owner, `.${key}`, () => {
      const isField = own?.writable && !Array.isArray(owner) && !ArrayBuffer.isView(owner);
      if (isField && typeof value === 'number') makeFieldTagged(owner, key, value);
      return new PropertySnapshot(owner, key, value);
    });
  }

  /** A described function's `expression`, such as `SPEED`, has given `value`. */
  captured(expression: string, capture: Capture, value: unknown): void {
    if (Object(value) === value && !this.#paths.has(value)) this.#paths.set(value, expression);
    if (capture.isConstant) return;
    this.#paths.set(capture, expression);
    this.#take(capture, '', () => new VariableSnapshot(capture.get, value));
  }

  /** `key in owner` has been tested. */
  presence(owner: object, key: string): void {
    if (Object.isFrozen(owner)) return;
    this.#take(owner, `?${key}`, () => new PresenceSnapshot(owner, key));
  }

  keys(owner: object): void {
    if (!Object.isFrozen(owner)) this.#take(owner, 'keys', () => new KeysSnapshot(owner));
  }

  elements(list: ArrayLike<unknown>): void {
    if (!Array.isArray(list)) {
      this.#take(list, 'elements', () => new TypedArraySnapshot(list as Uint8Array));
      return;
    }
    for (const [index, item] of list.entries()) this.#reach(list, index, item);
    if (!Object.isFrozen(list)) this.#take(list, 'elements', () => new ArraySnapshot(list));
  }

  #reach(owner: object, key: string | number, value: unknown): void {
    const path = this.#paths.get(owner);
    if (path === undefined || Object(value) !== value || this.#paths.has(value)) return;
    this.#paths.set(value, path + stepTo(key));
  }

  #take(owner: object, subject: string, take: () => Snapshot): void {
    const bySubject = shared.get(owner) ?? new Map<string, Snapshot>();
    const former = bySubject.get(subject);
    if (former && this.taken.has(former)) return;
    const snapshot = former && former.difference() === undefined ? former : take();
    shared.set(owner, bySubject.set(subject, snapshot));
    this.taken.set(snapshot, this.#paths.get(owner) ?? '');
  }
}

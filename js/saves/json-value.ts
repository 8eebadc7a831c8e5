import { describe, describeChoices } from '../define/describe.ts';
import { isRecord } from '../define/values.ts';
import { PreceptError } from '../errors.ts';

/** A part of a save's JSON form, which anyone may have edited. Its errors say where it is. */
export class JsonValue {
  readonly value: unknown;
  readonly #parent: JsonValue | undefined;
  readonly #key: string | number;

  constructor(value: unknown, parent?: JsonValue, key: string | number = 'save') {
    this.value = value;
    this.#parent = parent;
    this.#key = key;
  }

  get path(): string {
    const key = this.#key;
    if (this.#parent === undefined) return String(key);
    const step = /^[a-z_]\w*$/i.test(String(key)) ? `.${String(key)}` : `[${describe(key)}]`;
    return this.#parent.path + step;
  }

  refuse(wanted: string, advice = ''): PreceptError {
    const message = `${this.path} takes ${wanted}, but got ${describe(this.value)}${advice}`;
    return new PreceptError('invalid-value', message);
  }

  /** This and `items` take a missing part for an empty one. */
  entries(): [string, JsonValue][] {
    return Object.keys(this.#record()).map((key) => [key, this.at(key)]);
  }

  items(): JsonValue[] {
    const { value = [] } = this;
    if (!Array.isArray(value)) throw this.refuse('an array');
    return Array.from(value, (item, index) => new JsonValue(item, this, index));
  }

  at(key: string): JsonValue {
    const record = this.#record();
    return new JsonValue(Object.hasOwn(record, key) ? record[key] : undefined, this, key);
  }

  /** The parts under these keys, which must be all that it has. */
  parts(...keys: readonly string[]): JsonValue[] {
    const stray = Object.keys(this.#record()).find((key) => !keys.includes(key));
    if (stray !== undefined) throw this.refuseKey(stray, keys);
    return keys.map((key) => this.at(key));
  }

  refuseKey(key: string, keys: readonly string[]): PreceptError {
    const message = `${this.path} cannot have ${describe(key)}; it has ${describeChoices(keys)}`;
    return new PreceptError('unknown-field', message);
  }

  /** A whole number in this range. A missing one is 0. */
  whole(least = 0, most = 2 ** 32 - 1): number {
    const { value = 0 } = this;
    if (Number.isInteger(value) && (value as number) >= least && (value as number) <= most) {
      return value as number;
    }
    throw this.refuse(`a whole number from ${String(least)} to ${String(most)}`);
  }

  /** 1 for `false`. A missing one is `true`. */
  negated(): number {
    const { value = true } = this;
    if (typeof value !== 'boolean') throw this.refuse('a boolean');
    return value ? 0 : 1;
  }

  #record(): Record<string, unknown> {
    const { value = {} } = this;
    if (!isRecord(value)) throw this.refuse('an object');
    return value;
  }
}

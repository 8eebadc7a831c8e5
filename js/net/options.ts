import { badArgument, refusal } from '../world/arguments.ts';
import { checkOptions } from '../define/names.ts';
import type { World } from '../world/world.ts';

export function checkWorld(call: string, world: unknown): World {
  if (typeof (world as Partial<World> | null)?.watch === 'function') return world as World;
  throw badArgument(call, 'a world (await createWorld)', world);
}

/** Reads the options of a call, and refuses those that are unknown or of the wrong kind. */
export class OptionReader<Options extends object> {
  readonly #call: string;
  readonly #given: Record<string, unknown>;

  constructor(call: string, options: Options | undefined, known: (keyof Options & string)[]) {
    this.#call = call;
    this.#given = checkOptions(options, known, refusal(call));
  }

  number(name: keyof Options & string, usual: number, least: number, most = Infinity): number {
    const value = this.#given[name] ?? usual;
    if (typeof value === 'number' && value >= least && value <= most) return value;
    const range = most < Infinity ? `to ${String(most)}` : 'up';
    throw this.#refuse(name, `a number from ${String(least)} ${range}`);
  }

  /** `false` by default. */
  boolean(name: keyof Options & string): boolean {
    const value = this.#given[name] ?? false;
    if (typeof value === 'boolean') return value;
    throw this.#refuse(name, 'a boolean');
  }

  /** Optional, unless it is `needed`. */
  callback<Name extends keyof Options & string>(name: Name, needed = false): Options[Name] {
    const value = this.#given[name];
    if (typeof value === 'function' || (value === undefined && !needed)) {
      return value as Options[Name];
    }
    throw this.#refuse(name, 'a function');
  }

  list(name: keyof Options & string, usual?: []): readonly unknown[] {
    const value = this.#given[name] ?? usual;
    if (Array.isArray(value)) return value;
    throw this.#refuse(name, 'an array');
  }

  #refuse(name: string, wanted: string): Error {
    return badArgument(this.#call, `${wanted} as \`${name}\``, this.#given[name]);
  }
}

export const TIMEOUT_SECONDS = 15;
export const realTime = () => performance.now();

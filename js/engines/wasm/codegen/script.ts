/**
 * JavaScript engines are quick only where a place in the source meets one shape of object. So rules
 * and components get source of their own, where the host allows it. It does what the generic code
 * beside it does, and leaves anything unusual to that.
 */

import { isStackOverflow } from '../../../define/stack-overflow.ts';

/** The only way in which a user's name gets into source. */
export const quote = (name: string): string => JSON.stringify(name);

/** Set once the host has refused, so that a security policy reports no more than one violation. */
let isForbidden = false;

/** The values that some source is to see. */
export class Script {
  readonly #names = new Map<unknown, string>();
  #variables = 0;

  /** A name under which the source sees this value. */
  constant(value: unknown): string {
    const name = this.#names.get(value) ?? `k${String(this.#names.size)}`;
    this.#names.set(value, name);
    return name;
  }

  /** A name that nothing has yet. */
  variable(): string {
    return `v${String(this.#variables++)}`;
  }

  /**
   * The function that an arrow expression makes, or `undefined` if the host runs no source from strings or the stack is full.
   * @param owner names it in profiles, and keeps it apart from its like, with which it would share
   * type feedback.
   */
  evaluate(owner: string, expression: string): unknown {
    if (isForbidden) return undefined;
    const name = quote(`Precept: ${owner}`);
    const source = `'use strict'; return { ${name}: ${expression} }[${name}];`;
    try {
      // oxlint-disable-next-line no-new-func -- That is this file's job.
      const make = new Function(...this.#names.values(), source);
      return Reflect.apply(make, undefined, [...this.#names.keys()]);
    } catch (error) {
      if (error instanceof SyntaxError) throw error;
      // An overflow says nothing of the host, and the next caller may have more stack.
      isForbidden = !isStackOverflow(error);
      return undefined;
    }
  }
}

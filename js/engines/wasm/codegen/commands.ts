/** Source that carries out a result, if all that it does is to update values that are there. */

import { childrenOf, termAt } from '../../js-rule/term-tree.ts';
import type { LoopParts } from './loop.ts';
import { quote } from './script.ts';
import { declare, isNotPlain, updateOf } from './values.ts';

const GIVE_UP = 'break updates';
const isGiven = (command: string) => `${command} !== undefined && ${command} !== false`;

class Updates {
  readonly variables: string[] = [];
  readonly stores: string[] = [];
  readonly #parts: LoopParts;

  constructor(parts: LoopParts) {
    this.#parts = parts;
  }

  /** Statements that check the commands for the terms in `parent`. */
  group(parent: number | undefined, commands: string): string {
    const { plan, script } = this.#parts;
    const terms = childrenOf(plan, parent).flatMap((index) => {
      const { key, subject } = termAt(plan, index);
      return subject === 'event' ? [] : { index, key: quote(key), command: script.variable() };
    });
    this.variables.push(...terms.map((it) => it.command));
    const takes = terms.map(
      ({ key, command }) => `if (key === ${key}) ${command} = ${commands}[${key}]; else `,
    );
    return `if (${isNotPlain(commands)}) ${GIVE_UP};
      for (const key in ${commands}) ${takes.join('')} ${GIVE_UP};
      ${terms.map((it) => `if (${isGiven(it.command)}) { ${this.#term(it.index, it.command)} }`).join('\n')}`;
  }

  #term(index: number, command: string): string {
    const { plan, script, terms, match } = this.#parts;
    const term = termAt(plan, index);
    if (term.subject === 'each' || term.subject === 'follow') return this.group(index, command);
    if (term.subject !== 'data' || term.access !== 'write') return `${GIVE_UP};`;

    const kinds = ['number', 'bool', 'oneOf', 'entity'] as const;
    const { variables, check, store } = updateOf(script, term.data, command, kinds, GIVE_UP);
    this.variables.push(...variables);
    const stores = terms.at(index, term.data, (address) => {
      const noting = store(address, `{ ${match}.touch(${index}); ${terms.refresh} }`);
      return `if (${terms.isTracked(index)}) ${noting} else { ${store(address)} }`;
    });
    this.stores.push(`if (${isGiven(command)}) ${stores}`);
    const isSure = terms.isInPage(index) && !term.optional;
    return isSure ? check : `if (!(${terms.presence(index)})) ${GIVE_UP}; ${check}`;
  }
}

/** A statement that carries out `result` and runs `done`, or else does nothing. */
export function updatesOf(parts: LoopParts, done: string): string {
  const updates = new Updates(parts);
  const checks = updates.group(undefined, 'result');
  return `updates: { ${declare(updates.variables)} ${checks} ${parts.terms.refresh} ${updates.stores.join('\n')} ${done}; }`;
}

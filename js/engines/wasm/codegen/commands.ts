/** Source that carries out a result, if its commands are of the usual kinds and all are right. */

import type { ResultShape } from '../../../compiler/source/result-shape.ts';
import { isFresh } from '../../../define/fresh.ts';
import { defaultsOf, isBuffer, isLocal } from '../../../define/plan.ts';
import type { ArchetypePlan, DataPlan } from '../../../define/plan.ts';
import { sendFailure } from '../../js-rule/commands.ts';
import { childrenOf, termAt } from '../../js-rule/term-tree.ts';
import type { LoopParts } from './loop.ts';
import { quote } from './script.ts';
import { checkKeys, declare, isNotLiteral, isNotPlain, shapeWithin, updateOf } from './values.ts';

/** A value with more fields is added, spawned or emitted by the generic code, which has a loop. */
const MOST_LISTED_FIELDS = 256;

const FIELD_KINDS = ['number', 'bool', 'oneOf', 'entity'] as const;
const GIVE_UP = 'break commands';
const isGiven = (command: string) => `${command} !== undefined && ${command} !== false`;
const isLong = ({ fields }: DataPlan) => fields.length > MOST_LISTED_FIELDS;

/** The source for a command, in two halves, so that all are checked before any is carried out. */
interface Halves {
  readonly check: string;
  readonly send: string;
}

const UNUSUAL: Halves = { check: `${GIVE_UP};`, send: '' };

/** Each method takes the variable that holds a command, and what is known of its shape. */
class Commands {
  readonly variables: string[] = [];
  readonly #parts: LoopParts;

  constructor(parts: LoopParts) {
    this.#parts = parts;
  }

  /** For the commands of the terms in `parent`. */
  group(parent: number | undefined, commands: string, shape: ResultShape): Halves {
    const { plan } = this.#parts;
    const keyOf = (term: number) => termAt(plan, term).key;
    const children = childrenOf(plan, parent).filter((it) => termAt(plan, it).subject !== 'event');
    const known = shapeWithin(shape, children.map(keyOf));
    const terms = children.flatMap((term) => {
      if (known?.has(keyOf(term)) === false) return [];
      const [key, command] = [quote(keyOf(term)), this.#variable()];
      const take = `${command} = ${commands}[${key}];`;
      return { key, command, take, ...this.#term(term, command, known?.get(keyOf(term))) };
    });
    const takes = known
      ? `if (${isNotLiteral(commands)}) ${GIVE_UP}; ${terms.map((it) => it.take).join('')}`
      : `if (${isNotPlain(commands)}) ${GIVE_UP};
        for (const key in ${commands}) {
          ${terms.map((it) => `if (key === ${it.key}) ${it.take} else `).join('')} ${GIVE_UP};
        }`;
    const each = (half: keyof Halves) =>
      terms.map((it) => `if (${isGiven(it.command)}) { ${it[half]} }`).join('\n');
    return { check: takes + each('check'), send: each('send') };
  }

  #variable(): string {
    const variable = this.#parts.script.variable();
    this.variables.push(variable);
    return variable;
  }

  /** A statement that calls the `FrameMatch`. */
  #call(method: string, ...given: (string | number)[]): string {
    const { match, terms } = this.#parts;
    return `{ ${match}.${method}(${given.join(', ')}); ${terms.refresh} }`;
  }

  #fields(data: DataPlan, fields: string, shape: ResultShape) {
    const update = updateOf(this.#parts.script, data, fields, FIELD_KINDS, GIVE_UP, shape);
    for (const variable of update.variables) this.variables.push(variable);
    return update;
  }

  #term(index: number, command: string, shape: ResultShape): Halves {
    const { plan, terms } = this.#parts;
    const term = termAt(plan, index);
    if (term.subject === 'each') return this.group(index, command, shape);
    if (term.subject === 'follow') {
      const { check, send } = this.group(index, command, shape);
      return { check, send: `if (${terms.presence(index)}) { ${send} }` };
    }
    if (term.subject === 'spawns') return this.#spawn(index, term.archetype, command, shape);
    if (term.subject === 'emits' && !isLong(term.data)) {
      const { check, over } = this.#fields(term.data, command, shape);
      return { check, send: this.#call('emit', index, 0, over(defaultsOf(term.data))) };
    }
    if (term.subject === 'entity' && term.access === 'write') {
      return { check: `if (${command} !== null) ${GIVE_UP};`, send: this.#call('destroy', index) };
    }
    if (term.subject !== 'data' || term.access !== 'write') return UNUSUAL;
    return this.#write(index, term, command, shape);
  }

  #write(
    index: number,
    { data, optional }: { data: DataPlan; optional: boolean },
    command: string,
    shape: ResultShape,
  ): Halves {
    const { terms } = this.#parts;
    const update = this.#fields(data, command, shape);
    const touch = terms.touch(index) ?? this.#call('touch', index);
    let { check } = update;
    let send = terms.at(index, data, (address) => {
      const noting = update.store(address, touch);
      return `if (${terms.isTracked(index)}) ${noting} else { ${update.store(address)} }`;
    });
    if (optional || data.kind === 'resource') {
      const isThere = terms.presence(index);
      if (isLong(data)) check = `${terms.refresh} if (!(${isThere})) ${GIVE_UP}; ${check}`;
      else send = `if (${isThere}) ${send} else ${this.#call('write', index, update.over())}`;
    }
    // Removing a buffer concerns the copies that the rule has been lent.
    if (isLocal(data) || data.fields.some(isBuffer)) return { check, send };
    return {
      check: `if (${command} !== null) { ${check} }`,
      send: `if (${command} === null) ${this.#call('remove', index)} else ${send}`,
    };
  }

  #spawn(index: number, { parts }: ArchetypePlan, command: string, shape: ResultShape): Halves {
    if (parts.some((part) => isLong(part.component) || part.initial.some(isFresh))) return UNUSUAL;
    const keys = parts.map((part) => part.key);
    const known = shapeWithin(shape, keys);
    const checks = [checkKeys(command, keys, known, GIVE_UP)];
    const values = parts.map(({ key, component, initial }) => {
      const template = this.#parts.script.constant(initial);
      if (known?.has(key) === false) return template;
      const part = this.#variable();
      const { check, over } = this.#fields(component, part, known?.get(key));
      checks.push(`${part} = ${command}[${quote(key)}];`);
      checks.push(`if (${part} !== null && ${isGiven(part)}) { ${check} }`);
      return `${part} === null ? null : ${over(initial)}`;
    });
    const send = this.#call('spawn', index, 0, `[${values.join(', ')}]`);
    return { check: checks.join('\n'), send };
  }
}

/** A statement that carries out `result` and runs `done`, or else does nothing. */
export function commandsOf(parts: LoopParts, done: string): string {
  const commands = new Commands(parts);
  const { check, send } = commands.group(undefined, 'result', parts.assumed.resultShape);
  return `commands: {
    ${declare(commands.variables)}
    ${check}
    ${parts.terms.refresh}
    try { ${send} } catch (error) { throw ${parts.script.constant(sendFailure)}(error); }
    ${done}
  }`;
}

/** Source that builds a function's input, calls the function, and finds out if it changed that. */

import { isBuffer, type DataPlan, type RuleFunction } from '../../../define/plan.ts';
import { checkStillThere } from '../../js-rule/buffer-check.ts';
import { changeOf } from '../../js-rule/input-log.ts';
import { childrenOf, isNarrowed, liesIn, pathOf, termAt } from '../../js-rule/term-tree.ts';
import type { LoopParts } from './loop.ts';
import { quote } from './script.ts';
import { declare, objectOf, readProperty } from './values.ts';

type Entries = readonly (readonly [key: string, variable: string])[];

/** `!Object.is`, with no call for the usual values. */
const isOther = (now: string, old: string) =>
  `((${now} !== ${old} || ${old} === 0) && !Object.is(${now}, ${old}))`;

class Call {
  readonly variables: string[] = [];
  /** The statements that follow the call. */
  readonly checks: string[] = [];
  /** Those that are needed only if the rule's helpers have changed. */
  readonly spareChecks: string[] = [];
  readonly #parts: LoopParts;
  readonly #fn: RuleFunction;
  readonly #showsChecks: boolean;
  #isLogged = false;

  constructor(parts: LoopParts, fn: RuleFunction, showsChecks: boolean) {
    this.#fn = fn;
    this.#parts = parts;
    this.#showsChecks = showsChecks;
  }

  /** Statements that give `target` the terms in `parent`. */
  group(parent: number | undefined, target: string): string {
    const { plan, rule, isRead } = this.#parts;
    const options = { checks: this.#showsChecks, log: rule.inputs.callLog };
    const terms = childrenOf(plan, parent).flatMap((term) => {
      const { key, subject } = termAt(plan, term);
      const isWanted = subject === 'event' || isRead(this.#fn, parent, key);
      const read = isWanted && rule.inputs.term(term, options);
      return read ? { term, read, key, subject } : [];
    });
    const [first] = terms;
    if (first?.subject === 'event') return this.#term(first.term, first.read, target);
    const entries = terms.map(({ key }) => [key, this.#variable()] as const);
    const reads = terms.map(({ term, read }, at) => this.#term(term, read, entries[at][1]));
    return reads.join('\n') + this.#object(parent, target, entries);
  }

  #variable(): string {
    const variable = this.#parts.script.variable();
    this.variables.push(variable);
    return variable;
  }

  #term(index: number, generic: unknown, target: string): string {
    const { plan, rule, script, terms, match } = this.#parts;
    const term = termAt(plan, index);
    if (term.subject === 'each') return this.group(index, target);
    if (term.subject === 'entity') return `${target} = ${terms.entity(index)};`;
    if (term.subject === 'follow') {
      return `if (${terms.presence(index)}) { ${this.group(index, target)} }`;
    }
    if (term.subject === 'data' || term.subject === 'event' || term.subject === 'removed') {
      const { fields, properties } = term.data;
      const isFlat = properties.every(({ first, length }) => !length && !fields[first].element);
      if (isFlat || !rule.inputs.isExposed(index)) {
        const read = this.#value(index, term.data, target);
        const isSure = term.subject === 'data' && !term.optional;
        return isSure ? read : `if (${terms.presence(index)}) ${read}`;
      }
    }
    const read = `${script.constant(generic)}(${match})`;
    if (term.subject === 'all' && !isNarrowed(plan, index)) {
      const list = script.variable();
      terms.declarations.add(`let ${list};`);
      return `if (${list} === undefined) { ${list} = ${read}; ${terms.refresh} } ${target} = ${list};`;
    }
    if (!this.#isLogged && rule.inputs.isExposed(index)) {
      this.checks.push(`${script.constant(rule.inputs.callLog)}.check();`);
      this.#isLogged = true;
    }
    return `${target} = ${read}; ${terms.refresh}`;
  }

  #value(term: number, data: DataPlan, target: string): string {
    const { plan, script, terms, handles, isRead } = this.#parts;
    const properties = data.properties.filter(({ name }) => isRead(this.#fn, term, name));
    const entries = properties.map(({ name }) => [name, this.#variable()] as const);
    for (const [at, { name, first }] of properties.entries()) {
      if (!isBuffer(data.fields[first])) continue;
      const given = `${entries[at][1]}, ${quote(`${pathOf(plan, term)}.${name}`)}`;
      this.checks.push(`if (${target}) ${script.constant(checkStillThere)}(${given});`);
    }
    return terms.at(term, data, (address) => {
      const reads = properties.map((property, at) =>
        readProperty(script, handles, data, property, address, entries[at][1]),
      );
      return reads.join('\n') + this.#object(term, target, entries);
    });
  }

  #object(term: number | undefined, target: string, entries: Entries): string {
    const { plan, rule, script, assumed } = this.#parts;
    if (rule.inputs.isExposed(term)) {
      const differs = entries.map(([key, old]) => isOther(`${target}[${quote(key)}]`, old));
      const path = quote(term === undefined ? '' : pathOf(plan, term));
      const values = entries.map(([, old]) => old).join(', ');
      const checks = liesIn(plan, assumed.exposed, term) ? this.checks : this.spareChecks;
      checks.unshift(`if (${target} !== undefined) {
        let count = 0;
        for (const key in ${target}) count++;
        if (${[`count !== ${entries.length}`, ...differs].join(' || ')}) {
          throw ${script.constant(changeOf)}({ noted: ${target}, path: ${path}, values: [${values}] });
        }
      }`);
    }
    return `${target} = ${objectOf(entries)};`;
  }
}

/**
 * Statements for before and after a call, which set `isAssumed`, and run the `spareChecks` if a helper
 * has changed. V8 makes no object for the sake of a branch that has never been taken.
 */
function assumptionTests(
  { script, assumed, distrust }: LoopParts,
  spareChecks: readonly string[],
): [before: string, after: string] {
  const tests = assumed.assumptions.map((it) => {
    const held =
      'get' in it
        ? `${script.constant(it.get)}()`
        : `${script.constant(it.uses)}[${quote(it.key)}]`;
    return `${held} === ${script.constant(it.helper)}`;
  });
  if (tests.length === 0) return ['', ''];
  const otherwise = `${script.constant(distrust)}(); ${spareChecks.join('\n')}`;
  const hold = tests.join(' && ');
  return [`isAssumed = ${hold};`, `if (!(isAssumed &&= ${hold})) { ${otherwise} }`];
}

/**
 * A block that leaves the function's result in `result`.
 * @param list whose terms are its input, if the whole query's are not.
 */
export function callOf(
  parts: LoopParts,
  { test, uses }: { test: RuleFunction; uses: unknown },
  showsChecks: boolean,
  list?: number,
): string {
  const { script, terms } = parts;
  const call = new Call(parts, test, showsChecks);
  const reads = call.group(list, 'input');
  const [before, after] = assumptionTests(parts, call.spareChecks);
  return `{
    ${before}
    ${declare(['input', ...call.variables])}
    ${terms.refresh}
    ${reads}
    result = ${script.constant(test)}(input, ${script.constant(uses)});
    ${after}
    ${call.checks.join('\n')}
  }`;
}

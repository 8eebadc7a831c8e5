/** A JS rule's function as a tree to search, and the helpers that its calls lead to. */
import type { CallExpression } from 'acorn';
import { LIMITS } from '../limits.ts';
import { descriptionOf, type Captures } from './description.ts';
import { textOf } from './functions.ts';
import { childrenOf, parseFunction, type FunctionSyntax, type Syntax } from './source.ts';

/** The most helpers that are read for one rule. */
const MOST_HELPERS = 64;

export const nameOf = (key: Syntax, computed: boolean) =>
  !computed && key.type === 'Identifier' ? key.name : undefined;

/** A property of `uses`, or a variable that the build plugin has captured. */
type Place = { readonly uses: object; readonly key: string } | { readonly get: () => unknown };

/** That a place, which may be changed at any time, still holds this helper. */
export type Assumption = Place & { readonly helper: unknown };

/** What a function can see around it. */
interface Surroundings {
  readonly helpers: Helpers;
  readonly captures: Captures | undefined;
  /** Its second argument, if it is one of the rule's own functions. */
  readonly uses: object | undefined;
}

export class Routine {
  readonly syntax: FunctionSyntax;
  readonly parents = new Map<Syntax, Syntax>();
  /** Every identifier but those that name properties. */
  readonly mentions = new Map<string, Syntax[]>();
  /** Whether it may use a variable without a mention. */
  readonly isOpaque: boolean;
  readonly #around: Surroundings | undefined;

  constructor(syntax: FunctionSyntax, around?: Surroundings) {
    const nodes: Syntax[] = [syntax];
    for (const node of nodes) {
      for (const child of childrenOf(node)) {
        this.parents.set(child, node);
        nodes.push(child);
      }
      if (node.type !== 'Identifier') continue;
      if (!this.mentions.get(node.name)?.push(node)) this.mentions.set(node.name, [node]);
    }
    this.syntax = syntax;
    this.isOpaque = this.mentions.has('arguments') || this.mentions.has('eval');
    const hidesNames = this.isOpaque || nodes.some(({ type }) => type === 'WithStatement');
    this.#around = hidesNames ? undefined : around;
  }

  /** The helper that one of its calls leads to, if that can be told. */
  helperOf({ callee }: CallExpression): Routine | undefined {
    if (!this.#around) return undefined;
    const { helpers, captures, uses } = this.#around;
    const isMember = callee.type === 'MemberExpression';
    const variable = isMember ? callee.object : callee;
    const member = isMember ? nameOf(callee.property, callee.computed) : '';
    if (variable.type !== 'Identifier' || member === undefined) return undefined;

    // Any other mention might declare the variable, or assign to it.
    const [other, ...more] = (this.mentions.get(variable.name) ?? []).filter((it) => {
      const parent = this.parents.get(it);
      if (parent?.type === 'MemberExpression') return parent.object !== it;
      return parent?.type !== 'CallExpression';
    });
    if (!other) {
      const capture = captures?.get(isMember ? `${variable.name}.${member}` : variable.name);
      return capture && helpers.at({ get: capture.get }, capture.isConstant);
    }
    if (!uses || more.length > 0) return undefined;
    const [, parameter] = this.syntax.params;
    if (isMember) return other === parameter ? helpers.at({ uses, key: member }) : undefined;
    const property = this.parents.get(other) as Syntax;
    if (property.type !== 'Property' || this.parents.get(property) !== parameter) return undefined;
    const key = property.value === other ? nameOf(property.key, property.computed) : undefined;
    return key === undefined ? undefined : helpers.at({ uses, key });
  }
}

function parse(code: string, around?: Surroundings): Routine | undefined {
  const syntax = code.length <= LIMITS.sourceLength ? parseFunction({ code }) : undefined;
  return syntax && new Routine(syntax, around);
}

/** A function alone: none of its calls leads anywhere. */
export const routineOf = (fn: object) => parse(Function.prototype.toString.call(fn));

/** What a place holds. No getter of the user's is run, and a variable may not be set yet. */
function valueAt(place: Place): unknown {
  try {
    if ('get' in place) return place.get();
    return Object.getOwnPropertyDescriptor(place.uses, place.key)?.value;
  } catch {
    return undefined;
  }
}

/** Reads the functions of one rule together with their helpers. */
export class Helpers {
  /** All that has been found holds only while these do. */
  readonly assumptions: Assumption[] = [];
  readonly #routines = new Map<object, Routine | undefined>();

  routineOf(fn: object, uses?: object): Routine | undefined {
    try {
      const description = descriptionOf(fn);
      const { code } = textOf(fn, description);
      // Without a text of its own, a description has no captures.
      return parse(code, { helpers: this, captures: description?.captures, uses });
    } catch {
      // A proxy may refuse to be looked at.
      return undefined;
    }
  }

  at(place: Place, isConstant = false): Routine | undefined {
    const helper = valueAt(place);
    if (typeof helper !== 'function') return undefined;
    if (!this.#routines.has(helper) && this.#routines.size < MOST_HELPERS) {
      this.#routines.set(helper, this.routineOf(helper));
    }
    const routine = this.#routines.get(helper);
    const isSame = (it: Assumption) =>
      Object.entries(place).every(([key, value]) => Reflect.get(it, key) === value);
    if (routine && !isConstant && !this.assumptions.some(isSame)) {
      this.assumptions.push({ ...place, helper });
    }
    return routine;
  }
}

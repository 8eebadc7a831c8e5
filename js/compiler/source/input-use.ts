/**
 * Finds from their source which parts of its input a JS rule's functions could change, so that only
 * those are checked after each call. It follows each object of the input to every use. One that is
 * assigned to, or that escapes, is exposed. Variables go by name alone, which only exposes more.
 * The same search tells which fields are never read.
 */
import type { MemberExpression, Pattern } from 'acorn';
import type { RuleFunction, RulePlan, TermPlan } from '../../define/plan.ts';
import { LIMITS } from '../limits.ts';
import { termsIn } from '../rule/inputs.ts';
import { childrenOf, parseFunction, type FunctionSyntax, type Syntax } from './source.ts';

/** A term's position, or `undefined` for the whole input. */
type TermOrTop = number | undefined;

/** An object or array of the input. Where there is no shape, a value needs no following. */
type InputShape = { readonly term: TermOrTop } & (
  | { readonly properties: ReadonlyMap<string, InputShape | undefined> }
  | { readonly element: InputShape | undefined }
);

const NO_PROPERTIES = new Map<string, undefined>();

/** The shape of a literal of the function's own that holds `shape`. Its one safe use is to be returned. */
const containerOf = (shape: InputShape): InputShape =>
  'properties' in shape && shape.properties === NO_PROPERTIES
    ? shape
    : { term: shape.term, properties: NO_PROPERTIES };

/** Array methods that pass each element to a callback, and give back no element. */
const ITERATORS = ['forEach', 'map', 'some', 'every', 'findIndex', 'reduce'];

function groupShape(terms: readonly TermPlan[], term: TermOrTop): InputShape | undefined {
  const properties = new Map<string, InputShape | undefined>();
  for (const [position, { subject, key }] of termsIn(terms, term)) {
    if (subject === 'event') return termShape(terms, position);
    properties.set(key, termShape(terms, position));
  }
  return { term, properties };
}

function termShape(terms: readonly TermPlan[], term: number): InputShape | undefined {
  const plan = terms[term];
  if ('data' in plan) {
    const array = { term, element: undefined };
    const fields = plan.data.properties.map(
      (it) =>
        [it.name, it.length || plan.data.fields[it.first].element ? array : undefined] as const,
    );
    return { term, properties: new Map(fields) };
  }
  switch (plan.subject) {
    case 'each':
    case 'follow':
      return groupShape(terms, term);
    case 'all':
      return { term, element: groupShape(terms, term) };
    case 'random':
    case 'spawns':
      return {
        term,
        properties: new Map([[plan.subject === 'random' ? 'next' : 'id', undefined]]),
      };
    default:
      return undefined;
  }
}

const nameOf = (key: Syntax, computed: boolean) =>
  !computed && key.type === 'Identifier' ? key.name : undefined;

const readOf = (term: TermOrTop, name: string) => `${String(term)}.${name}`;

interface Findings {
  readonly exposed: Set<TermOrTop>;
  /** Terms whose values are used other than field by field. */
  readonly usedWhole: Set<TermOrTop>;
  /** Each is a term and a name that is read of it, such as `2.x`. */
  readonly reads: Set<string>;
}

/** Follows the input through one function. */
class Search {
  readonly #exposed: Set<TermOrTop>;
  readonly #usedWhole: Set<TermOrTop>;
  readonly #reads: Set<string>;
  readonly #function: FunctionSyntax;
  readonly #parents = new Map<Syntax, Syntax>();
  readonly #mentions = new Map<string, Syntax[]>();
  /** What each variable may hold. */
  readonly #shapes = new Map<string, Set<InputShape>>();
  readonly #unchecked: [name: string, shape: InputShape][] = [];

  constructor(syntax: FunctionSyntax, { exposed, usedWhole, reads }: Findings) {
    this.#reads = reads;
    this.#exposed = exposed;
    this.#usedWhole = usedWhole;
    this.#function = syntax;
    const nodes: Syntax[] = [syntax];
    for (const node of nodes) {
      for (const child of childrenOf(node)) {
        this.#parents.set(child, node);
        nodes.push(child);
      }
      if (node.type !== 'Identifier') continue;
      if (!this.#mentions.get(node.name)?.push(node)) this.#mentions.set(node.name, [node]);
    }
  }

  start(input: InputShape): void {
    const isOpaque = this.#mentions.has('arguments') || this.#mentions.has('eval');
    if (isOpaque) this.#exposed.add(input.term);
    this.#bind(this.#function.params[0], input);
    for (const [name, shape] of this.#unchecked) {
      for (const node of this.#mentions.get(name) ?? []) {
        if (!this.#isTarget(node)) this.#follow(node, shape);
      }
    }
  }

  /** `#bind` and `#follow` deal with a value completely, so whatever it was taken from is safe. */
  #bind(pattern: Pattern | null | undefined, shape: InputShape | undefined): true {
    if (pattern && shape && !this.#canBind(pattern, shape)) this.#exposed.add(shape.term);
    return true;
  }

  #follow(node: Syntax, shape: InputShape | undefined): true {
    if (shape && 'properties' in shape && shape.properties === NO_PROPERTIES) {
      this.#usedWhole.add(shape.term);
    }
    if (shape && !this.#isSafe(node, shape)) this.#exposed.add(shape.term);
    return true;
  }

  #canBind(pattern: Pattern, shape: InputShape): boolean {
    switch (pattern.type) {
      case 'Identifier': {
        const shapes = this.#shapes.get(pattern.name) ?? new Set();
        if (!shapes.has(shape)) this.#unchecked.push([pattern.name, shape]);
        this.#shapes.set(pattern.name, shapes.add(shape));
        return true;
      }
      case 'AssignmentPattern':
        return this.#bind(pattern.left, shape);
      case 'ArrayPattern':
        return 'element' in shape && pattern.elements.every((it) => this.#bind(it, shape.element));
      case 'ObjectPattern':
        return pattern.properties.every((it) => {
          if (it.type !== 'Property' || !('properties' in shape)) return false;
          const key = nameOf(it.key, it.computed) ?? '';
          this.#reads.add(readOf(shape.term, key));
          return shape.properties.has(key) && this.#bind(it.value, shape.properties.get(key));
        });
      default:
        return false;
    }
  }

  #parent(node: Syntax): Syntax {
    return this.#parents.get(node) as Syntax;
  }

  /** Whether the variable or property is declared, assigned or deleted here. */
  #isTarget(node: Syntax): boolean {
    const parent = this.#parent(node);
    switch (parent.type) {
      case 'AssignmentExpression':
        // `a ||= b` gives `a` too.
        return parent.left === node && (node.type !== 'Identifier' || parent.operator === '=');
      case 'AssignmentPattern':
      case 'ForInStatement':
      case 'ForOfStatement':
        return parent.left === node;
      case 'VariableDeclarator':
        return parent.id === node;
      case 'Property':
        return this.#parent(parent).type === 'ObjectPattern';
      case 'UnaryExpression':
        return parent.operator === 'delete';
      case 'ChainExpression':
        return this.#isTarget(parent);
      default:
        if ('params' in parent) return parent.body !== node;
        return ['UpdateExpression', 'ArrayPattern', 'RestElement'].includes(parent.type);
    }
  }

  /** Whether what is done with the value of `node` leaves it as it is. */
  #isSafe(node: Syntax, shape: InputShape): boolean {
    const parent = this.#parent(node);
    switch (parent.type) {
      case 'MemberExpression':
        return parent.object !== node || this.#isSafeMember(parent, shape);
      case 'IfStatement':
      case 'UnaryExpression':
        return true;
      case 'BinaryExpression':
        if (parent.operator === 'in') this.#usedWhole.add(shape.term);
        return parent.operator !== 'instanceof';
      case 'ChainExpression':
        return this.#follow(parent, shape);
      case 'LogicalExpression':
        return (parent.operator === '&&' && parent.left === node) || this.#follow(parent, shape);
      case 'ConditionalExpression':
        return parent.test === node || this.#follow(parent, shape);
      case 'SequenceExpression':
        return parent.expressions.at(-1) !== node || this.#follow(parent, shape);
      case 'VariableDeclarator':
        return this.#bind(parent.id, shape);
      case 'ForOfStatement':
        if (parent.left.type !== 'VariableDeclaration' || !('element' in shape)) return false;
        return this.#bind(parent.left.declarations[0].id, shape.element);
      case 'Property':
        return parent.value !== node || this.#follow(this.#parent(parent), containerOf(shape));
      case 'ArrayExpression':
        return this.#follow(parent, containerOf(shape));
      case 'SpreadElement': {
        const outer = this.#parent(parent);
        const isLiteral = outer.type === 'ObjectExpression' || outer.type === 'ArrayExpression';
        return isLiteral && this.#follow(outer, containerOf(shape));
      }
      case 'ReturnStatement':
      case 'ArrowFunctionExpression': {
        let owner: Syntax = parent;
        while (!('params' in owner)) owner = this.#parent(owner);
        return owner === this.#function;
      }
      default:
        return false;
    }
  }

  #isSafeMember(member: MemberExpression, shape: InputShape): boolean {
    if (this.#isTarget(member)) return false;
    const key = nameOf(member.property, member.computed);
    const parent = this.#parent(member);
    const call = parent.type === 'CallExpression' && parent.callee === member ? parent : undefined;
    if ('properties' in shape) {
      // A function in an `object` field would get the component as `this`.
      if (key === undefined || (call && key !== 'next' && key !== 'id')) return false;
      this.#reads.add(readOf(shape.term, key));
      return shape.properties.has(key) && this.#follow(member, shape.properties.get(key));
    }
    if (!call) return key === 'length' || (member.computed && this.#follow(member, shape.element));
    const [callback, initial] = call.arguments as (Syntax | undefined)[];
    if (!ITERATORS.includes(key ?? '') || callback?.type !== 'ArrowFunctionExpression')
      return false;
    if (key === 'reduce' && (!initial || initial.type === 'SpreadElement')) return false;
    const given = [...(key === 'reduce' ? [undefined] : []), shape.element, undefined, shape];
    return callback.params.every(
      (it, at) => it.type !== 'RestElement' && this.#bind(it, given[at]),
    );
  }
}

/** Whether one of a rule's functions may read the key or field `name` of a term, or of its input. */
export type ReadTest = (fn: RuleFunction, term: TermOrTop, name: string) => boolean;

interface InputUse {
  /** The terms whose values the rule's functions may change, each with all that is within it. */
  readonly exposed: ReadonlySet<TermOrTop>;
  readonly isRead: ReadTest;
}

export function inputUse({ terms, when, body, combine }: RulePlan): InputUse {
  const exposed = new Set<TermOrTop>();
  const usedWhole = new Set<TermOrTop>();
  const readsOf = new Map<RuleFunction, Set<string>>();
  const escapes = (term: TermOrTop): boolean =>
    exposed.has(term) || usedWhole.has(term) || (term !== undefined && escapes(terms[term].parent));
  const isRead: ReadTest = (fn, term, name) =>
    escapes(term) || readsOf.get(fn)?.has(readOf(term, name)) !== false;
  const use = { exposed, isRead };
  if (combine || terms.some((term) => term.subject === 'view')) {
    exposed.add(undefined);
    return use;
  }

  const search = (fn: RuleFunction, list: TermOrTop) => {
    const text = Function.prototype.toString.call(fn);
    const syntax = text.length <= LIMITS.sourceLength ? parseFunction({ code: text }) : undefined;
    const reads = readsOf.get(fn) ?? new Set();
    readsOf.set(fn, reads);
    if (syntax)
      new Search(syntax, { exposed, usedWhole, reads }).start(
        groupShape(terms, list) as InputShape,
      );
    else exposed.add(list);
  };
  // What a lookup returns is not followed.
  for (const [at, { subject }] of terms.entries()) if (subject === 'lookup') exposed.add(at);
  search(body, undefined);
  if (when) search(when, undefined);
  for (const [list, term] of terms.entries()) {
    if ('when' in term && term.when) search(term.when.test, list);
  }
  return use;
}

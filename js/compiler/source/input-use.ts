/**
 * Finds from their source which parts of its input a JS rule's functions could change, so that only
 * those are checked after each call. It follows each object of the input to every use. One that is
 * assigned to, or that escapes, is exposed. Variables go by name alone, which only exposes more.
 * The same search tells which fields are never read.
 */
import type { CallExpression, MemberExpression, Pattern } from 'acorn';
import type { RuleFunction, RulePlan, TermPlan } from '../../define/plan.ts';
import { termsIn } from '../rule/inputs.ts';
import { resultShape, type ResultShape } from './result-shape.ts';
import { Helpers, nameOf, routineOf, type Assumption, type Routine } from './routine.ts';
import type { Syntax } from './source.ts';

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

const readOf = (term: TermOrTop, name: string) => `${String(term)}.${name}`;

interface Findings {
  readonly exposed: Set<TermOrTop>;
  /** Terms whose values are used other than field by field. */
  readonly usedWhole: Set<TermOrTop>;
  /** Each is a term and a name that is read of it, such as `2.x`. */
  readonly reads: Set<string>;
  /** The searches of helpers. */
  readonly searches: Map<Routine, Search>;
}

/** Follows the input through one function. */
class Search {
  readonly #findings: Findings;
  readonly #routine: Routine;
  /** What a helper returns is not followed, so only the rule's own function may return its input. */
  readonly #isHelper: boolean;
  /** What each variable may hold. */
  readonly #shapes = new Map<string, Set<InputShape>>();
  readonly #unchecked: [name: string, shape: InputShape][] = [];

  constructor(routine: Routine, findings: Findings, isHelper: boolean) {
    this.#findings = findings;
    this.#routine = routine;
    this.#isHelper = isHelper;
  }

  /** Follows one argument. */
  start(position: number, shape: InputShape): true {
    const { syntax, mentions, isOpaque } = this.#routine;
    const hasRest = syntax.params.slice(0, position).some(({ type }) => type === 'RestElement');
    if (isOpaque || hasRest) this.#findings.exposed.add(shape.term);
    this.#bind(syntax.params[position], shape);
    for (let next; (next = this.#unchecked.pop());) {
      for (const node of mentions.get(next[0]) ?? []) {
        if (!this.#isTarget(node)) this.#follow(node, next[1]);
      }
    }
    return true;
  }

  /** `#bind` and `#follow` deal with a value completely, so whatever it was taken from is safe. */
  #bind(pattern: Pattern | null | undefined, shape: InputShape | undefined): true {
    if (pattern && shape && !this.#canBind(pattern, shape)) this.#findings.exposed.add(shape.term);
    return true;
  }

  #follow(node: Syntax, shape: InputShape | undefined): true {
    if (shape && 'properties' in shape && shape.properties === NO_PROPERTIES) {
      this.#findings.usedWhole.add(shape.term);
    }
    if (shape && !this.#isSafe(node, shape)) this.#findings.exposed.add(shape.term);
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
          this.#findings.reads.add(readOf(shape.term, key));
          return shape.properties.has(key) && this.#bind(it.value, shape.properties.get(key));
        });
      default:
        return false;
    }
  }

  #parent(node: Syntax): Syntax {
    return this.#routine.parents.get(node) as Syntax;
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
        if (parent.operator === 'in') this.#findings.usedWhole.add(shape.term);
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
        this.#findings.usedWhole.add(shape.term);
        let owner: Syntax = parent;
        while (!('params' in owner)) owner = this.#parent(owner);
        return owner === this.#routine.syntax && !this.#isHelper;
      }
      case 'CallExpression':
        return this.#isSafeArgument(parent, node, shape);
      default:
        return false;
    }
  }

  #isSafeArgument(call: CallExpression, node: Syntax, shape: InputShape): boolean {
    const position = (call.arguments as Syntax[]).indexOf(node);
    const isSpread = call.arguments.some(({ type }) => type === 'SpreadElement');
    const helper = position < 0 || isSpread ? undefined : this.#routine.helperOf(call);
    if (!helper) return false;
    const { searches } = this.#findings;
    const search = searches.get(helper) ?? new Search(helper, this.#findings, true);
    searches.set(helper, search);
    return search.start(position, shape);
  }

  #isSafeMember(member: MemberExpression, shape: InputShape): boolean {
    if (this.#isTarget(member)) return false;
    const key = nameOf(member.property, member.computed);
    const parent = this.#parent(member);
    const call = parent.type === 'CallExpression' && parent.callee === member ? parent : undefined;
    if ('properties' in shape) {
      // A function in an `object` field would get the component as `this`.
      if (key === undefined || (call && key !== 'next' && key !== 'id')) return false;
      this.#findings.reads.add(readOf(shape.term, key));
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

export interface InputUse {
  /** The terms whose values the rule's functions may change, each with all that is within it. */
  readonly exposed: ReadonlySet<TermOrTop>;
  readonly isRead: ReadTest;
  /** That of the body. */
  readonly resultShape: ResultShape;
}

function search(
  { terms, when, body, combine, uses }: RulePlan,
  read: (fn: RuleFunction, uses: object) => Routine | undefined,
): InputUse {
  const exposed = new Set<TermOrTop>();
  const usedWhole = new Set<TermOrTop>();
  const readsOf = new Map<RuleFunction, Set<string>>();
  const escapes = (term: TermOrTop): boolean =>
    exposed.has(term) || usedWhole.has(term) || (term !== undefined && escapes(terms[term].parent));
  const isRead: ReadTest = (fn, term, name) =>
    escapes(term) || readsOf.get(fn)?.has(readOf(term, name)) !== false;
  const bodyRoutine = read(body, uses);
  const use = { exposed, isRead, resultShape: bodyRoutine && resultShape(bodyRoutine) };
  if (combine || terms.some((term) => term.subject === 'view')) {
    exposed.add(undefined);
    return use;
  }

  const follow = (fn: RuleFunction, routine: Routine | undefined, list: TermOrTop) => {
    const reads = readsOf.get(fn) ?? new Set();
    readsOf.set(fn, reads);
    const findings = { exposed, usedWhole, reads, searches: new Map() };
    if (routine)
      new Search(routine, findings, false).start(0, groupShape(terms, list) as InputShape);
    else exposed.add(list);
  };
  // What a lookup returns is not followed.
  for (const [at, { subject }] of terms.entries()) if (subject === 'lookup') exposed.add(at);
  follow(body, bodyRoutine, undefined);
  if (when) follow(when, read(when, uses), undefined);
  for (const [list, term] of terms.entries()) {
    if (!('when' in term) || !term.when) continue;
    follow(term.when.test, read(term.when.test, term.when.uses), list);
  }
  return use;
}

/** What holds whatever the rule's functions call. */
export const inputUse = (plan: RulePlan): InputUse => search(plan, routineOf);

/** What holds as long as its helpers stay the same. */
export type AssumedUse = Omit<InputUse, 'isRead'> & { readonly assumptions: readonly Assumption[] };

export function assumedUse(plan: RulePlan): AssumedUse {
  const helpers = new Helpers();
  const use = search(plan, (fn, uses) => helpers.routineOf(fn, uses));
  return { ...use, assumptions: helpers.assumptions };
}

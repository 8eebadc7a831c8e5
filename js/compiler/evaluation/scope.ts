import type { Pattern, VariableDeclaration } from 'acorn';
import type { Captures } from '../source/description.ts';
import type { Syntax } from '../source/source.ts';
import type { Machine, Target } from './machine.ts';
import { presenceOf, wherePresent, type Value } from './value.ts';

/** Which variables exist. Their values are in the cell, where they are absent until declared. */
export interface Scope {
  readonly parent: Scope | undefined;
  readonly cell: number;
  readonly names: ReadonlyMap<string, 'constant' | 'variable'>;
  /** Only the scope around a described function has these. */
  readonly captures?: Captures;
  /** Set once closures may no longer use these variables. */
  expired?: boolean;
}

/** All that a statement can refer to. */
export interface Context {
  readonly scope: Scope;
  readonly leave: (result: Value) => void;
  /** By label, where '' is the innermost loop or switch. */
  readonly breaks: ReadonlyMap<string, Target>;
  readonly continues: ReadonlyMap<string, Target>;
}

export function newScope(m: Machine, parent: Scope | undefined, names: Scope['names']): Scope {
  return { parent, cell: m.newCell(), names };
}

export function scopeOf(scope: Scope | undefined, name: string): Scope | undefined {
  let owner = scope;
  while (owner && !owner.names.has(name)) owner = owner.parent;
  return owner;
}

export function capturesOf(scope: Scope): Captures | undefined {
  let outermost = scope;
  while (outermost.parent) outermost = outermost.parent;
  return outermost.captures;
}

export function readVariable(m: Machine, owner: Scope, name: string): Value {
  if (owner.expired) {
    m.refuse(
      `uses \`${name}\` in a function that outlives the loop header that made it`,
      'Make the function in the body of the loop.',
    );
  }
  const value = m.read(owner.cell, name);
  if (!value.some((it) => it.kind === 'absent')) return value;
  const undeclared = m.graph.not(presenceOf(m.graph, value));
  m.throws(`uses \`${name}\` before its declaration`, 'Declare it earlier.', undeclared);
  return wherePresent(value);
}

export function assignVariable(m: Machine, owner: Scope, name: string, value: Value): void {
  readVariable(m, owner, name);
  if (owner.names.get(name) === 'constant') {
    m.refuse(`assigns to the constant \`${name}\``, 'Declare it with `let`.');
  }
  m.write(owner.cell, name, value);
}

export function boundNames(pattern: Pattern | null): string[] {
  switch (pattern?.type) {
    case 'Identifier':
      return [pattern.name];
    case 'AssignmentPattern':
      return boundNames(pattern.left);
    case 'RestElement':
      return boundNames(pattern.argument);
    case 'ArrayPattern':
      return pattern.elements.flatMap(boundNames);
    case 'ObjectPattern':
      return pattern.properties.flatMap((it) => boundNames(it.type === 'Property' ? it.value : it));
    default:
      return [];
  }
}

const declaredNames = ({ declarations }: VariableDeclaration) =>
  declarations.flatMap((it) => boundNames(it.id));

/** What these statements declare for their own block. */
export function lexicalNames(statements: readonly Syntax[]): Map<string, 'constant' | 'variable'> {
  const names = new Map<string, 'constant' | 'variable'>();
  for (const statement of statements) {
    if (statement.type === 'VariableDeclaration' && statement.kind !== 'var') {
      const kind = statement.kind === 'let' ? 'variable' : 'constant';
      for (const name of declaredNames(statement)) names.set(name, kind);
    } else if (statement.type === 'FunctionDeclaration' || statement.type === 'ClassDeclaration') {
      if (statement.id) names.set(statement.id.name, 'variable');
    }
  }
  return names;
}

function innerStatements(statement: Syntax): readonly (Syntax | null | undefined)[] {
  switch (statement.type) {
    case 'BlockStatement':
      return statement.body;
    case 'IfStatement':
      return [statement.consequent, statement.alternate];
    case 'ForStatement':
      return [statement.init, statement.body];
    case 'ForInStatement':
    case 'ForOfStatement':
      return [statement.left, statement.body];
    case 'WhileStatement':
    case 'DoWhileStatement':
    case 'LabeledStatement':
    case 'WithStatement':
    case 'CatchClause':
      return [statement.body];
    case 'SwitchStatement':
      return statement.cases.flatMap((it) => it.consequent);
    case 'TryStatement':
      return [statement.block, statement.handler, statement.finalizer];
    default:
      return [];
  }
}

/** What a function's body declares with `var`, at any depth. */
export function hoistedNames(m: Machine, body: Syntax): string[] {
  const statements = new Set([body]);
  const names: string[] = [];
  for (const statement of statements) {
    for (const inner of innerStatements(statement)) if (inner) statements.add(inner);
    if (statement.type === 'VariableDeclaration' && statement.kind === 'var') {
      for (const name of declaredNames(statement)) names.push(name);
    }
  }
  m.graph.spend((statements.size + names.length) / 4);
  return names;
}

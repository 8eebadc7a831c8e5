import type {
  DoWhileStatement,
  ForOfStatement,
  ForStatement,
  SwitchStatement,
  VariableDeclaration,
  WhileStatement,
} from 'acorn';
import { runLoop } from '../evaluation/loops.ts';
import type { Machine, Target } from '../evaluation/machine.ts';
import { lexicalNames, newScope, type Context, type Scope } from '../evaluation/scope.ts';
import { UNDEFINED } from '../evaluation/value.ts';
import { TRUE } from '../ir/node.ts';
import type { Syntax } from '../source/source.ts';
import { newClosure } from './calls.ts';
import { equals } from './equality.ts';
import { evaluate, evaluateForEffect, evaluateTest, refuseConstruct } from './expressions.ts';
import { iterate } from './iteration.ts';
import { bind } from './patterns.ts';

type LoopSyntax = WhileStatement | DoWhileStatement | ForStatement | ForOfStatement;
type Body = (scope: Scope) => void;

const withTarget = (targets: Context['breaks'], labels: readonly string[], target: Target) =>
  new Map([...targets, ...labels.map((label) => [label, target] as const)]);

/** The scope for a block of statements, with its functions already declared. */
function enterBlock(m: Machine, statements: readonly Syntax[], parent: Scope): Scope {
  m.graph.spend(statements.length / 4);
  const names = lexicalNames(statements);
  if (names.size === 0) return parent;
  const scope = newScope(m, parent, names);
  declareFunctions(m, statements, scope);
  return scope;
}

export function declareFunctions(m: Machine, statements: readonly Syntax[], scope: Scope): void {
  for (const statement of statements) {
    if (statement.type === 'FunctionDeclaration' && statement.id) {
      m.write(scope.cell, statement.id.name, newClosure(m, statement, scope));
    }
  }
}

const bindingOf = ({ kind }: VariableDeclaration) => (kind === 'var' ? 'assign' : 'declare');

function declare(m: Machine, syntax: VariableDeclaration, scope: Scope): void {
  if (syntax.kind.endsWith('using')) refuseConstruct(m, syntax);
  for (const { id, init } of syntax.declarations) {
    if (!init && syntax.kind === 'var') continue;
    bind(m, id, () => (init ? evaluate(m, init, scope) : UNDEFINED), scope, bindingOf(syntax));
  }
}

function executeSwitch(m: Machine, syntax: SwitchStatement, outer: Context): void {
  const value = evaluate(m, syntax.discriminant, outer.scope);
  const statements = syntax.cases.flatMap((it) => it.consequent);
  const scope = enterBlock(m, statements, outer.scope);
  const matches = syntax.cases.map(
    ({ test }) => test && m.split(equals(m, value, evaluate(m, test, scope))),
  );
  const unmatched = m.split(TRUE);
  m.block((end) => {
    const context = { ...outer, scope, breaks: withTarget(outer.breaks, [''], end) };
    for (const [position, { consequent }] of syntax.cases.entries()) {
      m.join([matches[position] ?? unmatched]);
      for (const statement of consequent) execute(m, statement, context);
    }
    if (syntax.cases.every((it) => it.test)) {
      m.jump(end);
      m.join([unmatched]);
    }
  });
}

/**
 * Each pass of `for (let ...)` has variables of its own, which closures keep. Here the body works
 * on a copy of the loop's variables, and the header on the originals.
 */
function executeFor(m: Machine, syntax: ForStatement, outer: Scope, body: Body): void {
  const { init, test, update } = syntax;
  const names = lexicalNames(init ? [init] : []);
  const copyScope = ({ cell }: Scope): Scope => ({
    parent: outer,
    names,
    cell: m.newCell(m.cell(cell)),
  });
  const first = newScope(m, outer, names);
  if (init?.type === 'VariableDeclaration') declare(m, init, first);
  else if (init) evaluateForEffect(m, init, first);

  const perPass = [...names.values()].includes('variable');
  const variables = perPass ? copyScope(first) : first;
  const inHeader = <T>(run: (scope: Scope) => T): T => {
    const scope = { ...variables };
    const result = run(scope);
    scope.expired = perPass;
    return result;
  };
  m.site = syntax;
  runLoop(m, {
    testsFirst: true,
    test: () => (test ? inHeader((scope) => evaluateTest(m, test, scope)) : TRUE),
    pass() {
      const own = perPass ? copyScope(variables) : variables;
      body(own);
      if (!m.isLive()) return;
      m.setCell(variables.cell, m.cell(own.cell));
      if (update) inHeader((scope) => evaluate(m, update, scope));
    },
  });
}

function executeForOf(m: Machine, syntax: ForOfStatement, outer: Scope, body: Body): void {
  const { left, right } = syntax;
  if (left.type === 'VariableDeclaration' && left.kind.endsWith('using')) refuseConstruct(m, left);
  const names = lexicalNames([left]);
  const source = evaluate(m, right, newScope(m, outer, names));
  m.site = right;
  iterate(m, source, 'iterator', (element) => {
    const scope = newScope(m, outer, names);
    if (left.type === 'VariableDeclaration') {
      for (const { id } of left.declarations) bind(m, id, () => element, scope, bindingOf(left));
    } else {
      bind(m, left, () => element, scope, 'assign');
    }
    body(scope);
  });
}

function executeLoop(m: Machine, syntax: LoopSyntax, outer: Context, labels: readonly string[]) {
  m.block((end) => {
    const breaks = withTarget(outer.breaks, [''], end);
    const body: Body = (scope) => {
      m.block((next) => {
        const continues = withTarget(outer.continues, ['', ...labels], next);
        execute(m, syntax.body, { ...outer, scope, breaks, continues });
      });
    };
    if (syntax.type === 'ForStatement') {
      executeFor(m, syntax, outer.scope, body);
    } else if (syntax.type === 'ForOfStatement') {
      executeForOf(m, syntax, outer.scope, body);
    } else {
      runLoop(m, {
        testsFirst: syntax.type === 'WhileStatement',
        test: () => evaluateTest(m, syntax.test, outer.scope),
        pass: () => {
          body(outer.scope);
        },
      });
    }
  });
}

/** A function declared as the whole of a branch or label has no block to belong to. */
function checkSubstatement(m: Machine, syntax: Syntax | null | undefined): void {
  if (syntax?.type === 'FunctionDeclaration') refuseConstruct(m, syntax);
}

function dispatch(m: Machine, syntax: Syntax, context: Context, labels: readonly string[]): void {
  const { scope } = context;
  switch (syntax.type) {
    case 'EmptyStatement':
    case 'DebuggerStatement':
    case 'FunctionDeclaration':
      break;
    case 'ExpressionStatement':
      evaluateForEffect(m, syntax.expression, scope);
      break;
    case 'VariableDeclaration':
      declare(m, syntax, scope);
      break;
    case 'BlockStatement': {
      const inner = { ...context, scope: enterBlock(m, syntax.body, scope) };
      for (const statement of syntax.body) execute(m, statement, inner);
      break;
    }
    case 'IfStatement': {
      const arm = (statement: Syntax | null | undefined) => () => {
        checkSubstatement(m, statement);
        if (statement) execute(m, statement, context);
      };
      m.when(evaluateTest(m, syntax.test, scope), arm(syntax.consequent), arm(syntax.alternate));
      break;
    }
    case 'SwitchStatement':
      executeSwitch(m, syntax, context);
      break;
    case 'WhileStatement':
    case 'DoWhileStatement':
    case 'ForStatement':
    case 'ForOfStatement':
      executeLoop(m, syntax, context, labels);
      break;
    case 'LabeledStatement':
      checkSubstatement(m, syntax.body);
      m.block((end) => {
        const breaks = withTarget(context.breaks, [syntax.label.name], end);
        execute(m, syntax.body, { ...context, breaks }, [...labels, syntax.label.name]);
      });
      break;
    case 'BreakStatement':
    case 'ContinueStatement': {
      const targets = syntax.type === 'BreakStatement' ? context.breaks : context.continues;
      m.jump(targets.get(syntax.label?.name ?? '') ?? refuseConstruct(m, syntax));
      break;
    }
    case 'ReturnStatement':
      context.leave(syntax.argument ? evaluate(m, syntax.argument, scope) : UNDEFINED);
      break;
    default:
      refuseConstruct(m, syntax);
  }
}

/** Executes a statement, which bears `labels`, on the current paths. */
export function execute(
  m: Machine,
  syntax: Syntax,
  context: Context,
  labels: readonly string[] = [],
): void {
  if (!m.isLive()) return;
  m.descend(syntax);
  dispatch(m, syntax, context, labels);
  m.nesting--;
}

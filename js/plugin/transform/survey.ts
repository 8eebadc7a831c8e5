/** Lists a module's functions, each with the variables that it takes from around it. */
import type { File, Function as FunctionNode, Identifier, Node, Program } from '@babel/types';
import { isType, resistsBlanking, typeTextOf, type Gap } from './erasure.ts';
import { calleeName, forEachChild, type Path } from './syntax.ts';

export interface Binding {
  /** `engine` is an import from Precept. */
  readonly kind: 'constant' | 'variable' | 'import' | 'engine' | 'enum';
  /** The function that declares it. */
  readonly owner: SurveyedFunction | undefined;
  /** Overloads and namespaces declare a name again. */
  declarations: number;
  readonly mentions: Path[];
}

export interface Scope {
  readonly parent: Scope | undefined;
  readonly owner: SurveyedFunction | undefined;
  readonly bindings: Map<string, Binding>;
  /** Whether a `var` within it belongs to it. */
  readonly holdsVars: boolean;
}

/** A name where it is used. A global has no binding. */
export interface Mention {
  readonly path: Path<Identifier>;
  readonly binding: Binding | undefined;
}

/** A function of the module. Each list and flag counts the functions within it too. */
export interface SurveyedFunction {
  readonly path: Path<FunctionNode>;
  /** The scope that it stands in. */
  readonly scope: Scope;
  /** Its mentions of what it does not declare. */
  readonly captures: Mention[];
  /** Each `import.meta` and `import()`. */
  readonly moduleFeatures: Path[];
  /** Whether it has `this`, a class or other syntax that the compiler refuses. */
  hasRefusedSyntax: boolean;
  /** Whether it calls something that is named as React's hooks are. */
  callsHook: boolean;
  /** Whether it must stay as it is: another tool may rewrite it, or no rule could ever use it. */
  isOffLimits: boolean;
}

export interface Survey {
  /** Each comes before those within it. */
  readonly functions: readonly SurveyedFunction[];
  readonly types: readonly Gap[];
  readonly importsEngine: boolean;
  /** Whether it imports a framework that has hooks. */
  readonly mayHaveHooks: boolean;
  /** Whether it is a page of a framework that cuts some of its exports out, for the server. */
  readonly isRoute: boolean;
}

const FUNCTION =
  /^(Function(Declaration|Expression)|ArrowFunctionExpression|(Object|Class|ClassPrivate)Method)$/;
const BLOCK =
  /^(BlockStatement|For(In|Of)?Statement|SwitchStatement|CatchClause|ClassExpression|TSEnumDeclaration)$/;
const REFUSED =
  /^(ThisExpression|TryStatement|RegExpLiteral|ForInStatement|Class(Declaration|Expression))$/;
const SERVER_EXPORT = /^(loader|action|headers|middleware|get(ServerSide|Static)(Props|Paths))$/;

export const isHookCall = (node: Node): boolean => /^use($|[A-Z])/.test(calleeName(node));

export function lookUp(scope: Scope | undefined, name: string): Binding | undefined {
  return scope && (scope.bindings.get(name) ?? lookUp(scope.parent, name));
}

function boundNames(pattern: Node | null | undefined): string[] {
  switch (pattern?.type) {
    case 'Identifier':
      return [pattern.name];
    case 'AssignmentPattern':
      return boundNames(pattern.left);
    case 'RestElement':
      return boundNames(pattern.argument);
    case 'TSParameterProperty':
      return boundNames(pattern.parameter);
    case 'ObjectProperty':
      return boundNames(pattern.value);
    case 'ArrayPattern':
      return pattern.elements.flatMap(boundNames);
    case 'ObjectPattern':
      return pattern.properties.flatMap(boundNames);
    default:
      return [];
  }
}

/** Whether the identifier stands for a variable, and is not a key, a label or a declared name. */
function isMention({ key, parent: { node } }: Path): boolean {
  if (key === 'key' || key === 'property') return 'computed' in node && node.computed === true;
  return !/^(id|label|meta|exported)$/.test(key);
}

function belongsToOtherTools(node: Node): boolean {
  if (node.type === 'Directive') return node.value.value !== 'use strict';
  return /^(JSX|Super$)/.test(node.type);
}

function isRoute({ body }: Program): boolean {
  const exported = body.flatMap((it) => {
    if (it.type !== 'ExportNamedDeclaration') return [];
    const { declaration, specifiers } = it;
    if (declaration?.type === 'FunctionDeclaration') return boundNames(declaration.id);
    return declaration?.type === 'VariableDeclaration'
      ? declaration.declarations.flatMap(({ id }) => boundNames(id))
      : specifiers.flatMap((specifier) => boundNames(specifier.exported));
  });
  return (
    body.some(({ type }) => type === 'ExportDefaultDeclaration') &&
    exported.some((it) => SERVER_EXPORT.test(it))
  );
}

class Surveyor {
  readonly functions: SurveyedFunction[] = [];
  readonly types: Gap[] = [];
  readonly mentions: { path: Path<Identifier>; scope: Scope }[] = [];
  importsEngine = false;
  mayHaveHooks = false;
  readonly #code: string;

  constructor(code: string) {
    this.#code = code;
  }

  visit(path: Path, outer: Scope): void {
    const { node } = path;
    const type = typeTextOf(path, this.#code);
    if (type) this.types.push(type);
    this.#flag(path, outer);
    this.#declareAround(node, outer);
    if (isType(node) || /^(Import|TSImportEquals)Declaration$/.test(node.type)) return;
    if (node.type === 'Identifier' && isMention(path)) {
      this.mentions.push({ path: path as Path<Identifier>, scope: outer });
    }
    const scope = this.#scopeWithin(path, outer);
    // A computed key is evaluated outside its method, and the subject outside its `switch`.
    forEachChild(path, (it) => this.visit(it, /^(key|discriminant)$/.test(it.key) ? outer : scope));
  }

  #flag(path: Path, { owner }: Scope): void {
    if (!owner) return;
    const { node } = path;
    const isRefused = REFUSED.test(node.type);
    const isOffLimits = belongsToOtherTools(node) || resistsBlanking(path, this.#code);
    const isModuleFeature = node.type === 'MetaProperty' || node.type === 'Import';
    const isHook = isHookCall(node);
    if (!isRefused && !isOffLimits && !isModuleFeature && !isHook) return;
    for (let it: SurveyedFunction | undefined = owner; it; it = it.scope.owner) {
      it.hasRefusedSyntax ||= isRefused;
      it.callsHook ||= isHook;
      it.isOffLimits ||= isOffLimits;
      if (isModuleFeature) it.moduleFeatures.push(path);
    }
  }

  #declare(scope: Scope, pattern: Node | null | undefined, kind: Binding['kind']): void {
    for (const name of boundNames(pattern)) {
      const former = scope.bindings.get(name);
      if (former) former.declarations++;
      else scope.bindings.set(name, { kind, owner: scope.owner, declarations: 1, mentions: [] });
    }
  }

  #declareAround(node: Node, scope: Scope): void {
    switch (node.type) {
      case 'VariableDeclaration': {
        // What is only declared is a global, or a name that the bundler replaces.
        if (node.declare) return;
        let holder = scope;
        while (node.kind === 'var' && !holder.holdsVars) holder = holder.parent as Scope;
        const kind = node.kind === 'const' ? 'constant' : 'variable';
        for (const { id } of node.declarations) this.#declare(holder, id, kind);
        return;
      }
      case 'ImportDeclaration': {
        const isEngine = /^precept-ecr($|\/)/.test(node.source.value);
        this.importsEngine ||= isEngine;
        this.mayHaveHooks ||= /\b(p?react|vue|solid|qwik)\b/.test(node.source.value);
        for (const it of node.specifiers)
          this.#declare(scope, it.local, isEngine ? 'engine' : 'import');
        return;
      }
      case 'TSEnumDeclaration':
        return this.#declare(scope, node.id, 'enum');
      case 'FunctionDeclaration':
      case 'ClassDeclaration':
      case 'TSDeclareFunction':
      case 'TSModuleDeclaration':
      case 'TSImportEqualsDeclaration':
        return this.#declare(scope, node.id, 'variable');
      default:
    }
  }

  #scopeWithin(path: Path, parent: Scope): Scope {
    const { node } = path;
    const isFunction = FUNCTION.test(node.type);
    const holdsVars =
      /^(StaticBlock|TSModuleBlock)$/.test(node.type) ||
      (node.type === 'BlockStatement' && FUNCTION.test(path.parent.node.type));
    if (!isFunction && !holdsVars && !BLOCK.test(node.type)) return parent;

    const owner = isFunction ? this.#addFunction(path as Path<FunctionNode>, parent) : parent.owner;
    const scope: Scope = { parent, owner, bindings: new Map(), holdsVars };
    if (isFunction)
      for (const it of (node as FunctionNode).params) this.#declare(scope, it, 'variable');
    if (node.type === 'CatchClause') this.#declare(scope, node.param, 'variable');
    if (node.type === 'FunctionExpression' || node.type === 'ClassExpression') {
      this.#declare(scope, node.id, 'constant');
    }
    return scope;
  }

  #addFunction(path: Path<FunctionNode>, scope: Scope): SurveyedFunction {
    const surveyed = {
      path,
      scope,
      captures: [],
      moduleFeatures: [],
      hasRefusedSyntax: false,
      callsHook: false,
      isOffLimits: Boolean(path.node.async || path.node.generator),
    };
    this.functions.push(surveyed);
    return surveyed;
  }
}

export function survey(file: File, code: string): Survey {
  const surveyor = new Surveyor(code);
  const top = { node: file, key: '' } as Path;
  surveyor.visit(
    { node: file.program, key: 'program', parent: top },
    { parent: undefined, owner: undefined, bindings: new Map(), holdsVars: true },
  );
  for (const { path, scope } of surveyor.mentions) {
    const binding = lookUp(scope, path.node.name);
    binding?.mentions.push(path);
    for (let it = scope.owner; it && it !== binding?.owner; it = it.scope.owner) {
      it.captures.push({ path, binding });
    }
  }
  const { functions, types, importsEngine, mayHaveHooks } = surveyor;
  return { functions, types, importsEngine, mayHaveHooks, isRoute: isRoute(file.program) };
}

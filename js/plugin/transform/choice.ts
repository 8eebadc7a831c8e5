/**
 * Chooses the functions to describe. A module is seen alone, so these are the functions of its
 * rules, and those that a rule in any module could be given.
 */
import type { Node } from '@babel/types';
import { hostFeatureOf, isBuiltInMember, mayCompile } from './captures.ts';
import { isHookCall, lookUp, type Binding, type Survey, type SurveyedFunction } from './survey.ts';
import { calleeName, outermost, staticKey, type Path } from './syntax.ts';

export interface Chosen {
  readonly function: SurveyedFunction;
  /** Whether it is a rule's own `body` or condition. */
  readonly isRule: boolean;
  /** If it has one, only the place of this is described. */
  readonly hostFeature: Node | undefined;
}

const LISTENS = /^(addEventListener|on|once)$/;

function isRuleFunction({ path }: SurveyedFunction, importsEngine: boolean): boolean {
  const property = path.node.type === 'ObjectMethod' ? path : outermost(path).parent;
  const object = property.parent.node;
  if (object.type !== 'ObjectExpression') return false;
  if (!/^(body|when|test)$/.test(staticKey(property.node) ?? '')) return false;
  return importsEngine || object.properties.some((it) => staticKey(it) === 'query');
}

/** The variable that is declared with the function as its value. */
function bindingOf({ path, scope }: SurveyedFunction): Binding | undefined {
  const holder = path.node.type === 'FunctionDeclaration' ? path.node : outermost(path).parent.node;
  if (holder.type !== 'FunctionDeclaration' && holder.type !== 'VariableDeclarator')
    return undefined;
  return holder.id?.type === 'Identifier' ? lookUp(scope, holder.id.name) : undefined;
}

/** Whether the value at `path` may be kept, or passed to code that could make a rule with it. */
function escapes(path: Path, { scope }: SurveyedFunction): boolean {
  const { key, parent } = outermost(path);
  if (key === 'callee' || parent.node.type === 'JSXExpressionContainer') return false;
  if (key !== 'arguments' || !('callee' in parent.node)) return true;
  const name = calleeName(parent.node);
  // Other tools look for a function that is written within such a call.
  if (isHookCall(parent.node) || name.endsWith('$')) return false;
  if (parent.node.callee.type === 'Identifier') return lookUp(scope, name) !== undefined;
  return !isBuiltInMember(name) && !LISTENS.test(name);
}

/** Whether there is a way to attach a description to it. */
function isAttachable({ path: { node, parent }, scope }: SurveyedFunction): boolean {
  switch (node.type) {
    case 'ObjectMethod':
      return node.kind === 'method' && (staticKey(node) ?? '__proto__') !== '__proto__';
    case 'ClassMethod': {
      const { node: owner, parent: statement } = parent.parent;
      if (!node.static || node.kind !== 'method' || staticKey(node) === undefined) return false;
      if (scope.owner || owner.type !== 'ClassDeclaration' || !owner.id) return false;
      const isPlain = !owner.abstract && !owner.decorators?.length && !node.decorators?.length;
      const isAlone = lookUp(scope, owner.id.name)?.declarations === 1;
      return isPlain && isAlone && statement.node.type !== 'ExportDefaultDeclaration';
    }
    case 'FunctionDeclaration':
      return /^(Program|BlockStatement|TSModuleBlock|Export\w+)$/.test(parent.node.type);
    default:
      return node.type !== 'ClassPrivateMethod';
  }
}

/** @param isLibrary whether the module is part of an installed package. */
export function choose({ functions, importsEngine }: Survey, isLibrary: boolean): Chosen[] {
  const inRules = new Set<SurveyedFunction | undefined>();
  const byBinding = new Map<Binding | undefined, SurveyedFunction>();
  const chosen = new Map<SurveyedFunction, Chosen>();

  const consider = (it: SurveyedFunction, needsPlace: boolean) => {
    if (chosen.has(it) || it.captures.some(({ binding }) => binding?.kind === 'engine')) return;
    if (isLibrary && (it.scope.owner || !mayCompile(it))) return;
    const hostFeature = hostFeatureOf(it);
    if (!hostFeature || needsPlace) chosen.set(it, { function: it, isRule: false, hostFeature });
  };

  for (const it of functions) {
    const { path, scope } = it;
    if (inRules.has(scope.owner)) inRules.add(it);
    if (inRules.has(it) || it.isOffLimits || !isAttachable(it)) continue;
    const binding = bindingOf(it);
    if (binding) byBinding.set(binding, it);
    if (isRuleFunction(it, importsEngine) && (!isLibrary || mayCompile(it))) {
      inRules.add(it);
      chosen.set(it, { function: it, isRule: true, hostFeature: undefined });
    } else if (binding && !scope.owner) {
      consider(it, true);
    } else if ((binding?.mentions ?? [path]).some((use) => escapes(use, it))) {
      consider(it, !scope.owner && outermost(path).key !== 'arguments');
    }
  }
  // This also meets the entries that it adds.
  for (const { function: it, hostFeature } of chosen.values()) {
    for (const { binding } of hostFeature ? [] : it.captures) {
      const helper = byBinding.get(binding);
      if (helper) consider(helper, true);
    }
  }
  return functions.flatMap((it) => chosen.get(it) ?? []);
}

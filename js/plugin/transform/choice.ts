/**
 * Chooses the functions to describe. A module is seen alone, so these are the functions of its
 * rules, and those that a rule in any module could be given.
 */
import type { Node } from '@babel/types';
import { hostFeatureOf, isBuiltInMember, mayCompile } from './captures.ts';
import { isHookCall, lookUp, type Binding, type Survey, type SurveyedFunction } from './survey.ts';
import { calleeName, isInstanceField, outermost, staticKey, type Path } from './syntax.ts';

export interface Chosen {
  readonly function: SurveyedFunction;
  /** Whether it is a rule's own `body` or condition. */
  readonly isRule: boolean;
  /** What it takes from its host, if anything. The description then has that place, and no text. */
  readonly hostFeature: Node | undefined;
}

const LISTENS = /^(addEventListener|on|once)$/;
const KEEPS = /^(push|unshift|splice|fill|set)$/;
/** What takes a function's text: Playwright, Puppeteer and WebDriver do. */
const TAKES_TEXT = /^(String|\$*eval\w*|addInitScript|waitForFunction|executeScript)$/;
const WORKER_GLOBAL = /^(self|postMessage|onmessage|importScripts|registerProcessor)$/;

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
  return KEEPS.test(name) || (!isBuiltInMember(name) && !LISTENS.test(name));
}

/** Whether the value at `path` is turned into text. */
function becomesText(path: Path): boolean {
  const { key, parent } = outermost(path);
  if (key === 'arguments') return TAKES_TEXT.test(calleeName(parent.node));
  if (key === 'object') return staticKey(parent.node) === 'toString';
  const { node } = parent;
  return (
    node.type === 'TemplateLiteral' || (node.type === 'BinaryExpression' && node.operator === '+')
  );
}

/** Whether its code seems to be run somewhere else, such as in a worker, where what the plugin adds is not. */
function runsElsewhere(it: SurveyedFunction): boolean {
  const { path, captures } = it;
  const { body } = path.node;
  const directives = body.type === 'BlockStatement' ? body.directives : [];
  return (
    directives.some(({ value }) => !/^use (strict|(no )?memo)$/.test(value.value)) ||
    [path, ...(bindingOf(it)?.mentions ?? [])].some(becomesText) ||
    (captures.every(({ binding }) => !binding) &&
      captures.some((mention) => WORKER_GLOBAL.test(mention.path.node.name)))
  );
}

function isExported({ path }: SurveyedFunction): boolean {
  const declaration =
    path.node.type === 'FunctionDeclaration' ? path : outermost(path).parent.parent;
  return declaration.parent.node.type.startsWith('Export');
}

/** Whether there is a way to attach a description to it. */
function isAttachable({ path: { node, parent }, scope }: SurveyedFunction): boolean {
  switch (node.type) {
    case 'ObjectMethod': {
      const { key } = node;
      const isSymbol =
        key.type === 'MemberExpression' && 'name' in key.object && key.object.name === 'Symbol';
      return node.kind === 'method' && staticKey(node) !== '__proto__' && !isSymbol;
    }
    case 'ClassMethod': {
      const owner = parent.parent.node;
      if (!node.static || node.kind !== 'method' || staticKey(node) === undefined) return false;
      if (scope.owner || owner.type !== 'ClassDeclaration' || !owner.id) return false;
      // Each of these may have put another function in its place by the time that the class is made.
      const hasBlock = owner.body.body.some(({ type }) => type === 'StaticBlock');
      return !hasBlock && !owner.decorators?.length && !node.decorators?.length;
    }
    case 'FunctionDeclaration':
      return /^(Program|BlockStatement|TSModuleBlock|Export\w+)$/.test(parent.node.type);
    default:
      return node.type !== 'ClassPrivateMethod';
  }
}

/** @param isLibrary whether the module is part of an installed package. */
export function choose(survey: Survey, isLibrary: boolean): Chosen[] {
  const { functions, importsEngine, mayHaveHooks, isRoute } = survey;
  const elsewhere = new Set<SurveyedFunction | undefined>();
  const inRules = new Set<SurveyedFunction | undefined>();
  const byBinding = new Map<Binding | undefined, SurveyedFunction>();
  const chosen = new Map<SurveyedFunction, Chosen>();

  const consider = (it: SurveyedFunction, needsPlace: boolean) => {
    if (chosen.has(it) || it.captures.some(({ binding }) => binding?.kind === 'engine')) return;
    if (mayHaveHooks && it.callsHook) return;
    if (isLibrary && (it.scope.owner || !mayCompile(it))) return;
    const hostFeature = hostFeatureOf(it);
    if (!hostFeature || needsPlace) chosen.set(it, { function: it, isRule: false, hostFeature });
  };

  for (const it of functions) {
    const { path, scope } = it;
    if (elsewhere.has(scope.owner) || runsElsewhere(it)) elsewhere.add(it);
    if (inRules.has(scope.owner)) inRules.add(it);
    if (inRules.has(it) || it.isOffLimits || !isAttachable(it)) continue;
    const binding = bindingOf(it);
    if (binding) byBinding.set(binding, it);
    if (isRuleFunction(it, importsEngine) && (!isLibrary || mayCompile(it))) {
      inRules.add(it);
      chosen.set(it, { function: it, isRule: true, hostFeature: undefined });
      continue;
    }
    // What is passed over here is described below, if a described function names it.
    if (isRoute || elsewhere.has(scope.owner)) continue;
    if (it.hasRefusedSyntax && isInstanceField(outermost(path).parent.node)) continue;
    if (binding && !scope.owner) {
      const isOnlyCalled = binding.mentions.every((use) => outermost(use).key === 'callee');
      if (isExported(it) || !isOnlyCalled) consider(it, true);
    } else if ((binding?.mentions ?? [path]).some((use) => escapes(use, it))) {
      consider(it, !scope.owner && outermost(path).key !== 'arguments');
    }
  }
  // This loop also visits the entries that it adds.
  for (const { function: it, hostFeature } of chosen.values()) {
    for (const { binding } of hostFeature ? [] : it.captures) {
      const helper = byBinding.get(binding);
      if (helper) consider(helper, true);
    }
  }
  return functions.flatMap((it) => chosen.get(it) ?? []);
}

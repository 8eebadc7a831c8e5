/** What a function's description gives the compiler of the world around it. */
import type { Node } from '@babel/types';
import { GLOBALS } from '../../compiler/source/globals.ts';
import type { Mention, SurveyedFunction } from './survey.ts';
import { outermost, staticKey, type Path } from './syntax.ts';

/** The globals of the language that do not compile. No build gives them another meaning. */
const STANDARD =
  /^(\w*Error|(Weak)?(Map|Set)|Date|JSON|RegExp|Symbol|Reflect|Promise|Big\w+|ArrayBuffer|DataView|Uint8ClampedArray|parse(Int|Float)|arguments)$/;
/** How the names look that bundlers replace with a constant. */
const DEFINED = /^(__\w+__|[A-Z][A-Z\d_]+)$/;

const BUILT_IN = [Array, Uint8Array, String, Number, Function, Promise, RegExp];

export const isBuiltInMember = (name: string): boolean =>
  BUILT_IN.some((type) => name in type.prototype);

/** `name.member`, if that is all that the code does with the value at `path`. */
function memberAt(path: Path): Path | undefined {
  const member = path.parent;
  if (path.key !== 'object' || member.node.type !== 'MemberExpression') return undefined;
  const key = staticKey(member.node);
  if (key === undefined || isBuiltInMember(key)) return undefined;
  const { key: role, parent } = outermost(member);
  const isRead =
    !/^(Update|Unary)Expression$|Pattern$|^RestElement$/.test(parent.node.type) ||
    (parent.node.type === 'UnaryExpression' && parent.node.operator !== 'delete');
  return isRead && !(role === 'left' && parent.node.type === 'AssignmentExpression')
    ? member
    : undefined;
}

/** `process.env.NAME` or `import.meta.env.NAME`, from the start of either. */
function settingAt(path: Path, start: string): string | undefined {
  const env = memberAt(path);
  const setting = env && staticKey(env.node) === 'env' ? memberAt(env) : undefined;
  return setting && `${start}.env.${staticKey(setting.node)}`;
}

/** The expression that gives a mention's value, if the function can be given it. */
function expressionOf({ path, binding }: Mention): string | undefined {
  const { name } = path.node;
  if (!binding) {
    if (name === 'process') return settingAt(path, name);
    return DEFINED.test(name) && !STANDARD.test(name) ? name : undefined;
  }
  // Naming a module or an enum as a whole would keep all of it in the bundle.
  const member = binding.kind === 'import' || binding.kind === 'enum' ? memberAt(path) : undefined;
  return member ? `${name}.${staticKey(member.node)}` : name;
}

export interface Captures {
  /** Expressions whose values cannot change. */
  readonly constants: readonly string[];
  readonly variables: readonly string[];
}

export function capturesOf({ captures, moduleFeatures }: SurveyedFunction): Captures {
  const [constants, variables] = [new Set<string>(), new Set<string>()];
  for (const mention of captures) {
    const expression = expressionOf(mention);
    if (expression) (mention.binding?.kind === 'constant' ? constants : variables).add(expression);
  }
  for (const path of moduleFeatures) {
    const setting = settingAt(path, 'import.meta');
    if (setting) variables.add(setting);
  }
  return { constants: [...constants], variables: [...variables] };
}

/**
 * The first thing that a function takes from its host or its build, such as `document` or
 * `import.meta`. A build may cut out the code around it, which a copy of the text would bring back.
 */
export function hostFeatureOf({ captures, moduleFeatures }: SurveyedFunction): Node | undefined {
  const isOfHost = ({ path: { node }, binding }: Mention) =>
    !binding && !GLOBALS.has(node.name) && !STANDARD.test(node.name);
  return (captures.find(isOfHost)?.path ?? moduleFeatures[0])?.node;
}

/** Whether it has nothing that the compiler always refuses. */
export const mayCompile = (it: SurveyedFunction): boolean =>
  !it.hasRefusedSyntax &&
  it.moduleFeatures.length === 0 &&
  it.captures.every(({ path, binding }) => binding ?? GLOBALS.has(path.node.name));

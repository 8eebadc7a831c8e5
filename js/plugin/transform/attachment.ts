/**
 * Edits a module so that its chosen functions get their descriptions as they are made. The code
 * within a function stays as it is, and so does the number of every line.
 */
import type { ClassDeclaration, FunctionDeclaration, Node } from '@babel/types';
import MagicString from 'magic-string';
import { DESCRIPTION_KEY, MAX_UNUSED, type Site } from '../../compiler/source/description.ts';
import { capturesOf } from './captures.ts';
import type { Chosen } from './choice.ts';
import type { Erasure } from './erasure.ts';
import { lookUp } from './survey.ts';
import { endOf, isInstanceField, outermost, startOf, staticKey, type Path } from './syntax.ts';

const PURE = '/*@__PURE__*/';

/**
 * The source of the function that attaches a description. Like all else that is added, it is
 * hoisted: an import cycle may call a module before it has run.
 */
const describer = (name: string) => `function ${name}(value, name, site, scope, key) {
  if (scope === 0) return value;
  const { Reflect, Symbol } = globalThis;
  const target = key === undefined ? value : value[key];
  if (typeof target !== "function") return value;
  site.left = (site.left === undefined ? ${String(MAX_UNUSED)} : site.left) - 1;
  Reflect.defineProperty(target, Symbol.for(${JSON.stringify(DESCRIPTION_KEY)}), { value: [site, scope, target], configurable: true });
  if (target.name !== name) Reflect.defineProperty(target, "name", { value: name });
  return value;
}`;

/** The name that JavaScript gives the function. */
function nameOf(path: Path): string {
  const { node } = path;
  if ('id' in node && node.id?.type === 'Identifier') return node.id.name;
  const holder = 'key' in node ? node : outermost(path).parent.node;
  if (holder.type === 'ExportDefaultDeclaration') return 'default';
  const target = holder.type === 'VariableDeclarator' ? holder.id : 'left' in holder && holder.left;
  const isAssigned = /^(VariableDeclarator|Assignment\w+)$/.test(holder.type);
  return isAssigned && target && target.type === 'Identifier'
    ? target.name
    : (staticKey(holder) ?? '');
}

/** Whether the code at `path` may run many times. */
const repeats = ({ node, key, parent }: Path): boolean =>
  key !== 'program' &&
  (isInstanceField(node) || /^(For|While|DoWhile)\w*Statement$/.test(node.type) || repeats(parent));

const isDecorated = (node: Node): boolean =>
  ('decorators' in node && Boolean(node.decorators?.length)) ||
  ('params' in node && (node.params as Node[]).some(isDecorated));

/** The value as a literal that neither ends an HTML script nor gives a tool's search of the text a match. */
const literal = (value: unknown) =>
  JSON.stringify(value).replace(
    /<(?=[/!])|[\u2028\u2029]|\.(?=meta\b|env\b)|_(?=_\w+__)/g,
    (it) => `\\u${it.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );

export class Attachment {
  readonly #text: MagicString;
  readonly #file: string;
  readonly #erasure: Erasure;
  readonly #mayAlias: boolean;
  readonly #prefix: string;
  readonly #hoisted: string[];
  readonly #wrappedClasses = new Set<ClassDeclaration>();
  readonly #statementEnds = new Set<number>();

  /** @param mayAlias whether nothing can call the module's functions before it has run. */
  constructor(code: string, file: string, erasure: Erasure, mayAlias: boolean) {
    let prefix = '__precept';
    while (code.includes(prefix)) prefix += '_';
    this.#text = new MagicString(code);
    this.#file = file;
    this.#erasure = erasure;
    this.#mayAlias = mayAlias;
    this.#prefix = prefix;
    this.#hoisted = [describer(prefix)];
  }

  /** Describes a function. Add it before those that it is nested in. */
  add(chosen: Chosen): void {
    const { path } = chosen.function;
    const { node } = path;
    const rest = this.#argumentsFor(chosen);
    const call = `${PURE}${this.#prefix}(`;
    if (node.type === 'FunctionDeclaration') {
      this.#addDeclaration(chosen, rest);
    } else if (node.type === 'ClassMethod') {
      this.#addStaticMethod(chosen, `${rest}, ${literal(staticKey(node))}`);
    } else if (node.type === 'ObjectMethod') {
      const keyEnd = node.computed
        ? this.#text.original.indexOf(']', endOf(node.key)) + 1
        : endOf(node.key);
      this.#text.appendLeft(keyEnd, `: ${call}function`).appendLeft(endOf(node), `${rest})`);
    } else {
      this.#text.prependRight(startOf(node), call).appendLeft(endOf(node), `${rest})`);
      this.#endStatement(path);
    }
  }

  finish(): MagicString {
    for (const it of this.#wrappedClasses)
      this.#text.prependRight(startOf(it), `let ${it.id?.name} = `);
    for (const end of this.#statementEnds) this.#text.appendLeft(end, ';');
    return this.#text.append(`\n${this.#hoisted.join('\n')}\n`);
  }

  #argumentsFor({ function: it, isRule, hostFeature }: Chosen): string {
    const { node } = it.path;
    // A static method is read without that word.
    const first = node.type === 'ClassMethod' ? node.key : node;
    const { line, column } = (hostFeature ?? first).loc?.start ?? { line: 1, column: 0 };
    const { constants, variables } = capturesOf(it);
    const name = nameOf(it.path);
    const position = [name, this.#file, line, column] as const;
    const site: Site = hostFeature
      ? [...position, this.#text.original.slice(startOf(hostFeature), endOf(hostFeature))]
      : [...position, this.#erasure.partsOf(startOf(first), endOf(node)), constants, variables];
    const siteName = `${this.#prefix}${String(this.#hoisted.length)}`;
    this.#hoisted.push(`function ${siteName}() { return ${literal(site)}; }`);

    const getters = hostFeature ? [] : [...constants, ...variables].map((it) => `() => ${it}`);
    const limit =
      (it.scope.owner ?? repeats(it.path)) && !isRule ? `${siteName}.left === 0 ? 0 : ` : '';
    return `, ${literal(name)}, ${siteName}, ${limit}() => [${getters.join(', ')}]`;
  }

  /** Without its semicolon, a statement that now ends in a call could run on into the next. */
  #endStatement(path: Path): void {
    const end = endOf(path.node);
    for (let it = path.parent; it.key !== 'program' && endOf(it.node) === end; it = it.parent) {
      const isStatement = /(Statement|Declaration|^Class\w*Property)$/.test(it.node.type);
      if (isStatement && it.key !== 'init') this.#statementEnds.add(end);
    }
  }

  /**
   * A statement that describes a function would keep it in every bundle. So where it may, the
   * function's name becomes a variable, whose first value a bundler can drop with the function.
   */
  #addDeclaration({ function: { path, scope } }: Chosen, rest: string): void {
    const { id } = path.node as FunctionDeclaration;
    const statement = path.parent.node.type.startsWith('Export') ? path.parent : path;
    const [first] = (statement.parent.node as Node & { body: Node[] }).body;
    // In the order of the source, since the last of two declarations of a name is the one that counts.
    const atTop = (code: string) => this.#text.prependLeft(startOf(first), `;${code};`);
    const renamed = `${id?.name ?? ''}${this.#prefix}`;
    const isAlone = id && lookUp(scope, id.name)?.declarations === 1;

    if (!id) {
      const keywordEnd =
        this.#text.original.indexOf('function', startOf(path.node)) + 'function'.length;
      this.#text.appendLeft(keywordEnd, ` ${renamed}_default`);
      atTop(`${this.#prefix}(${renamed}_default${rest})`);
    } else if (this.#mayAlias && isAlone && statement.parent.key === 'program') {
      const { type } = statement.node;
      this.#text.update(startOf(id), endOf(id), renamed, { storeName: true });
      if (statement !== path)
        this.#text.update(startOf(statement.node), startOf(statement.node) + 'export'.length, '');
      if (type === 'ExportDefaultDeclaration') {
        const keyword = this.#text.original.indexOf('default', startOf(statement.node));
        this.#text.update(keyword, keyword + 'default'.length, '');
        this.#hoisted.push(`export { ${id.name} as default };`);
      }
      const exporting = type === 'ExportNamedDeclaration' ? 'export ' : '';
      atTop(`${exporting}var ${id.name} = ${PURE}${this.#prefix}(${renamed}${rest})`);
    } else {
      atTop(`${this.#prefix}(${id.name}${rest})`);
    }
  }

  /** The class becomes an expression where it can be one, so that a bundler can drop it. */
  #addStaticMethod({ function: { path, scope } }: Chosen, rest: string): void {
    const { parent: statement, node: owner } = path.parent.parent;
    const node = owner as ClassDeclaration;
    const name = node.id?.name ?? '';
    if (
      node.abstract ||
      node.body.body.some(isDecorated) ||
      statement.node.type === 'ExportDefaultDeclaration' ||
      lookUp(scope, name)?.declarations !== 1
    ) {
      this.#text.appendLeft(endOf(node), `;${this.#prefix}(${name}${rest});`);
      return;
    }
    this.#text
      .prependRight(startOf(node), `${PURE}${this.#prefix}(`)
      .appendLeft(endOf(node), `${rest})`);
    this.#wrappedClasses.add(node);
    this.#statementEnds.add(endOf(node));
  }
}

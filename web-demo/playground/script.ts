/** Turns the editor's TypeScript module into a function, and leads back from one to the other. */

import { originalPositionFor, TraceMap } from '@jridgewell/trace-mapping';
import { type Identifier, type Literal, type Node, parse, type Program } from 'acorn';
import { simple } from 'acorn-walk';
import * as precept from 'precept-ecr';
import { transform } from 'precept-ecr/transform';
import { WATCH_NAME, WATCH_STATEMENT, watchLoop } from './loop-watch.ts';
import { Mistake, type Span, tokenAt } from './mistake.ts';
import * as stage from './stage.ts';
import { stripTypes, syntaxMistake } from './strip-types.ts';
import { unknownProperty } from './unknown-property.ts';

type Exports = Readonly<Record<string, unknown>>;

export const MODULES = new Map<unknown, Exports>([
  ['precept-ecr', precept],
  ['../stage.ts', stage],
]);

/** Names the code that runs, in stack traces. */
export const FILE = 'playground-edits.js';
/** Names the code as it was typed, in the compiler's errors. */
export const SOURCE_FILE = 'playground-edits.ts';

/** `text` replaces a span of the JavaScript, and stands for whatever is at `origin`. */
interface Edit extends Span {
  readonly text: string;
  readonly origin: number;
}

const nameOf = (node: Identifier | Literal) =>
  node.type === 'Identifier' ? node.name : String(node.value);

/** Lines count from 1, and columns from 0. */
export const offsetOf = (text: string, line: number, column: number) =>
  text.split('\n', line - 1).reduce((sum, { length }) => sum + length + 1, column);

export class Script {
  /** What runs: a function that takes the imports and returns the exports. */
  readonly code: string;
  readonly #javascript: string;
  /** Back through the stripping of types, and then through the plugin's edits. */
  readonly #maps: TraceMap[];
  readonly #program: Program;
  readonly #edits: Edit[] = [];
  readonly #imports = new Map<string, unknown>([[WATCH_NAME, watchLoop]]);
  /** As properties of an object literal. */
  readonly #exports: string[] = [];

  /** @throws Mistake for bad syntax or a bad import. */
  constructor(readonly source: string) {
    // As the build plugin does, so that rules can use the constants and helpers around them.
    const described = transform(source, SOURCE_FILE);
    // A fault is placed in the text as it was typed.
    const plain = stripTypes(source);
    const { code, sourceMap } = described ? stripTypes(described.code) : plain;
    this.#javascript = code;
    const maps = described ? [sourceMap, described.map] : [sourceMap];
    this.#maps = maps.map((map) => new TraceMap(JSON.stringify(map)));
    const program = (this.#program = this.#parse());
    this.#link(program);
    this.#watchLoops(program);
    this.code = this.#assemble();
  }

  /** Runs the module's top level. */
  evaluate(): Exports {
    // oxlint-disable-next-line no-eval -- Running what the visitor types is the page's purpose.
    const module = (0, eval)(this.code) as (...imports: unknown[]) => Exports;
    return module(...this.#imports.values());
  }

  /** The offset in `source` of what is at `offset` in `code`. */
  originOf(offset: number): number {
    let shift = 0;
    for (const { from, to, text, origin } of this.#edits) {
      if (offset < from + shift) break;
      if (offset < from + shift + text.length) return this.#inSource(origin);
      shift += text.length - (to - from);
    }
    return this.#inSource(offset - shift);
  }

  /** A property that is read in arithmetic, though nothing that the code can reach seems to have it. */
  findUnknownProperty(): Span | undefined {
    const name = unknownProperty(this.#program);
    return name && tokenAt(this.source, this.#inSource(name.start));
  }

  /** Each step keeps every line in its place, but moves what follows an edit on its line. */
  #inSource(offset: number): number {
    const lines = this.#javascript.slice(0, offset).split('\n');
    const line = lines.length;
    const column = this.#maps.reduce(
      (column, map) => originalPositionFor(map, { line, column }).column ?? column,
      lines[line - 1].length,
    );
    return offsetOf(this.source, line, column);
  }

  /** Finds what the stripping lets through, such as a name that is declared twice. */
  #parse(): Program {
    try {
      return parse(this.#javascript, { ecmaVersion: 'latest', sourceType: 'module' });
    } catch (error) {
      const { message, pos } = error as SyntaxError & { pos: number };
      throw syntaxMistake(this.source, message, this.#inSource(pos));
    }
  }

  #refuse(node: Node, message: string): never {
    const span = tokenAt(this.source, this.#inSource(node.start));
    throw new Mistake(message, this.source, span);
  }

  #edit(from: number, to: number, text = '', origin = from): void {
    this.#edits.push({ from, to, text, origin });
  }

  /** Imports become parameters under their own names, so that errors quote the code as written. */
  #link({ body }: Program): void {
    for (const node of body) {
      if (node.type === 'ImportDeclaration') {
        const module =
          MODULES.get(node.source.value) ??
          this.#refuse(node.source, `Only ${[...MODULES.keys()].join(' and ')} can be imported.`);
        for (const part of node.specifiers) {
          const name = part.type === 'ImportSpecifier' ? nameOf(part.imported) : 'default';
          const value = part.type === 'ImportNamespaceSpecifier' ? module : module[name];
          if (!value) this.#refuse(part, `${String(node.source.value)} has no export \`${name}\`.`);
          this.#imports.set(part.local.name, value);
        }
        this.#edit(node.start, node.end, ';');
      } else if (node.type === 'ExportNamedDeclaration' && !node.source) {
        const { declaration, specifiers } = node;
        const declared =
          declaration?.type === 'VariableDeclaration' ? declaration.declarations : [declaration];
        for (const it of declared) if (it?.id.type === 'Identifier') this.#exports.push(it.id.name);
        for (const { exported, local } of specifiers) {
          this.#exports.push(`${JSON.stringify(nameOf(exported))}: ${nameOf(local)}`);
        }
        this.#edit(node.start, declaration?.start ?? node.end, ';');
      } else if (node.type.startsWith('Export')) {
        this.#refuse(node, 'Export by name: export const rules = [...]');
      }
    }
  }

  #watchLoops(program: Program): void {
    const watch = ({ start, body }: Node & { body: Node }) => {
      this.#edit(body.start, body.start, `{${WATCH_STATEMENT}`, start);
      this.#edit(body.end, body.end, '}', body.end - 1);
    };
    simple(program, {
      DoWhileStatement: watch,
      ForOfStatement: watch,
      ForStatement: watch,
      WhileStatement: watch,
    });
  }

  #assemble(): string {
    const parameters = [...this.#imports.keys()].join(', ');
    this.#edit(0, 0, `(function (${parameters}) { 'use strict';\n`);
    this.#edits.sort((a, b) => a.from - b.from || a.to - b.to);
    let code = '';
    let copied = 0;
    for (const { from, to, text } of this.#edits) {
      code += this.#javascript.slice(copied, from) + text;
      copied = to;
    }
    code += this.#javascript.slice(copied);
    return `${code}\n;return { ${this.#exports.join(', ')} };\n})\n//# sourceURL=${FILE}`;
  }
}

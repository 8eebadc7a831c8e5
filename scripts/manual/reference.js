// Reads the API reference from the doc comments of the declarations in dist.
import { join } from 'node:path';
import { Converter, ReflectionKind } from 'typedoc';
import ts from 'typescript';
import manifest from '../../package.json' with { type: 'json' };
import { root } from '../commands.js';

/** @import { Application, TypeDocOptions } from 'typedoc' */

/** The types that signatures mention and the package does not export, because nobody writes them. */
const UNNAMED = [
  // They work out another type, which is exported or is plain once its arguments are known.
  ...['Input', 'TestInput', 'MemberInput', 'CombineInput', 'WithExtras', 'WithSender'],
  ...['Inferred', 'Known', 'ConstraintOf', 'OrderOf', 'Verdict', 'Mistakes', 'FollowMistakes'],
  ...['Commanded', 'command-types.d.ts:Command', 'NoCommand', 'AnyResult', 'Combination'],
  ...[
    'PartUpdates',
    'ColumnOverrides',
    'InitialOverrides',
    'OrFresh',
    'Extended',
    'ColumnSource',
    'FieldUpdate',
    'EntityKey',
    'KeyOf',
    'State',
    'TYPES',
  ],
  // Opaque: values that the package makes, and a user only hands back.
  ...['CoreSource', 'Stored'],
];

/** What every `@example` may use, besides the exports of `precept-ecr`. */
export const GIVEN = `const Position = component('Position', { x: f32, y: f32 });
const Velocity = component('Velocity', { x: f32, y: f32 });
const Health = component('Health', { value: i32(100) });
const Frozen = component('Frozen');
const Score = resource('Score', { points: i32 });
const world = await createWorld();`;

/** Each entry point's name, by its declarations' path. */
const entryPoints = new Map(
  Object.entries(manifest.exports).flatMap(([subpath, target]) =>
    typeof target === 'string' ? [] : [[join(root, target.types), join(manifest.name, subpath)]],
  ),
);

/** @type {Partial<TypeDocOptions>} */
export const referenceOptions = {
  entryPoints: [...entryPoints.keys()],
  disableSources: true,
  skipErrorChecking: true,
  excludeExternals: true,
  externalPattern: ['**/node_modules/**'],
  sortEntryPoints: false,
  sort: ['kind', 'source-order'],
  kindSortOrder: ['Function', 'Variable', 'Class', 'Interface', 'TypeAlias'],
  groupOrder: ['Functions', 'Variables', 'Classes', 'Interfaces', '*'],
  modifierTags: ['@unstable', '@internal', '@hidden'],
  validation: { notExported: true, notDocumented: true, invalidLink: true },
  requiredToBeDocumented: ['Variable', 'Function', 'Class', 'Interface', 'TypeAlias', 'Method'],
  intentionallyNotExported: UNNAMED,
};

/**
 * Gives a project with a module for each entry point. Logs a warning for each export or method that
 * lacks a doc comment, and for each type in a signature that a user cannot name.
 * @param {Application} app
 */
export async function readReference(app) {
  const compilerOptions = {
    strict: true,
    module: ts.ModuleKind.NodeNext,
    target: ts.ScriptTarget.ES2022,
    types: [],
  };
  app.options.setCompilerOptions([...entryPoints.keys()], compilerOptions, undefined);

  // TypeDoc expands a function's types, which makes pages of `rule`. These are as they are written.
  app.converter.on(Converter.EVENT_CREATE_SIGNATURE, (context, signature, node) => {
    if (!node || !(ts.isFunctionDeclaration(node) || ts.isFunctionTypeNode(node))) return;
    /** @param {ts.TypeNode | undefined} type */
    const written = (type) => type && app.converter.convertType(context.withScope(signature), type);
    signature.type = written(node.type);
    signature.parameters?.forEach((parameter, index) => {
      // A literal type has been converted already, with reflections for its members.
      const { type } = node.parameters[index];
      if (type && ts.isTypeReferenceNode(type)) parameter.type = written(type);
    });
    signature.typeParameters?.forEach((parameter, index) => {
      parameter.type = written(node.typeParameters?.[index].constraint);
    });
  });

  app.converter.on(Converter.EVENT_RESOLVE_BEGIN, ({ project }) => {
    const names = [...entryPoints.values()];
    project.children?.forEach((module, index) => (module.name = names[index]));
    // The engine keeps its own data under symbols, such as [DATA], that it does not export.
    for (const member of project.getReflectionsByKind(ReflectionKind.Property)) {
      if (/^\[[A-Z]+\]$/.test(member.name)) project.removeReflection(member);
    }
  });

  const project = await app.convert();
  if (project) app.validate(project);
  return project;
}

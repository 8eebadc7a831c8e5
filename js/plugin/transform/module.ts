import type MagicString from 'magic-string';
import { Attachment } from './attachment.ts';
import { choose } from './choice.ts';
import { Erasure } from './erasure.ts';
import { survey } from './survey.ts';
import { parseModule } from './syntax.ts';

/** A module that has functions to describe. */
export interface PreparedModule {
  /** Whether `mayAlias` would make a difference. */
  readonly declaresFunctions: boolean;
  /** @param mayAlias whether nothing can call the module's functions before it has run. */
  edit(mayAlias: boolean): MagicString;
}

/**
 * @param file Its name in errors, whose extension tells the language.
 * @param isLibrary Whether it is part of an installed package, where less is described.
 */
export function prepareModule(
  code: string,
  file: string,
  isLibrary: boolean,
): PreparedModule | undefined {
  const tree = parseModule(code, file);
  const isModule = tree?.program.sourceType === 'module';
  if (!tree || (isLibrary && !isModule)) return undefined;
  const surveyed = survey(tree, code);
  const chosen = choose(surveyed, isLibrary);
  if (chosen.length === 0) return undefined;
  return {
    declaresFunctions: chosen.some(
      ({ function: { path, scope } }) => path.node.type === 'FunctionDeclaration' && !scope.owner,
    ),
    edit(mayAlias) {
      const erasure = new Erasure(code, surveyed.types, tree.comments ?? []);
      const attachment = new Attachment(code, file, erasure, mayAlias && isModule);
      for (const it of chosen.toReversed()) attachment.add(it);
      return attachment.finish();
    },
  };
}

/** A source map, version 3. */
export interface SourceMap {
  version: number;
  sources: string[];
  sourcesContent?: string[];
  names: string[];
  mappings: string;
}

/** A module after the plugin. */
export interface Transformed {
  /** In the language that it was given in, with every line where it was. */
  code: string;
  map: SourceMap;
}

export const transformed = (text: MagicString, source: string): Transformed => ({
  code: text.toString(),
  map: text.generateMap({ source, hires: 'boundary', includeContent: true }) as SourceMap,
});

import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as precept from 'precept-ecr';
import ts from 'typescript';
import { expect, test } from 'vitest';
import { GIVEN } from '../../../scripts/manual/reference.js';
import { project } from '../packed.ts';
import { checkPage } from './check-page.ts';
import { parsePage } from './page.ts';

const MAIN_ENTRIES = `createWorld rule ruleSet component resource event archetype list buffer
  read write check has not anyOf maybe added changed updated removed emits spawns local Entity Random
  each all follow lookup near same distinct by parentsFirst
  tick spawn spawnMany destroy get set emit query watch save checkpoint subscribe`.split(/\s+/);

/** Each `@example` of the installed declarations, with the name that it documents. */
function readExamples(): { name: string; code: string }[] {
  const dist = join(project, 'node_modules/precept-ecr/dist');
  const examples: { name: string; code: string }[] = [];
  for (const file of readdirSync(dist, { recursive: true, encoding: 'utf8' })) {
    const text = file.endsWith('.d.ts') ? readFileSync(join(dist, file), 'utf8') : '';
    if (!text.includes('@example')) continue;
    ts.createSourceFile(file, text, ts.ScriptTarget.Latest, true).forEachChild(
      function visit(node) {
        node.forEachChild(visit);
        const name = ts.getNameOfDeclaration(node as ts.Declaration)?.getText();
        for (const { tagName, comment } of name ? ts.getJSDocTags(node) : []) {
          if (name && tagName.text === 'example') examples.push({ name, code: String(comment) });
        }
      },
    );
  }
  return examples;
}

const examples = readExamples();

test('the main entries of the reference have examples', () => {
  expect(examples.map(({ name }) => name)).toEqual(expect.arrayContaining(MAIN_ENTRIES));
});

test('every example gives the results that it shows', async ({ signal }) => {
  // In scopes of their own, so that none leans on another.
  const scopes = examples.map(({ name, code }) => `// ${name}\n{\n${GIVEN}\n{\n${code}\n}\n}`);
  const imports = `import { ${Object.keys(precept).join(', ')} } from 'precept-ecr';`;
  const text = ['```ts', imports, ...scopes, '```\n'].join('\n');
  // A failure names a line of this file.
  const path = join(project, 'examples.md');
  writeFileSync(path, text);
  await checkPage(parsePage(path, text), signal);
});

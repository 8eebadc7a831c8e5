// The manual's pages: the README, the pages in its tables, and the source files that they link to.
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, extname, join, relative } from 'node:path';
import { DocumentReflection, MinimalSourceFile, normalizePath } from 'typedoc';
import { root } from '../commands.js';

/** @import { Application, CommentDisplayPart, ProjectReflection } from 'typedoc' */

/**
 * A heading of the README's section "Manual", with the pages of its table.
 * @typedef {{ title: string, pages: DocumentReflection[] }} Group
 */

/** TypeDoc copies these. Any other file that a page links to is shown as a listing. */
const PICTURE = /\.(svg|webp|png)$/;

/** What the tests run and a reader does not see. */
const HIDDEN = /^<!--.*?-->\n/gms;

/** @param {string} path */
const read = (path) => readFileSync(path, 'utf8');

/**
 * Markdown that shows a file, or all the files of a folder.
 * @param {string} path
 */
function listingOf(path) {
  const files = statSync(path).isFile()
    ? [path]
    : readdirSync(path, { withFileTypes: true })
        .filter((entry) => entry.isFile() && !PICTURE.test(entry.name))
        .map(({ name }) => join(path, name));
  const sections = files.map((file) => {
    const heading = file === path ? '' : `## ${basename(file)}\n\n`;
    return `${heading}~~~~${extname(file).slice(1) || 'text'}\n${read(file)}~~~~\n`;
  });
  return [`# ${relative(root, path)}\n`, ...sections].join('\n');
}

/**
 * Adds the pages to the project, each with its address as `frontmatter.address`. Gives those of the
 * README's tables in their groups, which are the manual's navigation.
 * @param {Application} app
 * @param {ProjectReflection} project
 * @returns {Group[]}
 */
export function addDocuments(app, project) {
  /** @param {string} path */
  function contentOf(path) {
    const file = new MinimalSourceFile(read(path).replace(HIDDEN, ''), normalizePath(path));
    return app.converter.parseRawComment(file, project.files).content;
  }

  /**
   * @param {string} path
   * @param {string} title
   * @param {CommentDisplayPart[]} content
   * @param {string} address
   */
  function add(path, title, content, address) {
    const page = new DocumentReflection(title, project, content, { address });
    project.addChild(page);
    project.registerReflection(page, undefined, normalizePath(path));
    return page;
  }

  const readme = join(root, 'README.md');
  project.readme = contentOf(readme);
  project.files.registerReflection(normalizePath(readme), project);

  const [, ...tables] = read(readme).split('\n## Manual\n')[1].split('\n### ');
  const groups = tables.map((table) => ({
    title: table.slice(0, table.indexOf('\n')),
    pages: [...table.matchAll(/^\| \[(.+?)\]\(docs\/(.+?)\.md\)/gm)].map(([, title, name]) => {
      const path = join(root, 'docs', `${name}.md`);
      return add(path, title, contentOf(path), name);
    }),
  }));

  const pages = groups.flatMap((group) => group.pages);
  for (const part of [project.readme, ...pages.map((page) => page.content)].flat()) {
    if (part.kind !== 'relative-link' || part.target === undefined) continue;
    const path = project.files.resolve(part.target, project);
    if (typeof path !== 'string' || PICTURE.test(path)) continue;
    const name = relative(root, path);
    add(path, name, [{ kind: 'text', text: listingOf(path) }], `source/${name}`);
  }
  return groups;
}

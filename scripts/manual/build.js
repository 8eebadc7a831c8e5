// Builds the manual: TypeDoc renders docs/ and the API reference as one site, and Pagefind indexes it.
import { copyFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { Application, Logger, LogLevel } from 'typedoc';
import { Failure, root, run, runPackage } from '../commands.js';
import { addDocuments } from './documents.js';
import { adaptMarkdown } from './markdown.js';
import { readReference, referenceOptions } from './reference.js';
import { ManualRouter, manualTheme } from './theme.js';

/** Within the folder that the site serves as it is. */
const manualFolder = join(root, 'build/public/manual');

/** Signatures and lists of names, which would crowd the sentences out of a search's results. */
const UNSEARCHED =
  '.tsd-signature, .tsd-tag, .tsd-index-group, .tsd-member-summaries, .tsd-hierarchy';

class Complaints extends Logger {
  /** @type {string[]} */
  messages = [];

  /**
   * @override
   * @param {string} message
   * @param {LogLevel} level
   */
  log(message, level) {
    if (level >= LogLevel.Warn) this.messages.push(message);
  }
}

/**
 * Puts the site's own styles and script in the place of TypeDoc's.
 * @param {string} assets
 */
async function writeAssets(assets) {
  rmSync(assets, { recursive: true });
  await build({
    entryPoints: ['main.ts', 'style.css'].map((file) => join(root, 'web-demo/manual', file)),
    outdir: assets,
    bundle: true,
    minify: true,
    format: 'esm',
    loader: { '.woff2': 'file' },
  });
  copyFileSync(join(root, 'web-demo/shell/icon.svg'), join(assets, 'icon.svg'));
}

/** Writes static files with relative links. Gives a line for each missing comment, type or anchor. */
export async function buildManual(folder = manualFolder) {
  const app = await Application.bootstrap(
    {
      ...referenceOptions,
      name: 'API reference',
      readme: 'none',
      theme: 'manual',
      router: 'manual',
      markdownItLoader: adaptMarkdown,
      highlightLanguages: [],
      includeHierarchySummary: false,
      githubPages: false,
    },
    [],
  );
  const complaints = (app.logger = new Complaints());
  const project = await readReference(app);
  if (!project) throw new Failure(complaints.messages.join('\n'));

  app.renderer.defineRouter('manual', ManualRouter);
  app.renderer.defineTheme('manual', manualTheme(addDocuments(app, project)));
  await app.generateDocs(project, folder);
  await writeAssets(join(folder, 'assets'));
  await runPackage('pagefind', ['--silent', '--site', folder, '--exclude-selectors', UNSEARCHED]);
  // The package is on no registry, so the front page offers this.
  await run('npm', ['pack', '--ignore-scripts', '--loglevel=error', '--pack-destination', folder]);
  return complaints.messages;
}

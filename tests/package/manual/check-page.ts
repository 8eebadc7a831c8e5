import { copyFileSync, existsSync, mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { expect } from 'vitest';
import { freePort } from '../../free-port.ts';
import { project } from '../packed.ts';
import { runInBrowser } from './browser-host.ts';
import { checkExcerpt } from './excerpt.ts';
import { modulesOf, type Module } from './modules.ts';
import { runInNode, runInVitest } from './node-host.ts';
import type { Block, Page } from './page.ts';
import { MARK, type Report } from './report.ts';
import { checkCommands } from './shell.ts';
import { typeErrors } from './type-errors.ts';

/** The page about doing without it. */
const hasPlugin = (page: Page) => page.path !== 'docs/uses.md';

const VITE_CONFIG = `import { precept } from 'precept-ecr/vite';
export default { plugins: [precept()] };`;

const isProgram = ({ language, from }: Block) => /^[jt]sx?$/.test(language) && !from;

/** Checks a block that is not run, and throws for one that nothing would check. */
function checkText({ language, code, file, from }: Block): void {
  if (from) checkExcerpt(code, from);
  else if (language === 'sh') checkCommands(code);
  else if (language === 'json') JSON.parse(code);
  else if (language !== 'text' && !(file && ['html', 'css'].includes(language))) {
    throw new Error(`nothing checks a block of "${language}": see docs/writing-docs.md`);
  }
}

/** Writes a reader's project, below the one that has the tarball installed. */
function writeProject(page: Page, files: readonly { file?: string; code: string }[]): string {
  const folder = mkdtempSync(join(project, `${basename(page.path, '.md')}-`));
  const manifest = { type: 'module', imports: { '#report': './report.ts' } };
  writeFileSync(join(folder, 'package.json'), JSON.stringify(manifest));
  // Keeps the tools from reading the repository's, which maps the package to its sources.
  writeFileSync(join(folder, 'tsconfig.json'), '{}');
  copyFileSync(new URL('report.ts', import.meta.url), join(folder, 'report.ts'));
  for (const { file, code } of files) {
    if (!file) continue;
    mkdirSync(dirname(join(folder, file)), { recursive: true });
    writeFileSync(join(folder, file), code, { flag: file.endsWith('.json') ? 'w' : 'wx' });
  }
  // Without one of its own, Vitest would take the repository's.
  const config = join(folder, 'vite.config.ts');
  if (!existsSync(config))
    writeFileSync(config, hasPlugin(page) ? VITE_CONFIG : 'export default {};');
  return folder;
}

function checkResults(modules: readonly Module[], printed: string): void {
  const reports = printed
    .split('\n')
    .filter((line) => line.startsWith(MARK))
    .map((line): Report => JSON.parse(line.slice(MARK.length)));
  for (const { line, actual, shown } of reports) {
    expect(actual, `the result on line ${line}`).toEqual(shown);
  }
  const unreached = modules
    .flatMap(({ results }) => results)
    .filter((line) => !reports.some((report) => report.line === line));
  expect(unreached, 'lines whose result was never reached').toEqual([]);
}

/** Checks or runs every block of a page, and rejects at the first that is wrong. */
export async function checkPage(page: Page, signal: AbortSignal): Promise<void> {
  const texts = page.blocks.filter((block) => !isProgram(block));
  for (const block of texts) {
    try {
      checkText(block);
    } catch (cause) {
      throw new Error(`${block.place}: ${(cause as Error).message}`, { cause });
    }
  }

  const port = await freePort();
  const modules = modulesOf(
    page.blocks
      .filter(isProgram)
      .map((block) => ({ ...block, code: block.code.replace(/\b8080\b/g, port) })),
  );
  let printed = '';
  if (modules.length > 0) {
    const folder = writeProject(page, [...texts, ...modules]);
    const files = modules.map(({ file }) => file);
    const errors = typeErrors(folder, files);
    if (errors.length > 0) throw new Error(`${page.path} has type errors:\n${errors.join('\n')}`);

    const on = (host: Module['host']) => modules.filter((module) => module.host === host);
    const outputs: string[] = [];
    const clients = async () => {
      if (on('browser').length > 0) outputs.push(await runInBrowser(folder, on('browser')));
      if (on('vitest').length > 0) outputs.push(await runInVitest(folder, signal));
    };
    outputs.push(await runInNode(folder, on('node'), hasPlugin(page), clients, signal));
    printed = outputs.join('\n');
  }

  checkResults(modules, printed);
  for (const { place, code } of texts.filter(({ output }) => output)) {
    expect(printed, `the output at ${place}`).toContain(code.trim());
  }
}

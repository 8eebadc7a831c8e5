import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { TestProject } from 'vitest/node';
import { root } from '../../scripts/commands.js';
import { freshInstall, project, tarball } from './packed.ts';

declare module 'vitest' {
  interface ProvidedContext {
    isPacked?: true;
  }
}

/** Packs what was built last, and installs it, once for all the tests of the package. */
export function setup({ vitest }: TestProject): void {
  // Each project of a run calls this.
  if (vitest.getProvidedContext().isPacked) return;
  vitest.provide('isPacked', true);
  const npm = (cwd: string, ...args: string[]) => execFileSync('npm', args, { cwd, stdio: 'pipe' });
  for (const folder of [freshInstall, project]) rmSync(folder, { recursive: true, force: true });
  mkdirSync(freshInstall, { recursive: true });
  npm(root, 'pack', '--ignore-scripts', '--pack-destination', freshInstall);
  renameSync(join(freshInstall, readdirSync(freshInstall)[0]), tarball);
  writeFileSync(join(freshInstall, 'package.json'), '{ "private": true, "type": "module" }');
  npm(freshInstall, 'install', '--prefer-offline', '--no-audit', tarball);
  execFileSync('cp', ['-R', freshInstall, project]);
}

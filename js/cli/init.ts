/** `precept-ecr init`: copies the starter. */
import { execSync } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const PACKAGE = fileURLToPath(new URL('../..', import.meta.url));

function checkEmpty(folder: string): void {
  const found = fs.statSync(folder, { throwIfNoEntry: false });
  if (!found) return;
  if (!found.isDirectory()) throw new Error(`${folder} is a file. Name a new or empty folder.`);
  const [first] = fs.readdirSync(folder);
  if (first)
    throw new Error(`${folder} is not empty: it has ${first}. Name a new or empty folder.`);
}

/** Packs this copy of the package into an empty folder, and gives the file's name. */
function pack(destination: string): string {
  fs.mkdirSync(destination);
  // Through a shell, since npm is a script on Windows. The path stays out of its command line.
  const env = { ...process.env, npm_config_pack_destination: destination };
  execSync('npm pack --ignore-scripts --loglevel=error', { cwd: PACKAGE, env, stdio: 'pipe' });
  return fs.readdirSync(destination)[0];
}

/** The game gets the package as a file of its own, so it installs with no registry that has it. */
function assemble(game: string): void {
  fs.cpSync(join(PACKAGE, 'starter'), game, { recursive: true });
  // npm packs no file of that name.
  fs.renameSync(join(game, 'gitignore'), join(game, '.gitignore'));

  const dependencies = { 'precept-ecr': `file:vendor/${pack(join(game, 'vendor'))}` };
  const path = join(game, 'package.json');
  const { devDependencies, ...rest } = JSON.parse(fs.readFileSync(path, 'utf8'));
  fs.writeFileSync(
    path,
    `${JSON.stringify({ ...rest, dependencies, devDependencies }, null, 2)}\n`,
  );
}

/** Writes a game to a new or empty folder. Nothing is written there until all of it is ready. */
export function init(folder: string): void {
  checkEmpty(folder);
  const draft = fs.mkdtempSync(join(tmpdir(), 'precept-init-'));
  try {
    const game = join(draft, 'game');
    assemble(game);
    fs.cpSync(game, folder, { recursive: true, force: false, errorOnExist: true });
  } finally {
    fs.rmSync(draft, { recursive: true, force: true });
  }
}

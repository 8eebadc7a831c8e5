#!/usr/bin/env node
/** The command `precept-ecr`. */
import { init } from './init.ts';

const USAGE = `Usage: precept-ecr init <folder>

Copies a small game into a new or empty folder, with Vite, a test and the inspector.`;

const args = process.argv.slice(2);
const [command, folder] = args;

if (args.includes('--help') || args.includes('-h')) {
  console.log(USAGE);
} else if (command !== 'init' || args.length !== 2 || !folder || folder.startsWith('-')) {
  console.error(USAGE);
  process.exitCode = 1;
} else {
  try {
    init(folder);
    const place = /^[\w./\\:-]+$/.test(folder) ? folder : `"${folder}"`;
    console.log(`Made a game in ${place}. To play it:\n`);
    console.log(`  cd ${place}\n  npm install\n  npm run dev\n`);
  } catch (error) {
    console.error(`precept-ecr: ${(error as Error).message}`);
    process.exitCode = 1;
  }
}

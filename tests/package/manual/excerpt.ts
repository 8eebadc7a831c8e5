import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from '../../../scripts/commands.js';

/** The folders whose files the tests build and run. */
const TESTED = /^(examples|scenes|starter|tests|web-demo)\//;

const GAP = /^\s*\/\/ \.\.\.$/m;

/** Without indentation or blank lines, and with a line break at each end. */
const linesOf = (text: string) => `\n${text.trim().replace(/\s*\n\s*/g, '\n')}\n`;

/** Throws unless the file has the code's lines, in order, with others only at its gaps. */
export function checkExcerpt(code: string, file: string): void {
  if (!TESTED.test(file)) throw new Error(`${file} is not in a folder of tested code`);
  const whole = linesOf(readFileSync(join(root, file), 'utf8'));
  let position = 0;
  for (const part of code.split(GAP).filter((text) => text.trim())) {
    const lines = linesOf(part);
    const start = whole.indexOf(lines, position);
    if (start < 0) throw new Error(`${file} does not have these lines:${lines}`);
    position = start + lines.length - 1;
  }
}

// Writes the TypeScript in js/generated, which needs no C++ tools.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Failure, root } from './commands.js';

const OP = /^OP\((\w+),\s*'(\w)',\s*"([\w*]*)",\s*(-?\d+)\)/;

/**
 * The opcode table, numbered in the order that the C++ enum has.
 * @param {string} definitions The text of ops.def.
 */
function opsModule(definitions) {
  const lines = definitions.split('\n').filter((line) => /^\s*OP\b/.test(line));
  const entries = lines.map((line, code) => {
    const match = OP.exec(line);
    if (!match) throw new Failure(`core/compiler/ops.def has a malformed line: ${line}`);
    const [, name, result, operands, immediates] = match;
    return `  ${name}: { code: ${code}, result: '${result}', operands: '${operands}', immediates: ${immediates} },\n`;
  });
  return `// Generated from core/compiler/ops.def.\nexport const OPS = {\n${entries.join('')}} as const;\n`;
}

export function generate() {
  const folder = join(root, 'js/generated');
  mkdirSync(folder, { recursive: true });
  const definitions = readFileSync(join(root, 'core/compiler/ops.def'), 'utf8');
  writeFileSync(join(folder, 'ops.ts'), opsModule(definitions));
  for (const core of ['plain', 'threaded']) {
    writeFileSync(
      join(folder, `core-${core}.d.ts`),
      'export default function instantiate(options?: object): Promise<unknown>;\n',
    );
  }
}

// Writes the TypeScript in js/generated, which needs no C++ tools.
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { Failure, root } from './commands.js';

const OP = /^OP\((\w+),\s*'(\w)',\s*"([\w*]*)",\s*(-?\d+)\)/;
const ENUMERATOR = /^ENUMERATOR\(\w+,\s*"([\w-]*)"\)/;
const ABI = /^ABI\((\w+),/;

/** The whole numbers that JavaScript must agree on, by the header that declares them. */
const CONSTANTS = {
  'core/store/entity_id.hpp': [
    'slot_bits',
    'generation_shift',
    'max_entities',
    'last_generation',
    'origin_count',
    'slots_per_origin',
  ],
  'core/store/layout.hpp': ['max_list_length', 'max_buffer_length', 'elements_per_chunk'],
  'core/store/buffer.hpp': ['all_marks'],
  'core/store/geometry.hpp': ['lanes_per_block', 'blocks_per_page', 'slots_per_page'],
  'core/store/record_log.hpp': ['max_backlog', 'max_backlog_values', 'max_awaited_backlog'],
  'core/kernel/frame.hpp': [
    'max_spawn_terms',
    'max_pending_index',
    'lookup_adds',
    'lookup_removes',
    'no_column',
  ],
  'core/kernel/scratch.hpp': ['max_scratch_bytes'],
  'core/compiler/emit_lines.hpp': ['loop_budget'],
  'core/codec/memory_budget.hpp': ['least_budget_bytes', 'budget_per_byte'],
  'core/wire/patch.hpp': ['max_waiting_records'],
  'core/threads/pool.hpp': ['max_threads'],
};

/**
 * The captures of each line of a .def file that calls `macro`.
 * @param {string} path
 * @param {string} macro
 * @param {RegExp} form
 */
function rowsOf(path, macro, form) {
  const call = new RegExp(`^\\s*${macro}\\b`);
  const lines = readFileSync(join(root, path), 'utf8').split('\n');
  return lines
    .filter((line) => call.test(line))
    .map((line) => {
      const match = form.exec(line);
      if (!match) throw new Failure(`${path} has a malformed line: ${line}`);
      return match.slice(1);
    });
}

/** The opcode table, numbered in the order that the C++ enum has. */
function opsModule() {
  const entries = rowsOf('core/compiler/ops.def', 'OP', OP).map(
    ([name, result, operands, immediates], code) =>
      `  ${name}: { code: ${code}, result: '${result}', operands: '${operands}', immediates: ${immediates} },\n`,
  );
  return `// Generated from core/compiler/ops.def.\nexport const OPS = {\n${entries.join('')}} as const;\n`;
}

/** For each .def file of enumerators, their names by number: `table_kinds.def` gives `TABLE_KINDS`. */
function enumsModule() {
  const paths = ['core', 'wasm'].flatMap((folder) =>
    readdirSync(join(root, folder), { recursive: true }).map((file) => `${folder}/${file}`),
  );
  const tables = paths
    .filter((path) => path.endsWith('.def'))
    .sort()
    .flatMap((path) => {
      const names = rowsOf(path, 'ENUMERATOR', ENUMERATOR).map(([name]) =>
        name === '' ? 'undefined' : `'${name}'`,
      );
      if (names.length === 0) return [];
      const table = basename(path, '.def').toUpperCase();
      return `// Generated from ${path}.\nexport const ${table} = [${names.join(', ')}] as const;\n`;
    });
  return tables.join('\n');
}

/** Only the names: the values depend on how the core was compiled, so it reports them. */
function kernelAbiModule() {
  const members = rowsOf('wasm/kernel_abi.def', 'ABI', ABI).map(
    ([name]) => `  readonly ${name}: number;\n`,
  );
  return `// Generated from wasm/kernel_abi.def.\nexport interface KernelAbi {\n${members.join('')}}\n`;
}

/** Their C++ expressions are JavaScript's too, but for how numbers are spelled. */
function constantsModule() {
  const sections = Object.entries(CONSTANTS).map(([path, names]) => {
    const header = readFileSync(join(root, path), 'utf8');
    const lines = names.map((name) => {
      const match = new RegExp(`^inline constexpr \\S+ ${name} = (.+);$`, 'm').exec(header);
      if (!match) throw new Failure(`${path} does not declare ${name}`);
      const value = match[1].replaceAll(/(?<=\d)[U']/g, '').toUpperCase();
      return `export const ${name.toUpperCase()}: number = ${value};\n`;
    });
    return `// Generated from ${path}.\n${lines.join('')}`;
  });
  return sections.join('\n');
}

/**
 * Leaves an unchanged file alone, as a test or the demo's server may be reading it.
 * @param {string} name
 * @param {string} text
 */
function write(name, text) {
  const path = join(root, 'js/generated', name);
  if (!existsSync(path) || readFileSync(path, 'utf8') !== text) writeFileSync(path, text);
}

export function generate() {
  mkdirSync(join(root, 'js/generated'), { recursive: true });
  write('ops.ts', opsModule());
  write('enums.ts', enumsModule());
  write('constants.ts', constantsModule());
  write('kernel-abi.ts', kernelAbiModule());
  const { version } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
  write('version.ts', `export const VERSION = ${JSON.stringify(version)};\n`);
  const core = `export default function instantiate(options?: object): Promise<unknown>;
export const binary: () => Promise<URL | string>;
`;
  const worker = 'export const worker: { url(): URL; text(): Promise<string> };\n';
  write('core-plain.d.ts', core);
  write('core-threaded.d.ts', core + worker);
}

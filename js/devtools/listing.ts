/** A rule's program as text. core/compiler/ops.def says what each operation does. */

import { compileCondition, compileRule } from '../compiler/index.ts';
import type { Op } from '../compiler/ir/node.ts';
import type { RulePlan } from '../define/plan.ts';
import { pathOf, termAt } from '../engines/js-rule/term-tree.ts';
import { CORE_CALLS, STORAGES } from '../generated/enums.ts';
import { OPS } from '../generated/ops.ts';

/** The program of a rule, or of the `when` of one of its lists. */
export interface Listing {
  readonly title: string;
  readonly text: string;
}

interface Instruction {
  readonly op: Op;
  /** The positions of earlier instructions. */
  readonly operands: readonly number[];
  readonly immediates: readonly number[];
}

/** In the order of their codes. */
const OP_NAMES = Object.keys(OPS) as Op[];
/** Strings get handles from here on, where a rule is unlikely to have a number of its own. */
const FIRST_HANDLE = 0x3b9d_1f00;

/** The inverse of compiler/ir/encode.ts. */
function decode(program: Float64Array): Instruction[] {
  const instructions: Instruction[] = [];
  let offset = 0;
  const read = (count: number) => [...program.subarray(offset, (offset += count))];
  while (offset < program.length) {
    const [code, operands, immediates] = read(3);
    instructions.push({
      op: OP_NAMES[code],
      operands: read(operands),
      immediates: read(immediates),
    });
  }
  return instructions;
}

function fieldName(plan: RulePlan, term: number, field: number): string {
  const found = termAt(plan, term);
  return 'data' in found
    ? `${pathOf(plan, term)}.${found.data.fields[field].name}`
    : pathOf(plan, term);
}

/** The names that the first immediates stand for. */
function namesIn(
  plan: RulePlan,
  { op, immediates: [first, second] }: Instruction,
): [name: string, used: number] | undefined {
  if (/^(field|item|store|(\w+_)?element)$/.test(op)) return [fieldName(plan, first, second), 2];
  if (/^((item_)?present|spawned|length|attach|detach|spawn|cancel)$/.test(op)) {
    return [pathOf(plan, first), 1];
  }
  if (/^(peek|load|put)$/.test(op)) return [STORAGES[first], 1];
  return op === 'call' ? [CORE_CALLS[first], 1] : undefined;
}

/** Constants are shown where they are used. */
function print(plan: RulePlan, program: Float64Array, strings: readonly string[]): string {
  const constant = (value: number) => {
    const text = strings[value - FIRST_HANDLE] as string | undefined;
    if (text !== undefined) return JSON.stringify(text);
    return Object.is(value, -0) ? '-0' : String(value);
  };
  const references: string[] = [];
  const lines: string[] = [];
  let values = 0;
  for (const [at, instruction] of decode(program).entries()) {
    const { op, operands, immediates } = instruction;
    if (op === 'number') references[at] = constant(immediates[0]);
    else if (op === 'boolean') references[at] = String(immediates[0] !== 0);
    else if (op === 'visit') references[at] = op;
    else {
      const [name, used] = namesIn(plan, instruction) ?? [[], 0];
      const rest = immediates.slice(used).map(constant);
      const words = [op, name, operands.map((operand) => references[operand])].flat();
      if (rest.length > 0) words.push(`[${rest.join(', ')}]`);
      if (OPS[op].result !== 'e') words.unshift((references[at] = `%${String(values++)}`), '=');
      lines.push(words.join(' '));
    }
  }
  return lines.join('\n');
}

/** Compiles the rule once more, since a world hands its programs to the core. */
export function listingsOf(plan: RulePlan): Listing[] {
  const handles = new Map<string, number>();
  const handleOf = (text: string) => {
    if (!handles.has(text)) handles.set(text, FIRST_HANDLE + handles.size);
    return handles.get(text) as number;
  };
  const listing = (title: string, { program }: { program: Float64Array }) => ({
    title,
    text: print(plan, program, [...handles.keys()]),
  });
  return [
    listing('Listing of one visit', compileRule(plan, handleOf)),
    ...plan.terms.flatMap((term, list) =>
      'when' in term && term.when
        ? listing(
            `Listing of the condition of ${pathOf(plan, list)}`,
            compileCondition(plan, list, handleOf),
          )
        : [],
    ),
  ];
}

/** Reads the value that a command gives to one field. */
import type { FieldPlan } from '../../define/plan.ts';
import type { Machine } from '../evaluation/machine.ts';
import { testChoice } from '../evaluation/tables.ts';
import { positionIn, type HeapObject, type Value, type Variant } from '../evaluation/value.ts';
import { FALSE, TRUE, constantOf, type Node } from '../ir/node.ts';
import { findText, handleNode } from '../evaluation/strings.ts';
import { eachEntry } from '../scratch/memory-objects.ts';
import { describe, reportBad, listOf, type Part } from './command-reader.ts';

/** A field that a command gives: the number to store, and where it is given. */
export interface Given {
  readonly guard: Node;
  readonly node: Node;
}

const WANTED = {
  number: 'a number',
  bool: 'a boolean',
  string: 'a string',
  entity: 'an entity id or null',
};

/** The handle of `undefined` in an object field. */
export const NO_OBJECT = 0;

export const isOmitted = ({ kind }: Variant): boolean => kind === 'undefined' || kind === 'absent';

/** Whichever of the two is given. */
export const mergeGiven = (m: Machine, a: Given | undefined, b: Given): Given =>
  a
    ? { guard: m.graph.either(a.guard, b.guard), node: m.graph.select(b.guard, b.node, a.node) }
    : b;

/** The number that stores the variant, and where it does; `undefined` if its type is wrong. */
function encode(m: Machine, variant: Variant, { kind, options }: FieldPlan): Given | undefined {
  const { graph } = m;
  const always = (node: Node | undefined) => node && { guard: TRUE, node };
  if (kind === 'string') return always(handleNode(m, variant));
  switch (variant.kind) {
    case 'number':
      return kind === 'number' || kind === 'entity' ? always(variant.node) : undefined;
    case 'null':
      return kind === 'entity' ? always(graph.number(0)) : undefined;
    case 'boolean':
      return kind === 'bool' ? always(graph.bit(variant.node)) : undefined;
    case 'string': {
      if (kind !== 'oneOf') return undefined;
      const guard = testChoice(m, variant, (item) => options.includes(item as string));
      return { guard, node: positionIn(graph, variant, options) };
    }
    case 'text': {
      const { found, position } = findText(m, variant.node, options);
      return kind === 'oneOf' ? { guard: found, node: position } : undefined;
    }
    default:
      return undefined;
  }
}

/** Visits what to store for each entry, in order. It reports nothing, so it can follow `commit`. */
export function eachGiven(
  m: Machine,
  object: HeapObject,
  field: FieldPlan,
  visit: (index: Node, node: Node) => void,
  backwards = false,
): void {
  eachEntry(
    m,
    object,
    (index, value) => {
      for (const variant of value) {
        const encoded = encode(m, variant, field);
        if (encoded)
          m.when(variant.guard, () => {
            visit(index, encoded.node);
          });
      }
    },
    backwards,
  );
}

function describeBadOption(variant: Variant, { options }: FieldPlan): string {
  const items = variant.kind === 'string' ? variant.items : [];
  const others = items.filter((item) => !options.includes(item as string));
  return others.length === 1 ? JSON.stringify(others[0]) : 'a string that is not an option';
}

/** @param required whether it is an element of a list or a buffer, which is never `undefined` or `null`. */
export function readField(
  m: Machine,
  part: Part,
  field: FieldPlan,
  required = false,
): Given | undefined {
  const { graph } = m;
  const options = field.options.map((it) => JSON.stringify(it));
  const usual =
    required && field.kind === 'entity'
      ? 'an entity id'
      : WANTED[field.kind as keyof typeof WANTED];
  const wanted = field.kind === 'oneOf' ? `one of ${listOf(options)}` : usual;
  let given: Given | undefined;
  m.site = part.site;
  for (const variant of m.inspect(part.value)) {
    if (isOmitted(variant) && !required) continue;
    const encoded = required && variant.kind === 'null' ? undefined : encode(m, variant, field);
    const found = encoded ? describeBadOption(variant, field) : describe(variant);
    const invalid = graph.not(encoded?.guard ?? FALSE);
    reportBad(m, part, found, wanted, graph.both(variant.guard, invalid));
    if (encoded)
      given = mergeGiven(m, given, { ...encoded, guard: graph.both(variant.guard, encoded.guard) });
  }
  return given;
}

export function elementPart({ path, site }: Part, index: Node, value: Value): Part {
  const known = constantOf(index);
  return {
    value,
    path: [`${path.join('.')}[${known === undefined ? 'index' : String(known)}]`],
    site,
  };
}

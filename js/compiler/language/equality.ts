/** `===` and `==`. */
import { isObject, numberOf } from '../evaluation/conversions.ts';
import type { Machine } from '../evaluation/machine.ts';
import { isNullish, isString, positionIn, type Content, type Value } from '../evaluation/value.ts';
import { FALSE, TRUE, constantOf, truth, type Node } from '../ir/node.ts';
import { handleNode } from '../evaluation/strings.ts';

export const hasString = (value: Value) => value.some(isString);

function strictlyEqual(m: Machine, a: Content, b: Content): Node {
  const { graph } = m;
  if (a.kind === 'text' || b.kind === 'text') {
    const [left, right] = [handleNode(m, a), handleNode(m, b)];
    if (!left || !right) return FALSE;
    return left === right ? TRUE : graph.compare('equal', left, right);
  }
  if (a.kind !== b.kind) return FALSE;
  if ('items' in a && 'items' in b) {
    const [longer, shorter] = a.items.length >= b.items.length ? [a, b] : [b, a];
    const position = positionIn(graph, shorter, longer.items);
    if (position === longer.node) return TRUE;
    return constantOf(position) === -1 ? FALSE : graph.compare('equal', longer.node, position);
  }
  if ('node' in a && 'node' in b) {
    if (a.kind === 'boolean') return graph.select(a.node, b.node, graph.not(b.node));
    if ('ref' in a && 'ref' in b && (a.ref !== b.ref || a.node === b.node))
      return truth(a.ref === b.ref);
    return graph.compare('equal', a.node, b.node);
  }
  if (!('ref' in a && 'ref' in b) || a.ref === b.ref) return TRUE;
  if ('copied' in a.ref && 'copied' in b.ref && a.ref.copied && b.ref.copied) {
    m.moveToMemory(a.kind === 'array' ? 'array' : 'object', a.ref.site);
  }
  return FALSE;
}

export function looselyEqual(m: Machine, a: Content, b: Content): Node {
  if (isNullish(a) || isNullish(b)) return truth(isNullish(a) && isNullish(b));
  const alike = a.kind === b.kind || [isObject, isString].some((test) => test(a) && test(b));
  if (alike) return strictlyEqual(m, a, b);
  return m.graph.compare('equal', numberOf(m, a), numberOf(m, b));
}

export function equals(m: Machine, a: Value, b: Value, equal = strictlyEqual): Node {
  const { graph } = m;
  const [lefts, rights] = [m.inspect(a), m.inspect(b)];
  graph.spend(lefts.length * rights.length);
  return graph.any(
    lefts.flatMap((left) =>
      rights.map((right) => {
        const same = equal(m, left, right);
        return same === FALSE ? FALSE : graph.both(graph.both(left.guard, right.guard), same);
      }),
    ),
  );
}

import { VisitError } from '../interface/visit-error.ts';

/** A member of the rule's list, and the value of the field that orders it. */
export interface Child {
  readonly id: number;
  readonly parent: number;
}

/** Sorts by the count of ancestors among `children`, and otherwise keeps their order. */
export function parentsFirst<T extends Child>(children: readonly T[]): T[] {
  const parents = new Map(children.map(({ id, parent }) => [id, parent]));
  const depths = new Map<number, number>();
  for (const { id } of children) {
    const line = new Set<number>();
    let at = id;
    for (; parents.has(at) && !depths.has(at); at = parents.get(at) as number) {
      if (line.has(at)) {
        const problem = `parentsFirst found a cycle: entity ${String(at)} is its own ancestor`;
        throw new VisitError(`failed: ${problem}`, 'rule-failed');
      }
      line.add(at);
    }
    let depth = depths.get(at) ?? -1;
    for (const descendant of [...line].reverse()) depths.set(descendant, ++depth);
  }
  const depthOf = ({ id }: Child) => depths.get(id) as number;
  return [...children].sort((a, b) => depthOf(a) - depthOf(b));
}

import { FALSE, TRUE, type Node } from '../ir/node.ts';
import { LIMITS } from '../limits.ts';
import type { Syntax } from '../source/source.ts';
import { mergeCell, type Cell, type Key } from './cells.ts';
import type { Machine } from './machine.ts';
import {
  ABSENT,
  NOTHING,
  choice,
  guardOf,
  identityOf,
  isInMemory,
  localOf,
  positionIn,
  unite,
  type Choice,
  type Content,
  type InputValue,
  type HeapObject,
  type InMemory,
  type Value,
  type Variant,
} from './value.ts';

/** An array that gets longer in more rounds than this is taken to have no bound. */
const MAX_GROWTHS = 2;

/** Stands for whichever object or array, made in a pass, one variable holds as the pass ends. */
interface Allocation {
  readonly form: 'allocation';
  readonly kind: 'object' | 'array';
  readonly site: Syntax | undefined;
  readonly shapes: Map<Key, Shape>;
  copied: boolean;
  /** How often it has gained keys. */
  growths: number;
}

type ShapeCase =
  | { readonly form: 'scalar'; readonly kind: 'number' | 'boolean' | 'text' }
  | { readonly form: 'listed'; readonly content: InputValue | InMemory | HeapObject }
  | { readonly form: 'choice'; readonly kind: Choice['kind']; items: readonly unknown[] }
  | { readonly form: 'fixed'; readonly content: Content }
  | Allocation;

/** The variants that a variable may hold in any pass of a loop. It fixes which nodes carry them. */
export type Shape = Map<unknown, ShapeCase>;

function lostFrom(content: Content): Content {
  const { kind } = content;
  if (kind === 'loopOutput') return { kind: 'lost', cause: ['array', content.ref.origin] };
  if (kind === 'object' || kind === 'array')
    return { kind: 'lost', cause: [kind, content.ref.site] };
  return kind === 'lost' ? content : { kind: 'lost' };
}

/** Converts between the values that cross from one pass to the next, and flat lists of nodes. */
export class Shapes {
  /** Whether `widen` or `markCopies` has altered a shape since `startRound`. */
  grew = false;
  readonly #m: Machine;
  /** What has this id or a greater one was made inside the loop. */
  readonly #firstId: number;
  readonly #owners = new Map<number, Allocation[]>();

  constructor(m: Machine, firstId: number) {
    this.#m = m;
    this.#firstId = firstId;
  }

  startRound(): void {
    this.grew = false;
    this.#owners.clear();
  }

  /** Makes room in `shape` for `value`. */
  widen(shape: Shape, value: Value, depth = 0): void {
    for (const [key, variants] of this.#group(value, depth)) {
      const [first] = variants;
      if (!first) continue;
      let shapeCase = shape.get(key);
      if (!shapeCase) {
        shape.set(key, (shapeCase = this.#newCase(key, first)));
        this.grew = true;
      }
      if (shapeCase.form === 'choice' && 'items' in first) {
        const items = unite(this.#m.graph, shapeCase.items, first.items);
        this.grew ||= items !== shapeCase.items;
        this.#m.layouts.noteGained(shapeCase, items.slice(shapeCase.items.length));
        shapeCase.items = items;
      } else if (shapeCase.form === 'allocation') {
        this.#widenAllocation(shapeCase, variants, depth);
      }
    }
  }

  /**
   * Each variable gets an object of its own, so one that several hold, or that was also pushed,
   * becomes copies. Returns `grew`.
   */
  markCopies(pushed: ReadonlySet<number>): boolean {
    for (const [id, owners] of this.#owners) {
      if (owners.length > 1 || pushed.has(id))
        for (const allocation of owners) this.#markCopied(allocation);
    }
    return this.grew;
  }

  /** Where in the source the carried arrays and objects are made. Arrays come first. */
  allocationSites() {
    const all = [...this.#owners.values()].flat().map((it) => [it.kind, it.site] as const);
    return all.sort(([a], [b]) => Number(a === 'object') - Number(b === 'object'));
  }

  /** Appends the nodes that describe `value`, which fits `shape`. */
  flatten(shape: Shape, value: Value, nodes: Node[], depth = 0): void {
    const { graph } = this.#m;
    const groups = this.#group(value, depth);
    for (const [position, [key, shapeCase]] of [...shape].entries()) {
      const variants = groups.get(key) ?? [];
      const [first] = variants;
      if (position < shape.size - 1)
        nodes.push(guardOf(graph, value, (it) => variants.includes(it)));
      if (shapeCase.form === 'scalar' || shapeCase.form === 'listed') {
        const filler = key === 'boolean' ? FALSE : graph.number(0);
        nodes.push(first && 'node' in first ? first.node : filler);
      } else if (shapeCase.form === 'choice') {
        const chosen = first && 'items' in first;
        nodes.push(chosen ? positionIn(graph, first, shapeCase.items) : graph.number(0));
      } else if (shapeCase.form === 'allocation') {
        const cell = this.#contents(variants);
        for (const [name, inner] of shapeCase.shapes) {
          this.flatten(inner, cell ? (cell.get(name) ?? ABSENT) : NOTHING, nodes, depth + 1);
        }
      }
    }
  }

  /** The reverse of `flatten`. */
  build(shape: Shape, take: () => Node): Value {
    const { graph } = this.#m;
    let noEarlier = TRUE;
    return [...shape.values()].map((shapeCase, position): Variant => {
      const flag = position < shape.size - 1 ? take() : TRUE;
      const guard = graph.both(noEarlier, flag);
      noEarlier = graph.both(noEarlier, graph.not(flag));
      switch (shapeCase.form) {
        case 'scalar':
          return { kind: shapeCase.kind, node: take(), guard };
        case 'listed':
          return { ...shapeCase.content, node: take(), guard };
        case 'choice':
          return { ...choice(graph, shapeCase.kind, shapeCase.items, take()), guard };
        case 'fixed':
          return { ...shapeCase.content, guard };
        case 'allocation': {
          const cell = new Map(
            [...shapeCase.shapes].map(([key, it]) => [key, this.build(it, take)]),
          );
          const ref = { id: this.#m.newCell(cell), site: shapeCase.site, copied: shapeCase.copied };
          this.#m.arraySites.set(ref.id, ref.site);
          return { kind: shapeCase.kind, ref, guard };
        }
      }
    });
  }

  /** The variants, by the key of the case that stands for them. */
  #group(value: Value, depth: number): Map<unknown, Variant[]> {
    this.#m.graph.spend(1 + value.length);
    const groups = new Map<unknown, Variant[]>();
    for (const variant of value) {
      let key = identityOf(variant);
      if ('ref' in variant && 'id' in variant.ref && variant.ref.id >= this.#firstId) {
        key = localOf(variant) && depth < LIMITS.carriedDepth ? variant.kind : 'lost';
      }
      const group = groups.get(key) ?? [];
      group.push(variant);
      groups.set(key, group);
    }
    return groups;
  }

  #newCase(key: unknown, content: Content): ShapeCase {
    const { kind } = content;
    if (key === 'lost') return { form: 'fixed', content: lostFrom(content) };
    if (key === 'object' || key === 'array') {
      const site = localOf(content)?.site;
      return { form: 'allocation', kind: key, site, shapes: new Map(), copied: false, growths: 0 };
    }
    if (kind === 'number' || kind === 'boolean' || kind === 'text') return { form: 'scalar', kind };
    if ((content.kind === 'input' || content.kind === 'list') && content.ref.listed) {
      return { form: 'listed', content };
    }
    if (isInMemory(content) || content.kind === 'heapObject') return { form: 'listed', content };
    if ('items' in content) return { form: 'choice', kind: content.kind, items: content.items };
    return { form: 'fixed', content };
  }

  #widenAllocation(allocation: Allocation, variants: Value, depth: number): void {
    for (const local of variants.map(localOf)) {
      if (!local) continue;
      if (local.copied) this.#markCopied(allocation);
      const owners = this.#owners.get(local.id) ?? [];
      owners.push(allocation);
      this.#owners.set(local.id, owners);
    }
    const cell = this.#contents(variants) ?? new Map<Key, Value>();
    if (
      allocation.kind === 'array' &&
      cell.size > allocation.shapes.size &&
      ++allocation.growths > MAX_GROWTHS
    ) {
      this.#m.moveToMemory('array', allocation.site);
    }
    for (const key of new Set([...allocation.shapes.keys(), ...cell.keys()])) {
      const shape = allocation.shapes.get(key) ?? new Map<unknown, ShapeCase>();
      allocation.shapes.set(key, shape);
      this.widen(shape, cell.get(key) ?? ABSENT, depth + 1);
    }
  }

  #markCopied(allocation: Allocation): void {
    this.grew ||= !allocation.copied;
    allocation.copied = true;
  }

  /** The contents of whichever of these objects the value is. */
  #contents(variants: Value): Cell | undefined {
    return variants.reduceRight<Cell | undefined>((rest, variant) => {
      const local = localOf(variant);
      if (!local) return rest;
      const cell = this.#m.cell(local.id);
      return rest ? mergeCell(this.#m.graph, variant.guard, cell, rest) : cell;
    }, undefined);
  }
}

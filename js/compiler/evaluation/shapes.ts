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
  type Handed,
  type HeapObject,
  type InMemory,
  type Value,
  type Variant,
} from './value.ts';

/** An array that gets longer in more rounds than this is taken to have no bound. */
const MAX_GROWTHS = 2;

/** Stands for whichever object or array, made in a pass, one place holds as the pass ends. */
interface Made {
  readonly form: 'made';
  readonly kind: 'object' | 'array';
  readonly site: Syntax | undefined;
  readonly shapes: Map<Key, Shape>;
  copied: boolean;
  /** How often it has gained keys. */
  growths: number;
}

type Member =
  | { readonly form: 'scalar'; readonly kind: 'number' | 'boolean' | 'text' }
  | { readonly form: 'listed'; readonly content: Handed | InMemory | HeapObject }
  | { readonly form: 'choice'; readonly kind: Choice['kind']; items: readonly unknown[] }
  | { readonly form: 'fixed'; readonly content: Content }
  | Made;

/** The variants that a place may hold in any pass of a loop. It fixes which nodes carry them. */
export type Shape = Map<unknown, Member>;

function lostFrom(content: Content): Content {
  const { kind } = content;
  if (kind === 'run') return { kind: 'lost', cause: ['array', content.ref.origin] };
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
  readonly #owners = new Map<number, Made[]>();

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
      let member = shape.get(key);
      if (!member) {
        shape.set(key, (member = this.#newMember(key, first)));
        this.grew = true;
      }
      if (member.form === 'choice' && 'items' in first) {
        const items = unite(this.#m.graph, member.items, first.items);
        this.grew ||= items !== member.items;
        this.#m.layouts.noteGained(member, items.slice(member.items.length));
        member.items = items;
      } else if (member.form === 'made') {
        this.#widenMade(member, variants, depth);
      }
    }
  }

  /**
   * Each place gets an object of its own, so one that several places hold, or that was also pushed,
   * becomes copies. Returns `grew`.
   */
  markCopies(pushed: ReadonlySet<number>): boolean {
    for (const [id, owners] of this.#owners) {
      if (owners.length > 1 || pushed.has(id)) for (const made of owners) this.#markCopied(made);
    }
    return this.grew;
  }

  /** Arrays come first. */
  madeSites() {
    const all = [...this.#owners.values()].flat().map((it) => [it.kind, it.site] as const);
    return all.sort(([a], [b]) => Number(a === 'object') - Number(b === 'object'));
  }

  /** Appends the nodes that describe `value`, which fits `shape`. */
  flatten(shape: Shape, value: Value, nodes: Node[], depth = 0): void {
    const { graph } = this.#m;
    const groups = this.#group(value, depth);
    for (const [position, [key, member]] of [...shape].entries()) {
      const variants = groups.get(key) ?? [];
      const [first] = variants;
      if (position < shape.size - 1)
        nodes.push(guardOf(graph, value, (it) => variants.includes(it)));
      if (member.form === 'scalar' || member.form === 'listed') {
        const filler = key === 'boolean' ? FALSE : graph.number(0);
        nodes.push(first && 'node' in first ? first.node : filler);
      } else if (member.form === 'choice') {
        const chosen = first && 'items' in first;
        nodes.push(chosen ? positionIn(graph, first, member.items) : graph.number(0));
      } else if (member.form === 'made') {
        const cell = this.#contents(variants);
        for (const [name, inner] of member.shapes) {
          this.flatten(inner, cell ? (cell.get(name) ?? ABSENT) : NOTHING, nodes, depth + 1);
        }
      }
    }
  }

  /** The reverse of `flatten`. */
  build(shape: Shape, take: () => Node): Value {
    const { graph } = this.#m;
    let noEarlier = TRUE;
    return [...shape.values()].map((member, position): Variant => {
      const flag = position < shape.size - 1 ? take() : TRUE;
      const guard = graph.both(noEarlier, flag);
      noEarlier = graph.both(noEarlier, graph.not(flag));
      switch (member.form) {
        case 'scalar':
          return { kind: member.kind, node: take(), guard };
        case 'listed':
          return { ...member.content, node: take(), guard };
        case 'choice':
          return { ...choice(graph, member.kind, member.items, take()), guard };
        case 'fixed':
          return { ...member.content, guard };
        case 'made': {
          const cell = new Map([...member.shapes].map(([key, it]) => [key, this.build(it, take)]));
          const ref = { id: this.#m.newCell(cell), site: member.site, copied: member.copied };
          this.#m.arraySites.set(ref.id, ref.site);
          return { kind: member.kind, ref, guard };
        }
      }
    });
  }

  /** The variants, by the key of the member that stands for them. */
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

  #newMember(key: unknown, content: Content): Member {
    const { kind } = content;
    if (key === 'lost') return { form: 'fixed', content: lostFrom(content) };
    if (key === 'object' || key === 'array') {
      const site = localOf(content)?.site;
      return { form: 'made', kind: key, site, shapes: new Map(), copied: false, growths: 0 };
    }
    if (kind === 'number' || kind === 'boolean' || kind === 'text') return { form: 'scalar', kind };
    if ((content.kind === 'input' || content.kind === 'list') && content.ref.listed) {
      return { form: 'listed', content };
    }
    if (isInMemory(content) || content.kind === 'heapObject') return { form: 'listed', content };
    if ('items' in content) return { form: 'choice', kind: content.kind, items: content.items };
    return { form: 'fixed', content };
  }

  #widenMade(made: Made, variants: Value, depth: number): void {
    for (const local of variants.map(localOf)) {
      if (!local) continue;
      if (local.copied) this.#markCopied(made);
      const owners = this.#owners.get(local.id) ?? [];
      owners.push(made);
      this.#owners.set(local.id, owners);
    }
    const cell = this.#contents(variants) ?? new Map<Key, Value>();
    if (made.kind === 'array' && cell.size > made.shapes.size && ++made.growths > MAX_GROWTHS) {
      this.#m.moveToMemory('array', made.site);
    }
    for (const key of new Set([...made.shapes.keys(), ...cell.keys()])) {
      const shape = made.shapes.get(key) ?? new Map<unknown, Member>();
      made.shapes.set(key, shape);
      this.widen(shape, cell.get(key) ?? ABSENT, depth + 1);
    }
  }

  #markCopied(made: Made): void {
    this.grew ||= !made.copied;
    made.copied = true;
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

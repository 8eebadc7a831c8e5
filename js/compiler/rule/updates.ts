/** Reads the fields that a command gives to a component, a resource or an event's record. */
import {
  isBuffer,
  isContainer,
  type DataPlan,
  type PropertyPlan,
  type Stored,
} from '../../define/plan.ts';
import { isAnyArray } from '../evaluation/outer-values.ts';
import type { Machine } from '../evaluation/machine.ts';
import {
  isInMemory,
  numberValue,
  only,
  presenceOf,
  type HeapObject,
  type Value,
  type Variant,
} from '../evaluation/value.ts';
import { FALSE, TRUE, constantOf, type Node } from '../ir/node.ts';
import { fixedElements, isUnconditional, sizeOf, slotsOf } from '../language/arrays.ts';
import { readElement, readIndexed } from '../language/elements.ts';
import { entriesOf, numberNamed, type Entry } from '../language/entries.ts';
import { namedProperties } from '../language/properties.ts';
import { copyOf } from '../language/spread.ts';
import { LIMITS } from '../limits.ts';
import { assignElement, newTyped } from '../scratch/memory-arrays.ts';
import { eachEntry } from '../scratch/memory-objects.ts';
import { load, readSpan } from '../scratch/memory.ts';
import {
  describe,
  readRecord,
  recordsOnly,
  reportBad,
  reportOthers,
  supposing,
  whereArray,
  whereRecord,
  type Part,
} from './command-reader.ts';
import { readBuffer, readList, type BufferWrite } from './container-updates.ts';
import {
  NO_OBJECT,
  isOmitted,
  mergeGiven,
  eachGiven,
  readField,
  elementPart,
  type Given,
} from './field-values.ts';
import { refuseObjectField } from './fields.ts';

/** An element that a command gives to a long array field, whose index is in range but not constant. */
interface GivenElement extends Given {
  readonly first: number;
  readonly length: number;
  readonly index: Node;
}

/** Any number of elements of an array field, all valid, which an object in memory gives. */
export interface GivenEntries {
  readonly guard: Node;
  readonly first: number;
  readonly length: number;
  readonly object: HeapObject;
}

/** What one command gives to a definition. On any path, it gives each field at most once. */
interface Update {
  readonly data: DataPlan;
  /** Where the command is an object of fields. */
  readonly guard: Node;
  readonly fields: (Given | undefined)[];
  readonly elements: GivenElement[];
  /** Empty unless the update was read `inPlace`. */
  readonly entries: GivenEntries[];
  readonly buffers: BufferWrite[];
}

/** Reads the command for one array field into an update. */
class ArrayUpdateReader {
  readonly #m: Machine;
  readonly #part: Part;
  readonly #update: Update;
  readonly #first: number;
  readonly #length: number;

  constructor(m: Machine, part: Part, update: Update, first: number, length: number) {
    this.#m = m;
    this.#part = part;
    this.#update = update;
    this.#first = first;
    this.#length = length;
  }

  read(): void {
    const m = this.#m;
    const { graph } = m;
    for (const variant of m.inspect(this.#part.value)) {
      if (isOmitted(variant)) continue;
      const [whole, sparse] = [whereArray(m, variant, isAnyArray), whereRecord(m, variant)];
      this.#report(
        describe(variant),
        graph.both(variant.guard, graph.not(graph.either(whole, sparse))),
      );
      this.#within(whole, (guard) => {
        this.#readWhole(only(variant), guard);
      });
      this.#within(sparse, (guard) => {
        this.#readSparse(recordsOnly(variant), guard);
      });
    }
  }

  #within(condition: Node, read: (guard: Node) => void): void {
    const m = this.#m;
    const guard = m.graph.both(this.#update.guard, m.decide(condition));
    supposing(m, condition, () => {
      if (m.isLive()) read(guard);
    });
  }

  #report(found: string, where: Node): void {
    const [length, last] = [String(this.#length), String(this.#length - 1)];
    const wanted = `an array of ${length}, or { [index]: value } with indices from 0 to ${last}`;
    reportBad(this.#m, this.#part, found, wanted, where);
  }

  #readWhole(array: Value, guard: Node): void {
    const m = this.#m;
    const { graph } = m;
    const [source] = array;
    const copy = isInMemory(source) ? source : copyOf(m, array);
    const fits = graph.is(sizeOf(m, only(copy)), this.#length);
    this.#report('an array of another length', graph.not(fits));
    supposing(m, fits, () => {
      const slots = copy.kind === 'array' ? slotsOf(m, copy.ref) : [];
      const read = (index: Node) =>
        copy.kind === 'array' ? readElement(m, copy.ref, index) : readIndexed(m, copy, index);
      const elements = slots.every((it) => isUnconditional(m, it)) ? fixedElements(m, slots) : [];
      for (let at = 0; at < this.#length && m.isLive(); at++) {
        const index = graph.number(at);
        this.#give({ guard, index, value: elements.at(at) ?? read(index) });
      }
    });
  }

  #readSparse(object: Variant, guard: Node): void {
    const m = this.#m;
    const { graph } = m;
    const named = [...namedProperties(m, object)].map(([key, value]) => ({
      guard: presenceOf(graph, value),
      index: graph.number(numberNamed(key) ?? NaN),
      value,
    }));
    const computed = object.kind === 'object' ? entriesOf(m, object.ref) : [];
    for (const [position, entry] of [...named, ...computed].entries()) {
      const inRange = graph.isIndex(entry.index, graph.number(this.#length));
      this.#report('an index outside the array', graph.both(entry.guard, graph.not(inRange)));
      const replaced = computed
        .slice(Math.max(0, position + 1 - named.length))
        .map((it) => graph.both(it.guard, graph.compare('equal', it.index, entry.index)));
      const stands = graph.both(graph.both(entry.guard, inRange), graph.not(graph.any(replaced)));
      supposing(m, stands, () => {
        if (m.isLive()) this.#give({ ...entry, guard: graph.both(guard, stands) });
      });
    }
    if (object.kind !== 'heapObject') return;
    eachEntry(m, object, (index, value) => {
      this.#report(
        'an index outside the array',
        graph.not(graph.within(index, graph.number(this.#length))),
      );
      readField(m, elementPart(this.#part, index, value), this.#update.data.fields[this.#first]);
    });
    this.#update.entries.push({ guard, first: this.#first, length: this.#length, object });
  }

  #give({ guard, index, value }: Entry): void {
    const [m, first, length] = [this.#m, this.#first, this.#length];
    const { data, fields, elements } = this.#update;
    const known = constantOf(index);
    const given = readField(m, elementPart(this.#part, index, value), data.fields[first]);
    if (!given) return;
    const element = {
      node: given.node,
      guard: m.graph.both(guard, given.guard),
      first,
      length,
      index,
    };
    if (known === undefined && length > LIMITS.selectedElements) elements.push(element);
    else spread(m, element, fields);
  }
}

/** Gives the element to each of the fields that it may be. */
function spread(m: Machine, element: GivenElement, fields: Update['fields']): void {
  const { graph } = m;
  const { first, length, index, node } = element;
  const known = constantOf(index);
  for (const at of known === undefined ? Array(length).keys() : [known]) {
    const guard = graph.both(element.guard, graph.is(index, at));
    if (guard !== FALSE) fields[first + at] = mergeGiven(m, fields[first + at], { guard, node });
  }
}

/** `spread` for the entries of objects in memory. Its cost grows with the length of the field. */
function spreadEntries(m: Machine, { data, entries }: Update, fields: Update['fields']): void {
  const { graph } = m;
  for (const { guard, first, length, object } of entries) {
    supposing(m, guard, () => {
      const flags = newTyped(m, 'u8', graph.number(length));
      const values = newTyped(m, 'f64', graph.number(length));
      eachGiven(m, object, data.fields[first], (index, node) => {
        assignElement(m, flags, index, numberValue(graph.number(1)));
        assignElement(m, values, index, numberValue(node));
      });
      for (let at = 0; at < length; at++) {
        const [flag, node] = [flags, values].map((it) =>
          load(m, it.ref.storage, {
            address: readSpan(m, it.node).address,
            index: graph.number(at),
          }),
        );
        fields[first + at] = mergeGiven(m, fields[first + at], {
          guard: graph.both(guard, graph.truthy(flag)),
          node,
        });
      }
    });
  }
}

function readPropertyUpdate(m: Machine, part: Part, update: Update, property: PropertyPlan): void {
  const { data, fields, guard } = update;
  const { name, first, length } = property;
  const field = data.fields[first];
  m.site = part.site;
  if (isBuffer(field)) {
    update.buffers.push(...readBuffer(m, part, field, first));
  } else if (field.kind === 'object') {
    if (!m.inspect(part.value).every(isOmitted)) refuseObjectField(m, 'sets', data, name);
  } else if (length === undefined) {
    const given = isContainer(field) ? readList(m, part, field) : readField(m, part, field);
    fields[first] = given && { ...given, guard: m.graph.both(guard, given.guard) };
  } else {
    new ArrayUpdateReader(m, part, update, first, length).read();
  }
}

/**
 * Reads the part where it is an object of fields.
 * @param inPlace whether the caller stores the update's `entries` itself.
 */
export function readFields(m: Machine, part: Part, data: DataPlan, inPlace = false): Update {
  const names = data.properties.map((it) => it.name);
  const { guard, member } = readRecord(m, part, data.name, names);
  const update: Update = { data, guard, fields: [], elements: [], entries: [], buffers: [] };
  supposing(m, guard, () => {
    for (const property of data.properties)
      readPropertyUpdate(m, member(property.name), update, property);
  });
  if (inPlace) return update;
  spreadEntries(m, update, update.fields);
  return { ...update, entries: [] };
}

/** Reads a command for a component or resource: some fields, or `null`. */
export function readUpdate(m: Machine, part: Part, data: DataPlan, inPlace = false): Update {
  const removable = data.purpose.scope !== 'local';
  const wanted = `an object of fields${removable ? ', or null' : ': a local is never removed'}`;
  reportOthers(m, part, wanted, (it) =>
    it.kind === 'null' && removable ? it.guard : whereRecord(m, it),
  );
  return readFields(m, part, data, inPlace);
}

/** Every field's value, given or else default. They matter only where `needed` holds. */
export function withDefaults(
  m: Machine,
  update: Update,
  needed: Node,
  defaults: readonly Stored[] = update.data.fields.map((it) => it.initial),
): Node[] {
  const { graph } = m;
  const { data, fields, elements } = update;
  const all = [...fields];
  spreadEntries(m, update, all);
  for (const element of elements) spread(m, element, all);
  return defaults.map((initial, position) => {
    const given = all.at(position);
    const guard = given ? m.decide(given.guard) : FALSE;
    if (given && guard === TRUE) return given.node;
    if (
      typeof initial === 'object' &&
      'object' in initial &&
      initial.object !== undefined &&
      needed !== FALSE
    ) {
      refuseObjectField(m, 'gives a default to', data, data.fields[position].name);
    }
    const stored = typeof initial === 'string' ? m.handleOf(initial) : initial;
    const fallback = graph.number(typeof stored === 'number' ? stored : NO_OBJECT);
    // `wide` keeps a default exact when it meets a single in fast precision.
    return given ? graph.select(guard, graph.compute('wide', given.node), fallback) : fallback;
  });
}

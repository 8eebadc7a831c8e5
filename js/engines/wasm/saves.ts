/** Carries saves between JavaScript and the core's scratch area. */

import type { Address } from './core/bindings.ts';
import { checkLimit, LIMITS } from '../../define/limits.ts';
import { elementsOf, listText } from '../../define/containers.ts';
import { isContainer, type ContainerPlan } from '../../define/plan.ts';
import type { Boxed, FieldPlan, PropertyPlan, Stored } from '../../define/plan.ts';
import { codeUnits, COLUMN_TYPES, textOf } from '../../define/typed-arrays.ts';
import { typeName } from '../../define/versions.ts';
import type { EngineCheckpoint } from '../interface/engine.ts';
import {
  FrozenObjects,
  objectOfText,
  textOfObject,
  type ObjectPlace,
} from '../interface/objects.ts';
import { savedProperties, savedTable, type SavedTable } from '../interface/tables.ts';
import { CONTAINERS, FIELD_TYPES, SAVINGS, TABLE_KINDS } from '../../generated/enums.ts';
import type { Bridge } from './bridge.ts';
import { DOUBLE_BYTES, type Channel } from './channel.ts';
import { ReplyReader } from './packed.ts';

const UNIT_VALUES = 2 ** 16;

/** Runs `work` with these bytes in the scratch area, and empties that afterwards. */
function withScratch<Result>(channel: Channel, bytes: Uint8Array, work: () => Result): Result {
  const { core, world, heap } = channel;
  try {
    const address = channel.check(core._precept_resize_scratch(world, bytes.length));
    if (address !== 0) heap.upTo(address + bytes.length).bytes.set(bytes, address);
    return work();
  } finally {
    core._precept_resize_scratch(world, 0);
  }
}

const copyScratch = (channel: Channel, result: Address) => new ReplyReader(channel, result).bytes();

/** Reads the core's lists of objects: see `_precept_objects`. */
function readObjects<Item>(
  { channel, definitions }: Bridge,
  result: Address,
  read: (place: ObjectPlace, handle: number, last: number, text: () => string) => Item,
): Item[] {
  const units = new Uint16Array(copyScratch(channel, result).buffer);
  const items: Item[] = [];
  let next = 0;
  const word = () => units[next++] + units[next++] * UNIT_VALUES;
  while (next < units.length) {
    const data = definitions.planOf(word(), word());
    const [field, handle, last] = [data.fields[word()], word(), word()];
    items.push(
      read({ data, field }, handle, last, () => textOf(units.subarray(next, (next += last)))),
    );
  }
  return items;
}

/** The objects in fields that saves hold, or with `'bytes'` only those with codecs. */
export function heldObjects(bridge: Bridge, least: 'data' | 'bytes') {
  const { channel, handles, definitions } = bridge;
  if (!(least === 'data' ? handles.inUse : definitions.haveCodecs)) return [];
  return withScratch(channel, new Uint8Array(), () =>
    readObjects(
      bridge,
      channel.core._precept_objects(channel.world, SAVINGS.indexOf(least)),
      (place, handle, row) => {
        const boxed = handles.decode(place.field, handle) as Boxed;
        return { ...place, handle, row, boxed };
      },
    ),
  );
}

export function save(bridge: Bridge, objects = true): Uint8Array {
  const texts = new Map<number, string>();
  let length = 0;
  for (const held of objects ? heldObjects(bridge, 'data') : []) {
    if (texts.has(held.handle)) continue;
    const text = textOfObject(held, held.boxed);
    texts.set(held.handle, text);
    checkLimit((length += 4 + text.length), LIMITS.saveBytes, 'a save', 'bytes');
  }
  const units = new Uint16Array(length);
  let next = 0;
  for (const [handle, text] of texts) {
    for (const word of [handle, text.length]) {
      units[next++] = word;
      units[next++] = word / UNIT_VALUES;
    }
    for (let at = 0; at < text.length; at++) units[next++] = text.charCodeAt(at);
  }
  const { channel } = bridge;
  return withScratch(channel, new Uint8Array(units.buffer), () =>
    copyScratch(channel, channel.core._precept_save(channel.world)),
  );
}

/** Loads the save in the scratch area. Objects are made before anything changes, as a codec may throw. */
function loadScratch(bridge: Bridge, maxBytes: number): void {
  const { channel, handles } = bridge;
  const objects = readObjects(
    bridge,
    channel.core._precept_read_save(channel.world, maxBytes),
    (place, handle, _length, text) => ({ handle, boxed: objectOfText(place, text()) }),
  );
  channel.check(channel.core._precept_load(channel.world));
  for (const { handle, boxed } of objects) handles.bind(handle, boxed);
}

export function load(bridge: Bridge, bytes: Uint8Array, maxBytes: number): void {
  withScratch(bridge.channel, bytes, () => loadScratch(bridge, maxBytes));
}

/** A game may make one in every tick, so it is one small object unless fields have codecs. */
export class CoreCheckpoint implements EngineCheckpoint {
  readonly #bridge: Bridge;
  readonly #number: number;
  #frozen: FrozenObjects<number> | undefined;

  constructor(bridge: Bridge) {
    const { channel, definitions } = (this.#bridge = bridge);
    if (definitions.haveCodecs) {
      this.#frozen = new FrozenObjects();
      for (const held of heldObjects(bridge, 'bytes')) this.#frozen.add(held.handle, held);
    }
    this.#number = channel.check(channel.core._precept_checkpoint(channel.world));
  }

  restore(whole = false): void {
    const { channel, definitions, handles, loops } = this.#bridge;
    const objects = this.#frozen?.thaw((plan) => definitions.current(plan)) ?? [];
    loops.beforeChange();
    channel.check(channel.core._precept_restore(channel.world, this.#number, whole));
    for (const [handle, boxed] of objects) handles.bind(handle, boxed);
  }

  release(): void {
    const { channel } = this.#bridge;
    channel.check(channel.core._precept_release(channel.world, this.#number));
    this.#frozen = undefined;
  }
}

/** Appends to each row its count of the elements, which lie end to end. */
function readContainers(
  field: ContainerPlan,
  counts: number[],
  elements: Float64Array,
  rows: Stored[][],
): void {
  let next = 0;
  counts.forEach((count, row) => {
    const own = elements.subarray(next, (next += count));
    const Type = COLUMN_TYPES[field.element.storage];
    rows[row].push(field.kind === 'list' ? listText(field, own) : { values: new Type(own) });
  });
}

export function readTables(channel: Channel, bytes: Uint8Array, onlyLocals = false): SavedTable[] {
  const { buffer } = withScratch(channel, bytes, () =>
    copyScratch(channel, channel.core._precept_flatten_save(channel.world, onlyLocals)),
  );
  const flat = new Float64Array(buffer, 0, buffer.byteLength / DOUBLE_BYTES);
  let next = 0;
  const number = () => flat[next++];
  const repeat = <Item>(read: () => Item) => Array.from({ length: number() }, read);
  const list = () => repeat(number);
  const decoder = new TextDecoder('utf-8', { ignoreBOM: true });
  const name = () => decoder.decode(new Uint8Array(list()));

  const strings = repeat(() => textOf(new Uint16Array(list())));
  return repeat(() => {
    const head = [TABLE_KINDS[number()], name(), list(), list()] as const;
    const rows = head[3].map((): Stored[] => []);
    const fields: FieldPlan[] = [];
    const properties = repeat((): PropertyPlan => {
      const property = { name: name(), first: fields.length };
      const [type, container] = [FIELD_TYPES[number()], CONTAINERS[number()]];
      const [length, options, values] = [number(), list(), list()];
      const elements = flat.subarray(next + 1, (next += 1 + flat[next]));
      const isNumber = /\d/.test(type);
      const isObject = type === 'object' || type === 'bytes';
      const field = {
        kind: isNumber ? 'number' : isObject ? 'object' : type,
        saving: type === 'bytes' ? type : undefined,
        storage: isNumber ? type : type === 'entity' ? 'f64' : 'u8',
        options: options.map((position) => strings[position]),
      } as unknown as FieldPlan;
      if (container) {
        const bufferLength = container === 'buffer' ? length : undefined;
        const plan = { ...field, kind: container, element: field, length: bufferLength };
        fields.push(plan);
        readContainers(plan, values, elements, rows);
        return { ...property, length: undefined };
      }
      // Without rows, nothing in the save pays for an array's length.
      do fields.push(field);
      while (rows.length > 0 && fields.length < property.first + length);
      values.forEach((value, at) => {
        rows[at % rows.length].push(isObject || type === 'string' ? strings[value] : value);
      });
      return { ...property, length: length === 0 ? undefined : length };
    });
    return savedTable(...head, { fields, properties }, rows);
  });
}

export function loadTables(bridge: Bridge, tables: readonly SavedTable[], maxBytes: number): void {
  const texts: string[] = [];
  const positions = new Map<string, number>();
  const position = (value: Stored) => {
    if (typeof value !== 'string') return value as number;
    if (!positions.has(value)) positions.set(value, texts.push(value) - 1);
    return positions.get(value) as number;
  };
  const body: ArrayLike<number>[] = [[tables.length]];
  const list = (values: ArrayLike<number>, into = body) => into.push([values.length], values);
  const encoder = new TextEncoder();
  for (const { kind, name, numbers, ids, shape, rows } of tables) {
    const properties = savedProperties(shape);
    body.push([TABLE_KINDS.indexOf(kind)]);
    for (const values of [encoder.encode(name), numbers, ids]) list(values);
    body.push([properties.length]);
    for (const { name, first, length = 0 } of properties) {
      const field = shape.fields[first];
      list(encoder.encode(name));
      const type = typeName(field.element ?? field) as (typeof FIELD_TYPES)[number];
      const container = CONTAINERS.indexOf(field.element && (field.kind as 'list' | 'buffer'));
      body.push([FIELD_TYPES.indexOf(type), container, field.length ?? length]);
      list(field.options.map(position));
      if (isContainer(field)) {
        const elements = rows.map((row) => elementsOf(field, row[first]));
        const counts = elements.map((own) => own.length);
        list(counts);
        body.push([counts.reduce((a, b) => a + b, 0)]);
        for (const own of elements) body.push(own);
        continue;
      }
      // Equal objects at one position would load as one.
      const place =
        field.kind === 'object' ? (text: Stored) => texts.push(text as string) - 1 : position;
      const value = (_: unknown, at: number) =>
        place(rows[at % rows.length][first + Math.floor(at / rows.length)]);
      list(Float64Array.from({ length: rows.length * (length || 1) }, value));
      list([]);
    }
  }
  const head: ArrayLike<number>[] = [[texts.length]];
  for (const text of texts) list(codeUnits(text), head);

  const parts = [...head, ...body];
  const flat = new Float64Array(parts.reduce((sum, part) => sum + part.length, 0));
  parts.reduce((at, part) => (flat.set(part, at), at + part.length), 0);
  const { channel } = bridge;
  withScratch(channel, new Uint8Array(flat.buffer), () => {
    channel.check(channel.core._precept_unflatten_save(channel.world));
    loadScratch(bridge, maxBytes);
  });
}

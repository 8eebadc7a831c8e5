import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { dataPlan } from '../../../js/define/data.ts';
import { bool, component, f32, i32, oneOf, resource, u8 } from '../../../js/define/index.ts';
import { array, entity, event, object, SaveGame, string } from '../../../js/define/index.ts';
import { STORAGES } from '../../../js/generated/enums.ts';
import * as values from '../../../js/define/values.ts';
import { refusal, untyped } from './refusal.ts';

const Unit = component('Unit', {
  x: f32(0.1),
  health: i32(100),
  armed: bool(true),
  state: oneOf('idle', 'run')('run'),
  level: u8,
});
const unit = dataPlan(Unit, 'test');

describe('field values', () => {
  test.each(STORAGES)('%s stores a number as its typed array does', (storage) => {
    const field = { ...unit.fields[0], storage };
    const numbers = fc.oneof(fc.double(), fc.maxSafeInteger(), fc.double({ min: -300, max: 300 }));
    fc.assert(
      fc.property(numbers, (value) => {
        const [stored] = new values.COLUMN_TYPES[storage]([value]);
        expect(values.tryEncodeField(field, value)).toBe(stored);
      }),
      { seed: 1, examples: [[NaN], [-0], [Infinity], [2 ** 31], [-0.5]] },
    );
  });

  test('defaults come back as the values that were given', () => {
    const stored = unit.fields.map((field) => field.initial);
    expect(values.decodeFields(unit, [9, ...stored], 1)).toEqual({
      x: Math.fround(0.1),
      health: 100,
      armed: true,
      state: 'run',
      level: 0,
    });
  });

  test('a missing or undefined field is left alone', () => {
    const stored = values.encodeFields(unit, { x: undefined, armed: false, state: 'idle' });
    expect(stored).toEqual([undefined, undefined, 0, 0, undefined]);
  });

  test('the getters of a class instance count as fields', () => {
    class Hurt {
      get health() {
        return Math.max(7, 0);
      }
    }
    expect(values.encodeFields(unit, new Hurt())[1]).toBe(7);
  });

  test.each([
    [{ x: '1' }, 'invalid-value: Unit.x takes a number, but got "1"'],
    [{ x: null }, 'invalid-value: Unit.x takes a number, but got null'],
    [{ health: 1n }, 'invalid-value: Unit.health takes a number, but got 1n'],
    [{ armed: 1 }, 'invalid-value: Unit.armed takes a boolean, but got 1'],
    [{ state: 0 }, 'invalid-value: Unit.state takes one of "idle", "run", but got 0'],
    [{ z: 1 }, 'unknown-field: Unit has no field "z"; it has "x", "health", "armed"'],
    [JSON.parse('{"__proto__":1}'), 'unknown-field: Unit has no field "__proto__"'],
    [null, 'invalid-value: Unit takes a plain object of fields, but got null'],
    [[1], 'but got an array'],
    [new Map(), 'but got a Map'],
    [Unit({ x: 1 }), 'but got Unit(...)'],
  ])('refuses bad fields %#', (fields: unknown, message) => {
    expect(refusal(() => values.encodeFields(unit, fields))).toContain(message);
    expect(refusal(() => Unit(untyped(fields)))).toContain(message);
  });
});

describe('strings, entities, arrays and objects', () => {
  const Bag = component('Bag', {
    label: string('new'),
    owner: entity,
    weights: array(f32, 3)([1, 2, 3]),
    mesh: object(),
  });
  const bag = dataPlan(Bag, 'test');

  test('have defaults', () => {
    const stored = bag.fields.map((field) => field.initial);
    const defaults = { label: 'new', owner: null, weights: [1, 2, 3], mesh: undefined };
    expect(values.decodeFields(bag, stored)).toEqual(defaults);
  });

  test('an array is updated whole or by index', () => {
    const stored = (weights: unknown) => values.encodeFields(bag, { weights }).slice(2, 5);
    expect(stored(new Float64Array([4, 5, 0.1]))).toEqual([4, 5, Math.fround(0.1)]);
    expect(stored({ 1: 9 })).toEqual([undefined, 9, undefined]);
  });

  test.each([
    [{ label: 1 }, 'Bag.label takes a string, but got 1'],
    [{ owner: 0.5 }, 'Bag.owner takes an entity id or null, but got 0.5'],
    [{ weights: [1, 2] }, 'Bag.weights has 3 elements, but got 2'],
    [{ weights: { 3: 1 } }, 'Bag.weights has no index "3"; it has 0 to 2'],
    [{ weights: [1, 2, '3'] }, 'Bag.weights[2] takes a number, but got "3"'],
  ])('refuse a bad value %#', (fields, message) => {
    expect(refusal(() => values.encodeFields(bag, fields))).toBe(`invalid-value: ${message}`);
  });
});

describe('events', () => {
  const names = (definition: unknown) =>
    dataPlan(definition, 'test', 'event').fields.map(({ name, kind }) => `${name}: ${kind}`);

  test('an input has a sender, and others have only their own fields', () => {
    expect(names(event('A', { x: f32 }, { input: true }))).toEqual(['x: number', 'sender: string']);
    expect(names(SaveGame)).toEqual(['slot: string']);
  });
});

describe('definitions', () => {
  const strings = (count: number) => Array.from({ length: count }, (_, i) => `s${String(i)}`);

  test('are frozen, and distinct even when alike', () => {
    const twin = component('Unit');
    expect([twin.kind, twin.name, Object.isFrozen(twin)]).toEqual(['component', 'Unit', true]);
    expect(dataPlan(twin, 'test')).not.toBe(dataPlan(component('Unit'), 'test'));
  });

  test('a field may share its name with a member of the definition', () => {
    const plan = dataPlan(component('A', { name: u8, length: u8, kind: u8 }), 'test');
    expect(plan.fields.map((field) => field.name)).toEqual(['name', 'length', 'kind']);
  });

  test('oneOf holds 256 strings', () => {
    const plan = dataPlan(component('A', { s: oneOf(...strings(256))('s255') }), 'test');
    expect(plan.fields[0]?.initial).toBe(255);
  });

  test.each<[() => unknown, string]>([
    [() => component(''), 'component(): the name cannot be blank'],
    [() => component(untyped({ x: f32 })), 'the name must be a string, but got an object'],
    [() => component('a\0b'), 'control characters'],
    [() => resource('\ud800', {}), 'lone surrogates'],
    [() => component('a'.repeat(256)), 'at most 255 characters'],
    [() => component('A', untyped({ x: 1 })), 'component "A" has 1 as the type of "x"'],
    [() => component('A', untyped({ x: oneOf })), 'has a function as the type of "x"'],
    [() => component('A', untyped({ x: Unit })), 'has the component Unit as the type of "x"'],
    [() => component('A', untyped([f32])), 'needs its fields in an object, but got an array'],
    [() => component('A', untyped(f32(1))), 'but got the field type f32'],
    [() => component('A', { __proto__: f32 }), 'no "__proto__" key'],
    [() => component('A', { ['__proto__']: f32 }), 'cannot have a field named "__proto__"'],
    [() => component('A', { constructor: f32 }), 'cannot have a field named "constructor"'],
    [() => component('A', { [Symbol()]: f32 }), 'with string keys'],
    [() => resource('A', untyped(undefined)), 'needs its fields in an object'],
    [() => Reflect.apply(component, null, ['A', {}, { scope: 'shared' }]) as unknown, '"scope"'],
    [() => resource('A', {}, untyped({ scope: 'tick' })), 'needs "world", "shared" or "managed"'],
    [() => resource('A', {}, untyped({ scope: 'managed' })), 'needs a function as `provide`'],
    [() => resource('A', {}, untyped({ provide: Date.now })), "needs scope: 'managed'"],
    [() => resource('A', { e: entity({ cascade: true }) }), 'has a cascade on "e"'],
    [() => event('A', {}, untyped({ scope: 'shared' })), 'needs "tick" or "two-ticks"'],
    [() => event('A', { sender: string }, { input: true }), 'adds the field "sender"'],
    [() => entity(untyped({ cascades: true })), 'has the unknown option "cascades"'],
    [() => array(f32, 0), 'takes a length from 1 to 1024, but got 0'],
    [() => array(untyped(array(f32, 2)), 2), 'but got the field type array'],
    [() => array(untyped(object()), 2), 'but got the field type object'],
    [() => array(f32, 2)([1]), 'array has 2 elements, but got 1'],
    [() => f32(untyped('1')), 'the default of f32 takes a number, but got "1"'],
    [() => bool(untyped(0)), 'the default of bool takes a boolean, but got 0'],
    [() => oneOf('a')(untyped('b')), 'takes one of "a", but got "b"'],
    [() => oneOf(), 'oneOf takes 1 to 256 strings, but got 0'],
    [() => oneOf(...strings(257)), 'but got 257'],
    [() => oneOf('a', 'b', 'a'), 'oneOf lists "a" twice'],
    [() => oneOf(untyped(['a'])), 'oneOf takes strings, but got an array'],
  ])('refuses a bad definition %#', (define, message) => {
    expect(refusal(define)).toMatch(/^invalid-definition: /);
    expect(refusal(define)).toContain(message);
  });
});

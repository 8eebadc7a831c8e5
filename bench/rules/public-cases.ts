import { archetype, component, Entity, has, i32, maybe } from 'precept-ecr';
import { read, rule, spawns, write } from 'precept-ecr';

const counter = (name: string) => component(name, { value: i32 });
type Counter = ReturnType<typeof counter>;

export const LETTERS = Array.from('ABCDEFGHIJKLMNOPQRSTUVWXYZ', counter);
export const Data = counter('Data');
const [A, B, C, D, E] = LETTERS;

export const double = (Part: Counter) =>
  rule(`double${Part.name}`, {
    query: { part: write(Part) },
    body: ({ part }) => ({ part: { value: part.value * 2 } }),
  });

const swap = (One: Counter, Other: Counter) =>
  rule(`swap${One.name}${Other.name}`, {
    query: { one: write(One), other: write(Other) },
    body: ({ one, other }) => ({ one: { value: other.value }, other: { value: one.value } }),
  });

export const packedRules = [A, B, C, D, E].map(double);
export const simpleRules = [swap(A, B), swap(C, D), swap(C, E)];
export const fragmentedRules = [Data, LETTERS[25]].map(double);

export const cycleRules = [
  rule('destroyB', {
    query: { self: write(Entity), b: has(B) },
    body: () => ({ self: null }),
  }),
  rule('spawnB', {
    query: { a: read(A), made: spawns(archetype('OnlyB', { b: B })) },
    body: ({ a }) => ({ made: { b: { value: a.value } } }),
  }),
];

export const addRemoveRules = [
  rule('removeB', {
    query: { b: write(B) },
    body: () => ({ b: null }),
  }),
  rule('addB', {
    query: { a: read(A), b: maybe(write(B)) },
    body: ({ a }) => ({ b: { value: a.value } }),
  }),
];

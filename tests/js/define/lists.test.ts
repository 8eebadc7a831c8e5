import { describe, expect, test } from 'vitest';
import { added, all, anyOf, changed, check, each, emits } from '../../../js/define/index.ts';
import { Entity, f32, follow, has, local, maybe, not, Random } from '../../../js/define/index.ts';
import { read, removed, Time, view, write, type Query } from '../../../js/define/index.ts';
import { keyPath } from '../../../js/define/paths.ts';
import { describeTerm } from '../../../js/define/terms.ts';
import { Aim, Camera, expectRefusedByName, Hit, Owner, planned, Position } from './planned.ts';
import { refusal, untyped } from './refusal.ts';

const pos = read(Position);
const aim = read(Aim);
const open = () => 1;

describe('a query with lists', () => {
  test('is flattened depth first, in the order of its keys', () => {
    const { terms } = planned({
      query: {
        tower: each({ aim: changed(aim), prey: follow('aim.target', { self: write(Entity) }) }),
        hits: all(Hit),
        gone: each(removed(Position)),
        kind: anyOf(Aim, Owner),
        out: emits(Hit),
        count: local({ n: f32 }),
      },
    });
    expect(terms.map((term, at) => `${keyPath(terms, at)}: ${describeTerm(term)}`)).toEqual([
      'tower: each(...)',
      'tower.aim: changed(read(Aim))',
      'tower.prey: follow(...)',
      'tower.prey.self: write(Entity)',
      'hits: all(...)',
      'hits: Hit',
      'gone: each(...)',
      'gone.entity: read(Entity)',
      'gone.value: removed(Position)',
      'kind: anyOf(Aim, Owner)',
      'out: emits(Hit)',
      'count: local(...)',
    ]);
    expect(terms[2]).toHaveProperty('via', { term: 1, field: 0 });
    expect(terms[11]).toHaveProperty('data.name', 'tried/count');
  });

  test("gives a list's condition the rule's uses, under its own", () => {
    const list = each({ pos }, { when: open, uses: { B: 3 } });
    const { terms, uses } = planned({ query: { list }, uses: { A: 1, B: 2 } });
    expect(terms[0]).toHaveProperty('when', { test: open, uses: { A: 1, B: 3 } });
    expect(uses).toEqual({ A: 1, B: 2 });
  });

  test('may write one component in two lists, and exclude it in a third', () => {
    const moved = each({ pos: write(Position) });
    expect(planned({ query: { a: moved, b: moved, c: not(Position) } }).terms).toHaveLength(5);
  });

  const chain = (depth: number): Query =>
    depth === 0 ? { aim } : { aim, next: follow('aim.target', chain(depth - 1)) };

  test.each<[object, string]>([
    [{ hit: Hit }, 'has the event Hit under the query key "hit"; put it in each() or all()'],
    [{ gone: removed(Position) }, 'put it in each() or all()'],
    [{ a: each(untyped(Position)) }, 'has the component Position as the source of "a"'],
    [{ a: each(untyped(pos)) }, 'has read(Position) as the source of "a"'],
    [{ a: each({ time: read(Time) }) }, 'has no term about an entity in the list "a"'],
    [{ a: each({ pos, b: all({ pos }) }) }, 'cannot have a.b: all(...); lists do not nest'],
    [{ a: all({ pos: write(Position) }) }, 'a.pos: write(Position); an all() list is read-only'],
    [{ a: all({ pos, out: emits(Hit) }) }, 'an all() list is read-only'],
    [{ a: all({ aim, b: follow('aim.target', { c: write(Entity) }) }) }, 'is read-only'],
    [{ a: all({ pos, random: read(Random) }) }, 'an all() list cannot hold it'],
    [{ a: each({ pos, random: read(Random) }, { when: () => true }) }, 'cannot draw numbers'],
    [{ a: each({ pos, b: not(Position) }) }, 'a.pos: read(Position) and a.b: not(Position)'],
    [{ a: each({ pos, b: write(Camera) }), c: write(Camera) }, 'keep one'],
    [{ a: each({ pos }, untyped({ wen: open })) }, 'unknown option "wen" in the list "a"'],
    [{ a: each({ pos }, untyped({ when: 1 })) }, 'needs a function as `when` in the list "a"'],
    [{ aim, b: follow('aim.target', { time: read(Time) }) }, 'only terms about its entity'],
    [{ aim, b: follow('aim.target', { pos: added(pos) }) }, 'a follow cannot hold added()'],
    [chain(17), 'nests too deeply; the limit is 16 levels'],
    [{ a: local(untyped({ n: 1 })) }, 'in the local "a" has 1 as the type of "n"'],
    [{ a: view({ query: { pos }, open }) }, 'a view can only read resources and all() lists'],
    [{ a: view({ query: { time: check(Time) }, open }) }, 'a view has no `when`'],
    [{ a: view(untyped({ query: {} })) }, 'needs a function as `open` in the view "a"'],
  ])('is refused by name for a misplaced term %#', (query, message) => {
    expectRefusedByName({ query }, message);
  });

  test.each<[() => unknown, string]>([
    [() => read(untyped(Hit)), 'read() cannot take the event Hit; use each(Hit)'],
    [() => emits(untyped(Position)), 'emits() takes an event, but got the component Position'],
    [() => removed(untyped(Camera)), 'removed() takes a component, but got the resource Camera'],
    [() => added(untyped(read(Camera))), 'added() takes read, write, check or has of a component'],
    [() => changed(untyped(not(Aim))), 'but got not(Aim)'],
    [() => changed(untyped(maybe(aim))), 'but got maybe(read(Aim))'],
    [() => maybe(untyped(added(has(Aim)))), 'but got added(has(Aim))'],
    [() => anyOf(Aim, Aim), 'anyOf() lists Aim twice'],
  ])('refuses a bad argument to a term %#', (action, message) => {
    expect(refusal(action)).toContain(message);
  });
});

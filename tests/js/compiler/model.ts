/** A scene with every kind of field and term. A rule's query has the terms that its code mentions. */
import { all, archetype, array, bool, component, each, emits, entity, Entity } from 'precept-ecr';
import { event, f32, f64, follow, has, i16, local, maybe, near, object, oneOf } from 'precept-ecr';
import { Random, read, removed, resource, same, spawns, string, u8, write } from 'precept-ecr';
import type { World } from 'precept-ecr';
import type { Dice } from './dice.ts';
import { MOODS, programsOf, type Cases, type Scene } from './scene.ts';

const NAMES = ['', 'idle', 'run', 'hide', 'Zoë', '?', '\ud800'];
const mood = oneOf(...MOODS);

/** `n` starts from 0 to 5, and `x` and `y` from 0 to 8. */
export const Unit = component('Unit', {
  x: f32,
  y: f32,
  v: f64,
  n: u8,
  mood,
  name: string,
  target: entity,
});
export const Bag = component('Bag', {
  short: array(f32, 4),
  long: array(i16, 40),
  names: array(string, 3),
  links: array(entity, 10),
  flags: array(bool, 9),
  moods: array(mood, 2),
});
const Extra = component('Extra', {
  x: f64(0.1),
  name: string('new'),
  link: entity,
  marks: array(u8(7), 9),
});
const Seen = component('Seen', { thing: object() });
const Born = component('Born', { v: f64, name: string('kid'), link: entity, marks: array(f32, 9) });
const Kid = archetype('Kid', { born: Born({ v: 3 }), seen: Seen });
const Board = resource('Board', {
  v: f64(1),
  name: string('board'),
  link: entity,
  marks: array(u8, 9),
});
const Hit = event('Hit', { who: entity, power: f32, name: string, marks: array(u8, 2) });
export const Note = event('Note', {
  v: f64(5),
  name: string('note'),
  link: entity,
  marks: array(f32, 2),
});

const OWN = { self: write(Entity), unit: write(Unit), extra: maybe(write(Extra)) };
const MEMBER = {
  id: read(Entity),
  unit: read(Unit),
  bag: read(Bag),
  extra: maybe(read(Extra)),
  seen: has(Seen),
  lead: follow('unit.target', { id: read(Entity), unit: read(Unit), extra: maybe(read(Extra)) }),
};

const termsWith = (listWhen: unknown) => ({
  others: all(MEMBER),
  close: all(MEMBER),
  chosen: all(MEMBER, { when: listWhen as never }),
  hits: all(Hit),
  gone: all(removed(Extra)),
  boss: follow('unit.target', { ...OWN, lead: follow('unit.target', { unit: write(Unit) }) }),
  foe: each({ ...OWN, bag: write(Bag) }, { when: listWhen as never }),
  hit: each(Hit),
  lost: each(removed(Extra)),
  memo: local({ v: f64, name: string, link: entity, marks: array(i16, 9) }),
  board: maybe(write(Board)),
  kids: spawns(Kid),
  notes: emits(Note),
  random: read(Random),
});

const CONSTRAINTS = {
  close: near('unit', 'close.unit', 2),
  foe: near('unit', 'foe.unit', 1),
  hit: same('self', 'hit.who'),
};

/** More than one block. */
const COUNT = 70;

function populate(world: World, { below, number }: Dice): void {
  const ids = world.spawnMany(COUNT, Unit, Bag);
  const name = () => NAMES[below(NAMES.length)];
  const link = () => (below(4) ? ids[below(COUNT)] : null);
  const several = <T>(length: number, make: () => T) => Array.from({ length }, make);
  for (const id of ids) {
    const [x, y] = several(2, () => below(33) / 4);
    const fields = { x, y, v: number(), n: below(6), mood: MOODS[below(3)] };
    world.set(id, Unit, { ...fields, name: name(), target: link() });
    world.set(id, Bag, {
      short: several(4, number),
      long: several(40, () => below(19) - 9),
      names: several(3, name),
      links: several(10, link),
      flags: several(9, () => below(2) === 0),
      moods: several(2, () => MOODS[below(3)]),
    });
    if (below(2)) world.set(id, Extra, { x: number(), name: name(), link: link() });
    if (below(5) === 0) world.set(id, Seen);
  }
  if (below(2)) world.remove(Board);
}

function stir(world: World, { below, number }: Dice): void {
  const ids = world.query(Unit).entities();
  if (ids.length === 0) return;
  const any = () => ids[below(ids.length)];
  for (let count = below(6); count > 0; count--) {
    const name = NAMES[below(NAMES.length)];
    world.emit(Hit, { who: below(5) ? any() : null, power: number(), name, marks: [count, 3] });
  }
  for (let count = below(5); count > 0; count--) world.remove(any(), Extra);
}

export const MODEL: Scene = {
  components: [Unit, Bag, Extra, Born],
  resources: [Board],
  events: [Note],
  rule(mentions, listWhen) {
    const mentioned = <T>(table: Record<string, T>) =>
      Object.entries(table).filter(([key]) => mentions(key));
    const query = {
      ...OWN,
      bag: write(Bag),
      ...Object.fromEntries(mentioned(termsWith(listWhen))),
    };
    const combine = mentioned(CONSTRAINTS).map(([, constraint]) => constraint);
    return {
      options: { query, combine },
      inputs: Object.keys(query).filter((it) => it !== 'notes'),
    };
  },
  populate,
  stir,
};

export const inModel = (cases: Cases): Cases =>
  Object.fromEntries(programsOf(cases).map(([name, it]) => [name, { ...it, scene: MODEL }]));

/** The data of the random worlds. */

import {
  archetype,
  array,
  bool,
  buffer,
  component,
  entity,
  event,
  f32,
  f64,
  i16,
  i32,
  list,
  oneOf,
  resource,
  string,
  u8,
} from 'precept-ecr';

const place = { x: f32, y: f32, z: f32 };

export const COMPONENTS = {
  Pos: component('Pos', place),
  Stat: component('Stat', { hp: i32(10), mana: f64, mood: oneOf('calm', 'wild'), angry: bool }),
  Label: component('Label', { text: string('oak'), team: u8 }),
  Bag: component('Bag', { slots: array(i16, 3), trail: list(i16)([4]), pals: list(entity) }),
  Link: component('Link', { to: entity, reach: f32(2) }),
  Owner: component('Owner', { of: entity({ cascade: true }) }),
  Red: component('Red'),
  Blue: component('Blue'),
  /** It only ever names an older entity, so it has no cycles. */
  Parent: component('Parent', { of: entity }),
  /** Only the host gives it, and to few, so a list of these can be paired with anything. */
  Rare: component('Rare'),
};

/** Only the host gives it. Worlds with one state may differ in it after a rollback. */
export const Look = component('Look', { tint: f32, text: string }, { presentation: true });

/** Takes up slots, so that a small population spans several pages. */
export const Filler = component('Filler');

export const RESOURCES = {
  Score: resource('Score', { points: f64, best: entity, note: string, fans: list(entity) }),
  Focus: resource('Focus', { ...place, reach: f32(6), team: u8, who: entity }),
  Scratch: resource('Scratch', { count: i32(1) }, { scope: 'shared' }),
  /** It spans two chunks. No `all` list may have it. */
  Grid: resource('Grid', { cells: buffer(u8(1), 300), heat: buffer(f32, 3) }),
  Wind: resource('Wind', { force: f32 }, { scope: 'managed', provide: () => ({ force: 1.5 }) }),
};

export const EVENTS = {
  Hit: event('Hit', { ...place, reach: f32(1), team: u8, who: entity, text: string }),
  Ping: event('Ping', { who: entity, amount: i16, crowd: list(entity) }, { scope: 'tick' }),
};

const { Pos, Stat, Label, Bag, Link, Owner, Red, Parent } = COMPONENTS;

export const ARCHETYPES = {
  Mob: archetype('Mob', { pos: Pos, stat: Stat({ hp: 3 }), label: Label, link: Link }),
  Pet: archetype('Pet', { pos: Pos, owner: Owner, bag: Bag, red: Red, parent: Parent }),
};

export const PARTS: Record<string, readonly string[]> = {
  Mob: ['Pos', 'Stat', 'Label', 'Link'],
  Pet: ['Pos', 'Owner', 'Bag', 'Red'],
};

export const TEXTS = ['', 'oak', 'elm', 'żółć 🌲'];

/** A `place` is a number that rules keep spread out. */
export type Kind =
  | 'number'
  | 'place'
  | 'flag'
  | 'mood'
  | 'text'
  | 'entity'
  | 'slots'
  | 'numbers'
  | 'entities'
  | 'cells';

const PLACE = { x: 'place', y: 'place', z: 'place' } as const;

/** The fields that random code reads and writes, by definition. */
export const KINDS: Record<string, Record<string, Kind>> = {
  Pos: PLACE,
  Stat: { hp: 'number', mana: 'number', mood: 'mood', angry: 'flag' },
  Label: { text: 'text', team: 'number' },
  Bag: { slots: 'slots', trail: 'numbers', pals: 'entities' },
  Link: { to: 'entity' },
  Owner: { of: 'entity' },
  Parent: { of: 'entity' },
  Red: {},
  Blue: {},
  Score: { points: 'number', best: 'entity', note: 'text', fans: 'entities' },
  Focus: { ...PLACE, team: 'number', who: 'entity' },
  Scratch: { count: 'number' },
  Grid: { cells: 'cells', heat: 'slots' },
  Wind: { force: 'number' },
  Time: { tick: 'number', dt: 'number', elapsed: 'number' },
  Hit: { ...PLACE, team: 'number', who: 'entity', text: 'text' },
  Ping: { who: 'entity', amount: 'number', crowd: 'entities' },
  Memo: { total: 'number', last: 'entity', word: 'text' },
};

export const MEMO_FIELDS = '{ total: f32, last: entity, word: string }';

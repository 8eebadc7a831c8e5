/** The small parts that several tabs share. Every string goes in as text or as an attribute. */

import { h, type ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import { rove } from '../focus.ts';
import type { Mode, Outline, Selection } from '../outline.ts';
import { count, messageOf } from './format.ts';

/** What the tabs about rules are given. */
export interface RulesProps {
  readonly outline: Outline;
  /** The names of the rules and sets that are switched off. */
  readonly off: ReadonlySet<string>;
  readonly selection: Selection | undefined;
  readonly select: (selection: Selection | undefined) => void;
}

/** Strokes on a grid of 16. */
const ICONS = {
  pause: 'M5.5 3.5v9M10.5 3.5v9',
  resume: 'M5 3l8 5-8 5z',
  step: 'M3.5 3.5l6 4.5-6 4.5zM12.5 3.5v9',
  open: 'M2 12.5v-9h4l1.5 2H14v7z',
  collapse: 'M3.5 11.5h9',
  expand: 'M3 3.5h10v9H3z',
  close: 'M4 4l8 8M12 4l-8 8',
  previous: 'M10 3.5L5.5 8l4.5 4.5',
  next: 'M6 3.5L10.5 8 6 12.5',
  unfold: 'M3.5 6L8 10.5 12.5 6',
  fold: 'M3.5 10L8 5.5l4.5 4.5',
  follow: 'M3 8h10M9 4l4 4-4 4',
  exclusive: 'M3 13l.7-3L11 2.7 13.3 5 6 12.3z',
  shared: 'M1.5 8Q8 .5 14.5 8 8 15.5 1.5 8zM8 7.5v1',
};

export type IconName = keyof typeof ICONS;

export const icon = (name: IconName) =>
  h('svg', { viewBox: '0 0 16 16', 'aria-hidden': true }, h('path', { d: ICONS[name] }));

export function iconButton(name: IconName, label: string, onClick: () => void, disabled = false) {
  const props = { class: 'icon', title: label, 'aria-label': label, onClick, disabled };
  return h('button', props, icon(name));
}

/** A word and a shape as well as a colour. */
export const modeBadge = (mode: Mode) => h('span', { class: `badge ${mode}` }, icon(mode), mode);

export const link = (target: Selection, select: RulesProps['select']) =>
  h('button', { class: `link ${target.kind}`, onClick: () => select(target) }, target.name);

export const note = (...children: ComponentChildren[]) => h('p', { class: 'note' }, ...children);

export const problemNote = (problem: string | undefined) =>
  problem !== undefined && h('p', { class: 'problem', role: 'alert' }, problem);

/** For a list of `.row` buttons, of which one has a `tabIndex` of 0. */
export const roveRows = (event: KeyboardEvent) => rove(event, '.row', 'ArrowUp', 'ArrowDown');

export const valueOf = (event: Event) => (event.currentTarget as HTMLInputElement).value;

/** A search box, and the test of a name against what is in it. */
export function useSearch(label: string) {
  const [text, setText] = useState('');
  const box = h('input', {
    type: 'search',
    placeholder: label,
    'aria-label': label,
    value: text,
    onInput: (event: Event) => setText(valueOf(event)),
  });
  const wanted = text.trim().toLowerCase();
  return { box, wanted, finds: (name: string) => name.toLowerCase().includes(wanted) };
}

/** Runs changes to a world, and keeps the refusal of the last one to be shown in place. */
export function useAttempt(refresh: () => void) {
  const [problem, setProblem] = useState<string>();
  const attempt = (change: () => void): boolean => {
    try {
      change();
      setProblem(undefined);
      return true;
    } catch (error) {
      setProblem(messageOf(error));
      return false;
    } finally {
      refresh();
    }
  };
  return { problem, attempt, forget: () => setProblem(undefined) };
}

interface SomeProps<Item> {
  readonly items: readonly Item[];
  readonly most: number;
  readonly draw: (item: Item) => ComponentChildren;
}

function Some<Item>({ items, most, draw }: SomeProps<Item>) {
  const [all, setAll] = useState(false);
  if (all || items.length <= most + 1) return items.map(draw);
  const more = `${count(items.length - most)} more`;
  return [
    items.slice(0, most).map(draw),
    h('button', { class: 'link more', onClick: () => setAll(true) }, more),
  ];
}

/** The first of a long list, and a button for the rest. */
export const some = <Item>(items: readonly Item[], most: number, draw: SomeProps<Item>['draw']) =>
  h(Some<Item>, { items, most, draw });

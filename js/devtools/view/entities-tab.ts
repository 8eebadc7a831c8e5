/** A page of entities, and the values of one. Only the ids on the page ever leave the world. */

import { h } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { DataPlan } from '../../define/plan.ts';
import { parseId } from '../field-text.ts';
import { moveFocus } from '../focus.ts';
import { icon, iconButton, note, problemNote, roveRows, useAttempt, valueOf } from './controls.ts';
import { count } from './format.ts';
import { ValueCard, type EditProps } from './value-card.ts';

const PAGE_SIZE = 50;

interface PickerProps {
  readonly label: string;
  readonly components: readonly DataPlan[];
  readonly pick: (component: DataPlan) => void;
}

/**
 * A menu of components, which goes back to its label after each choice. A key that moves through the
 * closed menu changes it too, so there the choice waits for Enter.
 */
function Picker({ label, components, pick }: PickerProps) {
  const options = useMemo(
    () => components.map(({ name }) => h('option', null, name)),
    [components],
  );
  const isBrowsing = useRef(false);
  const reset = ({ currentTarget }: Event) => {
    (currentTarget as HTMLSelectElement).selectedIndex = 0;
    isBrowsing.current = false;
  };
  const choose = (event: Event) => {
    const { selectedIndex } = event.currentTarget as HTMLSelectElement;
    if (selectedIndex === 0) return;
    event.preventDefault();
    reset(event);
    pick(components[selectedIndex - 1]);
  };
  const handlers = {
    onKeyDown(event: KeyboardEvent) {
      // These open the menu.
      isBrowsing.current = ![' ', 'Enter'].includes(event.key) && !event.altKey;
      if (event.key === 'Enter') choose(event);
    },
    onPointerDown: reset,
    onBlur: reset,
    onChange: (event: Event) => isBrowsing.current || choose(event),
  };
  return h('select', { 'aria-label': label, ...handlers }, h('option', null, label), options);
}

interface EntityProps extends EditProps {
  readonly id: number;
  readonly components: readonly DataPlan[];
  readonly close: () => void;
}

function Entity({ id, components, close, ...edit }: EntityProps) {
  const { live, refresh } = edit;
  const { problem, attempt } = useAttempt(refresh);
  const alive = live.world.alive(id);
  const destroy = () => attempt(() => live.world.destroy(id));
  const pick = (plan: DataPlan) => attempt(() => live.set(id, plan, {}));
  const cards = live
    .componentFinder(components)(id)
    .map((plan) => h(ValueCard, { ...edit, key: plan.name, id, plan }));
  return [
    h(
      'header',
      null,
      h('h2', null, `Entity ${String(id)}`),
      alive && h(Picker, { label: 'Add a component', components, pick }),
      alive && h('button', { class: 'plain', onClick: destroy }, 'Destroy'),
      iconButton('close', 'Close the entity', close),
    ),
    problemNote(problem),
    cards.length > 0
      ? h('div', { class: 'values' }, cards)
      : note(alive ? 'It has no components.' : 'No living entity has this id.'),
  ];
}

function pager(page: number, total: number, turnTo: (page: number) => void) {
  const last = Math.max(Math.ceil(total / PAGE_SIZE) - 1, 0);
  const [from, to] = [page * PAGE_SIZE + 1, Math.min((page + 1) * PAGE_SIZE, total)];
  const range = total === 0 ? 'No entities' : `${count(from)}–${count(to)} of ${count(total)}`;
  return h(
    'div',
    { class: 'toolbar pager' },
    h('span', { class: 'quiet' }, range),
    h('input', {
      type: 'range',
      'aria-label': 'Page',
      min: 1,
      max: last + 1,
      value: page + 1,
      disabled: last === 0,
      onInput: (event: Event) => turnTo(Number(valueOf(event)) - 1),
    }),
    iconButton('previous', 'Previous page', () => turnTo(page - 1), page === 0),
    iconButton('next', 'Next page', () => turnTo(page + 1), page === last),
  );
}

/** Which entities are listed and which is open. It outlasts a visit to another tab. */
export function useBrowsing() {
  const [filter, setFilter] = useState<readonly DataPlan[]>([]);
  const [page, turnTo] = useState(0);
  const [shown, setShown] = useState<{ id?: number | undefined }>({});
  const filterBy = (components: readonly DataPlan[]) => {
    setFilter([...new Set(components)]);
    turnTo(0);
  };
  /** Whether the focus has yet to follow a `show`. */
  const movesFocus = useRef(false);
  const show = (id: number | undefined) => {
    movesFocus.current = true;
    setShown({ id });
  };
  return { filter, filterBy, page, turnTo, shown: shown.id, show, movesFocus };
}

export function EntitiesTab(props: EditProps & { browsing: ReturnType<typeof useBrowsing> }) {
  const { browsing, ...edit } = props;
  const { live, refresh, show } = edit;
  const { filter, filterBy, turnTo, shown } = browsing;
  const { problem, attempt, forget } = useAttempt(refresh);
  const { definitions } = live;
  const components = useMemo(
    () => definitions.filter(({ kind }) => kind === 'component'),
    [definitions],
  );

  const split = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (!browsing.movesFocus.current) return;
    browsing.movesFocus.current = false;
    moveFocus(
      split.current?.querySelector<HTMLElement>(shown === undefined ? '[type=search]' : 'h2'),
    );
  });

  const matches = live.matches(filter);
  const total = matches.count();
  const page = Math.min(browsing.page, Math.max(Math.ceil(total / PAGE_SIZE) - 1, 0));
  const componentsOf = live.componentFinder(components);
  const ids = [...matches.someEntities(page * PAGE_SIZE, PAGE_SIZE)];
  const tabStop = ids.find((id) => id === shown) ?? ids.at(0);
  const row = (id: number) => {
    const names = componentsOf(id).map(({ name }) => name);
    return h(
      'button',
      {
        key: id,
        class: 'row entity',
        'aria-pressed': id === shown,
        tabIndex: id === tabStop ? 0 : -1,
        onClick: () => show(id),
      },
      h('code', null, id),
      ' ',
      h('span', { class: 'name quiet' }, names.join(', ')),
    );
  };
  const chip = (plan: DataPlan) =>
    h(
      'button',
      {
        class: 'plain chip',
        'aria-label': `Stop filtering by ${plan.name}`,
        onClick: () => filterBy(filter.filter((other) => other !== plan)),
      },
      h('span', { class: 'name' }, plan.name),
      icon('close'),
    );
  const finder = h('input', {
    type: 'search',
    enterkeyhint: 'go',
    placeholder: 'Find by id',
    'aria-label': 'Find by id',
    onInput: forget,
    onKeyDown: (event: KeyboardEvent) => {
      const text = valueOf(event).trim();
      if (event.key === 'Enter') attempt(() => show(parseId(text)));
    },
  });
  const pick = (plan: DataPlan) => filterBy([...filter, plan]);

  return h(
    'div',
    { class: 'split', ref: split },
    h(
      'section',
      { class: 'column', 'aria-label': 'Entities' },
      h(
        'div',
        { class: 'toolbar' },
        h(Picker, { label: 'Filter by component', components, pick }),
        finder,
      ),
      filter.length > 0 && h('div', { class: 'toolbar chips' }, filter.map(chip)),
      problemNote(problem),
      h('div', { class: 'scroll', key: page, onKeyDown: roveRows }, ids.map(row)),
      pager(page, total, turnTo),
    ),
    h(
      'section',
      { class: shown === undefined ? 'details' : 'details tall', 'aria-label': 'Details' },
      shown === undefined
        ? h('div', { class: 'hint' }, note('Pick an entity to watch and edit its values.'))
        : h(Entity, {
            ...edit,
            key: shown,
            id: shown,
            components,
            close: () => browsing.show(undefined),
          }),
    ),
  );
}

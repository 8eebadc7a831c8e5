/** Rules beside data. Picking one of either marks what it is tied to in the other column. */

import { h, type ComponentChildren } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { groupBy, keyOf, type Selection } from '../outline.ts';
import { modeBadge, note, roveRows, useSearch, type RulesProps } from './controls.ts';
import { asRule, Details, isOff } from './details.ts';
import { count } from './format.ts';

const KINDS = [
  ['component', 'Components'],
  ['resource', 'Resources'],
  ['event', 'Events'],
  ['entity', 'Entities'],
] as const;

type Group = readonly [title: string, items: readonly Selection[]];

interface ColumnProps extends RulesProps {
  readonly side: 'rule' | 'data';
  readonly groups: readonly Group[];
}

/** Scrolls the list alone, and only if none of its marked rows is in sight. */
function revealMarks(list: HTMLElement): void {
  const marked = [...list.querySelectorAll<HTMLElement>('[data-mode], [aria-pressed=true]')];
  const inSight = ({ offsetTop, offsetHeight }: HTMLElement) =>
    offsetTop >= list.scrollTop && offsetTop + offsetHeight <= list.scrollTop + list.clientHeight;
  if (marked.length > 0 && !marked.some(inSight)) {
    list.scrollTop = marked[0].offsetTop - list.clientHeight / 3;
  }
}

function Column({ side, groups, outline, off, selection, select }: ColumnProps) {
  const { box, finds } = useSearch(side === 'rule' ? 'Find a rule' : 'Find data');
  const selected = selection && keyOf(selection);
  const usages = outline.usages.get(selected ?? '') ?? [];
  const modes = new Map(usages.map((usage) => [keyOf(usage[side]), usage.mode]));
  const marks = selection !== undefined && (selection.kind === 'rule') !== (side === 'rule');
  const list = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => revealMarks(list.current as HTMLElement), [selected]);

  const keys = groups.flatMap(([, items]) => items.filter(({ name }) => finds(name)).map(keyOf));
  const tabStop = keys.find((key) => key === selected || (marks && modes.has(key))) ?? keys.at(0);
  const row = (item: Selection) => {
    const key = keyOf(item);
    const mode = marks ? modes.get(key) : undefined;
    const rule = side === 'rule' ? outline.rules.get(item.name) : undefined;
    return h(
      'button',
      {
        key,
        class: marks && !mode ? 'row faded' : 'row',
        title: item.name,
        tabIndex: key === tabStop ? 0 : -1,
        'data-mode': mode,
        'aria-pressed': key === selected,
        onClick: () => select(key === selected ? undefined : item),
      },
      h('span', { class: 'name' }, item.name),
      rule && isOff(rule, off) && h('span', { class: 'badge' }, 'off'),
      mode && modeBadge(mode),
    );
  };
  const rows = groups.flatMap(([title, items], at): ComponentChildren[] => {
    const found = items.filter(({ name }) => finds(name));
    const heading = h('h3', { key: at }, title, h('span', null, count(found.length)));
    return found.length === 0 ? [] : [heading, ...found.map(row)];
  });
  return h(
    'section',
    { class: 'column', 'aria-label': side === 'rule' ? 'Rules' : 'Data' },
    h('div', { class: 'toolbar' }, box),
    h(
      'div',
      { class: 'scroll', ref: list, onKeyDown: roveRows },
      rows.length > 0 ? rows : note('None.'),
    ),
  );
}

export function AccessTab(props: RulesProps) {
  const { rules, data } = props.outline;
  const bySet = groupBy(rules.values(), ({ sets }) => [sets.join(' › ') || 'Rules']);
  const ruleGroups = [...bySet].map(([title, members]): Group => [
    title,
    members.map(({ name }) => asRule(name)),
  ]);
  const dataGroups = KINDS.map(([kind, title]): Group => [
    title,
    data.filter((d) => d.kind === kind),
  ]);
  const hint = [
    note('Pick a rule to see what it borrows, or some data to see which rules borrow it.'),
    h('p', { class: 'usage' }, modeBadge('exclusive'), 'It writes, spawns, destroys or emits.'),
    h('p', { class: 'usage' }, modeBadge('shared'), 'It reads or filters, as others can at once.'),
  ];
  return h(
    'div',
    { class: 'split' },
    h(
      'div',
      { class: 'columns' },
      h(Column, { ...props, side: 'rule', groups: ruleGroups }),
      h(Column, { ...props, side: 'data', groups: dataGroups }),
    ),
    h(Details, { ...props, topic: 'access', hint }),
  );
}

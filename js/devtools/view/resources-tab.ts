import { h } from 'preact';
import { NO_ENTITY } from '../../engines/interface/engine.ts';
import { note, some, useSearch } from './controls.ts';
import { ValueCard, type EditProps } from './value-card.ts';

const MOST_CARDS = 50;

/** Every resource, and then the rules' locals. */
export function ResourcesTab(edit: EditProps) {
  const { box, finds } = useSearch('Find a resource');
  const { definitions, locals } = edit.live;
  const found = [...definitions, ...locals].filter(
    ({ kind, name }) => kind === 'resource' && finds(name),
  );
  const cards = some(found, MOST_CARDS, (plan) =>
    h(ValueCard, { ...edit, key: plan.serial, id: NO_ENTITY, plan }),
  );
  return h(
    'div',
    { class: 'column' },
    h('div', { class: 'toolbar' }, box),
    h(
      'div',
      { class: 'scroll' },
      found.length > 0 ? h('div', { class: 'values' }, cards) : note('None.'),
    ),
  );
}

/** The row of tabs, and the one that is open. */

import { h } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import type { Explanation } from '../../world/explain.ts';
import { rove } from '../focus.ts';
import type { LiveWorld } from '../live-world.ts';
import { outlineOf, type Data, type Selection } from '../outline.ts';
import { AccessTab } from './access-tab.ts';
import { EntitiesTab, useBrowsing } from './entities-tab.ts';
import { LiveTab } from './live-tab.ts';
import { PlanTab } from './plan-tab.ts';
import { useRemoval } from './removal.ts';
import { ResourcesTab } from './resources-tab.ts';
import { ScheduleTab } from './schedule-tab.ts';

const RULE_TABS = ['Access', 'Schedule', 'Plan'] as const;
const ALL_TABS = [...RULE_TABS, 'Live', 'Entities', 'Resources'] as const;
type Tab = (typeof ALL_TABS)[number];

const NO_DATA: readonly Data[] = [];

interface TabsProps {
  readonly source: LiveWorld | Explanation;
  readonly refresh: () => void;
}

/** An explanation's own flags, which tell nothing of its sets'. */
const namesOff = ({ rules }: Explanation) =>
  rules.flatMap((rule) => (rule.enabled ? [] : rule.name));

export function Tabs({ source, refresh }: TabsProps) {
  const [wanted, open] = useState<Tab>('Access');
  const [selection, select] = useState<Selection>();
  const browsing = useBrowsing();
  const isSaved = 'rules' in source;
  const live = isSaved || source.disposed ? undefined : source;
  const tabs: readonly Tab[] = live ? ALL_TABS : RULE_TABS;
  const tab = tabs.includes(wanted) ? wanted : 'Access';

  const explanation = isSaved ? source : source.explanation(tab === 'Schedule' || tab === 'Plan');
  const known = isSaved ? NO_DATA : source.definitions;
  const outline = useMemo(() => outlineOf(explanation, known), [explanation, known]);
  const names = live?.switchedOff() ?? namesOff(explanation);
  const off = useMemo(() => new Set(names), [JSON.stringify(names)]);
  const rules = { outline, off, selection, select };
  // The same node is not drawn again, which spares a long list from every refresh.
  const access = useMemo(() => h(AccessTab, rules), [outline, off, selection]);

  const show = (id: number) => {
    browsing.show(id);
    open('Entities');
  };
  const { remove, offer } = useRemoval(live, refresh);
  const content = () => {
    if (tab === 'Plan') return h(PlanTab, { ...rules, live });
    if (tab === 'Schedule') return h(ScheduleTab, { ...rules, live });
    if (tab === 'Access' || !live) return access;
    if (tab === 'Live') return h(LiveTab, { ...rules, live, refresh });
    if (tab === 'Resources') return h(ResourcesTab, { live, refresh, show, remove });
    return h(EntitiesTab, { live, refresh, show, remove, browsing });
  };
  const button = (name: Tab) =>
    h(
      'button',
      {
        role: 'tab',
        'aria-selected': name === tab,
        tabIndex: name === tab ? 0 : -1,
        onClick: () => open(name),
      },
      name,
    );
  const onKeyDown = (event: KeyboardEvent) =>
    rove(event, '[role=tab]', 'ArrowLeft', 'ArrowRight')?.click();
  return [
    h('div', { role: 'tablist', onKeyDown }, tabs.map(button)),
    h('div', { role: 'tabpanel', 'aria-label': tab }, content()),
    offer,
  ];
}

/** A switch for each rule and set, beside what it costs. */

import { h } from 'preact';
import { useState } from 'preact/hooks';
import type { Runnable } from '../../engines/interface/engine.ts';
import type { LiveWorld } from '../live-world.ts';
import { note, problemNote, useAttempt, useSearch, type RulesProps } from './controls.ts';
import { count, duration, percent } from './format.ts';

interface Line {
  readonly plan: Runnable;
  /** The sets around it. */
  readonly sets: readonly string[];
  readonly listed: boolean;
}

/** The list, each set before its members, and then the rest. */
function linesOf({ outline }: RulesProps, plans: ReadonlyMap<string, Runnable>): Line[] {
  const lines: Line[] = [];
  const add = (name: string, sets: readonly string[]) =>
    lines.push({ plan: plans.get(name) as Runnable, sets, listed: true });
  let open: readonly string[] = [];
  for (const { name, sets } of outline.places) {
    const firstNew = sets.findIndex((set, depth) => set !== open[depth]);
    for (let depth = firstNew; depth >= 0 && depth < sets.length; depth++) {
      add(sets[depth], sets.slice(0, depth));
    }
    add(name, (open = sets));
  }
  const listed = new Set(lines.map(({ plan }) => plan));
  const rest = [...plans.values()].filter((plan) => !listed.has(plan));
  return [...lines, ...rest.map((plan) => ({ plan, sets: [], listed: false }))];
}

const rulesIn = (plan: Runnable): string[] =>
  plan.kind === 'rule' ? [plan.name] : plan.members.flatMap(rulesIn);

export function LiveTab(props: RulesProps & { live: LiveWorld; refresh: () => void }) {
  const { live, off, refresh } = props;
  const { box, finds } = useSearch('Find a rule or set');
  const { problem, attempt } = useAttempt(refresh);
  // The order is fixed as it is asked for, so that no switch moves from under the pointer.
  const [ranks, setRanks] = useState<ReadonlyMap<string, number>>();
  const timeOf = (plan: Runnable) =>
    rulesIn(plan).reduce((sum, name) => sum + live.costs.milliseconds(name), 0);
  const rules = [...live.runnables.values()].filter(({ kind }) => kind === 'rule');
  const total = rules.reduce((sum, plan) => sum + timeOf(plan), 0);

  const row = ({ plan, sets, listed }: Line) => {
    const { name, kind } = plan;
    const cost = live.costs.of(name);
    const resting = [name, ...sets].some((each) => off.has(each)) || cost?.idle === true;
    const figure = (text: string | undefined) => h('td', { class: 'figure' }, resting ? '–' : text);
    const toggle = h('input', {
      type: 'checkbox',
      role: 'switch',
      'aria-label': name,
      checked: !off.has(name),
      onChange: () => attempt(() => live.enable(plan, off.has(name))),
    });
    return h(
      'tr',
      { class: resting ? `${kind} faded` : kind },
      h(
        'th',
        { scope: 'row', style: { '--depth': String(ranks ? 0 : sets.length) } },
        h(
          'label',
          { title: name },
          toggle,
          h('span', { class: 'name' }, name),
          !listed && h('span', { class: 'badge' }, 'unlisted'),
        ),
      ),
      figure(cost && count(cost.matches)),
      figure(duration(timeOf(plan))),
      h(
        'td',
        null,
        h(
          'div',
          { class: 'meter' },
          h('div', { style: { width: percent(resting ? 0 : timeOf(plan) / (total || 1)) } }),
        ),
      ),
    );
  };

  let lines = linesOf(props, live.runnables).filter(({ plan, sets }) =>
    [plan.name, ...sets].some(finds),
  );
  if (ranks) {
    const rankOf = ({ plan }: Line) => ranks.get(plan.name) ?? 0;
    lines = lines.filter(({ plan }) => plan.kind === 'rule').sort((a, b) => rankOf(b) - rankOf(a));
  }
  const sort = () =>
    setRanks(ranks ? undefined : new Map(rules.map((plan) => [plan.name, timeOf(plan)])));
  const heading = (text: string) => h('th', { scope: 'col', class: 'figure' }, text);
  return h(
    'div',
    { class: 'column' },
    h(
      'div',
      { class: 'toolbar' },
      box,
      h('button', { class: 'plain', 'aria-pressed': !!ranks, onClick: sort }, 'Slowest first'),
    ),
    problemNote(problem),
    h(
      'div',
      { class: 'scroll' },
      h(
        'table',
        null,
        h(
          'thead',
          null,
          h(
            'tr',
            null,
            h('th', { scope: 'col' }, 'Rule'),
            heading('Matches'),
            heading('Time'),
            h('th', { scope: 'col', title: 'Of the time of all rules' }, 'Share'),
          ),
        ),
        h('tbody', null, lines.map(row)),
      ),
      note(
        lines.length === 0
          ? 'None.'
          : 'Matches are those of the last run, before its condition. Times are summed over threads.',
      ),
    ),
  );
}

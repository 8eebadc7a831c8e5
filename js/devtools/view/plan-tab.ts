/** How one rule's matches reach its code, and what that code was compiled to. */

import { h } from 'preact';
import { useMemo } from 'preact/hooks';
import type { RulePlan } from '../../define/plan.ts';
import type { Execution, RuleExplanation } from '../../world/explain.ts';
import type { LiveWorld } from '../live-world.ts';
import { note, problemNote, valueOf, type RulesProps } from './controls.ts';
import { asRule, fact, runFacts } from './details.ts';
import { messageOf } from './format.ts';

const MEANINGS = new Map<Execution['frames' | 'visits'], string>([
  ['pages', 'a page of entities at a time, read in place'],
  ['tuples', 'each match is found first, and passed as addresses'],
  ['independent', 'none sees what an earlier one did'],
  ['accumulating', 'each sees what earlier ones wrote to resources'],
  ['ordered', 'each sees the updates of earlier ones'],
  ['immediate', 'each sees the updates, adds, removals and destructions of earlier ones'],
]);

const meaning = (word: Execution['frames' | 'visits']) => [
  h('code', null, word),
  MEANINGS.has(word) && `: ${String(MEANINGS.get(word))}`,
];

/** A result that an earlier release saved has no `execution`. */
function executionFacts({ execution }: Partial<RuleExplanation>) {
  if (!execution) return undefined;
  const { frames, visits, kept, indexes } = execution;
  return [
    fact('Frames', meaning(frames)),
    fact('Visits', meaning(visits)),
    fact('Indexes', indexes.join(', ') || 'None'),
    fact('Kept', kept ? 'Yes: it reused the matches or targets of an earlier run' : 'No'),
  ];
}

function listings(live: LiveWorld, plan: RulePlan) {
  try {
    return live
      .listings(plan)
      .map(({ title, text }) => [
        h('h3', null, title),
        h('pre', { tabIndex: 0, role: 'group', 'aria-label': title }, text || 'It does nothing.'),
      ]);
  } catch (error) {
    return problemNote(messageOf(error));
  }
}

function Listings({ rule, live }: { rule: RuleExplanation; live: LiveWorld | undefined }) {
  const plan = live?.runnables.get(rule.name) as RulePlan | undefined;
  return useMemo(() => {
    if (rule.run === 'js') return note('It runs as JavaScript, so it has no listing.');
    if (!live || !plan) return note('Only a running world has listings.');
    return plan.cpp ? note('It is written in C++, so it has no listing.') : listings(live, plan);
  }, [plan, rule.run]);
}

export function PlanTab({ live, ...props }: RulesProps & { live: LiveWorld | undefined }) {
  const { outline, selection, select } = props;
  const picked = selection?.kind === 'rule' ? outline.rules.get(selection.name) : undefined;
  const rule = picked ?? outline.places.at(0);
  if (!rule) return note('No rule is listed.');
  const onChange = (event: Event) => select(asRule(valueOf(event)));
  const options = [...outline.rules.keys()].map((name) => h('option', { value: name }, name));
  const terms = Object.entries(rule.access).map(([path, term]) => `${path}: ${term}`);
  return h(
    'div',
    { class: 'column' },
    h(
      'div',
      { class: 'toolbar' },
      h('select', { 'aria-label': 'Rule', value: rule.name, onChange }, options),
    ),
    h(
      'div',
      { class: 'scroll', key: rule.name },
      h(
        'dl',
        null,
        fact(
          'Query',
          terms.map((term) => h('p', null, h('code', null, term))),
        ),
        executionFacts(rule),
        runFacts(rule, props),
      ),
      h(Listings, { rule, live }),
    ),
  );
}

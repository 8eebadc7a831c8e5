/** The pane that says all that is known of the selected rule or definition. */

import { h, type ComponentChildren } from 'preact';
import type { RuleExplanation } from '../../world/explain.ts';
import { groupBy, keyOf, type Usage, type Selection } from '../outline.ts';
import { iconButton, link, modeBadge, note, some, type RulesProps } from './controls.ts';
import { counted } from './format.ts';

type Wait = RuleExplanation['waits'][number];
type Select = RulesProps['select'];

const MOST_USAGES = 100;

/** For the causes that are not one definition. */
const CAUSES = new Map([
  ['destroys', 'destroyed entities'],
  ['ids', 'the order of ids'],
  ['spawns', 'spawned entities'],
  ['itself', 'its other listing'],
]);

export const asRule = (name: string): Selection => ({ kind: 'rule', name });

export const isOff = ({ name, sets }: RuleExplanation, off: ReadonlySet<string>) =>
  off.has(name) || sets.some((set) => off.has(set));

/** A line for each cause, with the rules that it comes between, and with `reasons` why. */
export function causeLines(
  conflicts: readonly Wait[],
  most: number,
  select: Select,
  reasons = false,
) {
  const groups = groupBy(conflicts, (one) => [
    JSON.stringify([one.cause, one.definition, one.set]),
  ]);
  return some([...groups.values()], most, (group) => {
    const [{ cause, definition, reason, set }] = group;
    const culprit =
      definition === undefined
        ? h('em', null, CAUSES.get(cause) ?? cause)
        : link({ kind: cause as Selection['kind'], name: definition }, select);
    return h(
      'p',
      { class: 'cause', title: reason },
      culprit,
      h(
        'span',
        { class: 'quiet' },
        set === undefined ? 'with' : `in the condition of ${set}, with`,
      ),
      some(group, most, ({ rule }) => link(asRule(rule), select)),
      reasons && h('span', { class: 'quiet' }, `(${reason})`),
    );
  });
}

export const fact = (term: string, ...children: ComponentChildren[]) => [
  h('dt', null, term),
  h('dd', null, ...children),
];

const answer = (yes: boolean, why: string | undefined) => (yes ? 'Yes' : `No: ${why ?? 'unknown'}`);

function usageLines(usages: readonly Usage[], side: 'rule' | 'data', select: Select) {
  const ordered = usages.toSorted((a, b) => a.mode.localeCompare(b.mode));
  return some(ordered, MOST_USAGES, (usage) =>
    h(
      'p',
      { class: 'usage' },
      modeBadge(usage.mode),
      link(usage[side], select),
      h('code', null, [...usage.terms].join(', ')),
    ),
  );
}

export function runFacts(rule: RuleExplanation, { outline, off }: RulesProps) {
  const places = outline.places.filter(({ name }) => name === rule.name);
  const runs = rule.run === 'js' ? 'JavaScript' : `WebAssembly, ${rule.precision} precision`;
  return [
    fact('Vectorised', answer(rule.vectorised, rule.whyNotVectorised)),
    fact('Parallel', answer(rule.parallel, rule.whyNotParallel)),
    fact('Runs as', runs, places.every((place) => isOff(place, off)) && ', but is switched off'),
  ];
}

function scheduleFacts(rule: RuleExplanation, props: RulesProps) {
  const { outline, select } = props;
  const { fusedWith, conflicts } = rule;
  const places = outline.places.filter(({ name }) => name === rule.name);
  const waits = places.flatMap((place) => place.waits);
  const fused = some(fusedWith, 12, (name) => link(asRule(name), select));
  return h(
    'dl',
    null,
    runFacts(rule, props),
    fact('Stage', places.map(({ stage }) => stage).join(' and ')),
    fusedWith.length > 0 && fact('Fused with', h('p', { class: 'cause' }, fused)),
    waits.length > 0 && fact('Waits on', causeLines(waits, 8, select, true)),
    conflicts.length > 0 && fact('Conflicts on', causeLines(conflicts, 8, select, true)),
  );
}

interface DetailsProps extends RulesProps {
  /** Which half of a rule's details comes first. */
  readonly topic: 'access' | 'schedule';
  /** Shown while nothing is selected. */
  readonly hint: ComponentChildren;
}

export function Details(props: DetailsProps) {
  const { outline, selection, select, topic, hint } = props;
  const pane = (...children: ComponentChildren[]) =>
    h(
      'section',
      { class: 'details', 'aria-label': 'Details', key: selection && keyOf(selection) },
      ...children,
    );
  if (!selection) return pane(h('div', { class: 'hint' }, hint));

  const usages = outline.usages.get(keyOf(selection)) ?? [];
  const heading = (aside: string) =>
    h(
      'header',
      null,
      h('h2', null, selection.name),
      h('span', { class: 'quiet' }, aside),
      iconButton('close', 'Clear the selection', () => select(undefined)),
    );
  if (selection.kind !== 'rule') {
    const borrowers = usages.length === 0 ? 'no listed rule' : counted(usages.length, 'rule');
    return pane(
      heading(`${selection.kind}, borrowed by ${borrowers}`),
      h('div', { class: 'usages' }, usageLines(usages, 'rule', select)),
    );
  }
  const rule = outline.rules.get(selection.name);
  if (!rule) {
    const isSet = outline.places.some(({ sets }) => sets.includes(selection.name));
    return pane(heading(''), note(isSet ? 'This is a set of rules.' : 'This rule is not listed.'));
  }
  const halves = [
    usages.length > 0 && h('div', { class: 'usages' }, usageLines(usages, 'data', select)),
    scheduleFacts(rule, props),
  ];
  return pane(
    heading(rule.sets.length > 0 ? `rule in ${rule.sets.join(' › ')}` : 'rule'),
    topic === 'access' ? halves : halves.reverse(),
  );
}

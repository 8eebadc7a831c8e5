/** What each thread did during the last tick. */

import { h } from 'preact';
import { useRef } from 'preact/hooks';
import type { Span, Timeline } from '../../engines/interface/engine.ts';
import type { LiveWorld } from '../live-world.ts';
import type { Outline } from '../outline.ts';
import { note, type RulesProps } from './controls.ts';
import { asRule } from './details.ts';
import { count, counted, duration, percent } from './format.ts';

const GOLDEN_ANGLE = 137.5;
/** Shares of the tick: less than the first cannot be seen, and the second has room for a name. */
const LEAST_DRAWN = 0.001;
const LEAST_LABELLED = 0.06;

const WORK_NAMES = {
  select: 'finding matches',
  visit: 'visiting',
  fused: 'visiting, fused',
  apply: 'applying commands',
};

/** By rule: a hue that is far from those of its neighbours in the list. */
export const huesOf = ({ rules }: Outline) =>
  new Map([...rules.keys()].map((name, at) => [name, String((250 + at * GOLDEN_ANGLE) % 360)]));

/** Joins the parts of one job that a thread took one after another. */
function joined(spans: readonly Span[], leastGap: number): Span[] {
  const result: Span[] = [];
  for (const span of spans) {
    const last = result.at(-1);
    if (last?.rule === span.rule && last.work === span.work && span.start - last.end <= leastGap) {
      result[result.length - 1] = { ...last, end: span.end };
    } else {
      result.push(span);
    }
  }
  return result;
}

export function TimelineView(props: RulesProps & { live: LiveWorld }) {
  const { live, outline, selection, select } = props;
  // It holds still under a mouse, so that a span can be read and picked.
  const held = useRef<Timeline | undefined>(undefined);
  const timeline = held.current ?? live.timeline();
  const { tick, milliseconds, tracks } = timeline;
  if (tick === 0) return [h('h3', null, 'Timeline'), note('The next tick will be shown here.')];

  const hues = huesOf(outline);
  const picked = selection?.kind === 'rule' ? selection.name : undefined;
  // A worker's clock may be a little off the main thread's.
  const shareAt = (time: number) => Math.min(Math.max(time / (milliseconds || 1), 0), 1);
  const bar = ({ rule, work, start, end }: Span) => {
    const share = shareAt(end) - shareAt(start);
    if (share < LEAST_DRAWN) return undefined;
    const partners = work === 'fused' ? (outline.rules.get(rule)?.fusedWith ?? []) : [];
    const names = [rule, ...partners];
    const label = partners.length > 3 ? `${rule} + ${count(partners.length)}` : names.join(' + ');
    return h(
      'span',
      {
        class: `span ${work}${picked === undefined || names.includes(picked) ? '' : ' faded'}`,
        style: { left: percent(shareAt(start)), width: percent(share), '--hue': hues.get(rule) },
        title: `${label}: ${WORK_NAMES[work]}, ${duration(end - start)}`,
        onClick: () => select(asRule(rule)),
      },
      share >= LEAST_LABELLED && label,
    );
  };
  const track = ({ spans }: Timeline['tracks'][number], thread: number) => {
    const name = thread === 0 ? 'Main' : `Worker ${String(thread)}`;
    const busy = spans.reduce((sum, { start, end }) => sum + shareAt(end) - shareAt(start), 0);
    return h(
      'div',
      { class: 'track', role: 'group', 'aria-label': name },
      h('span', { class: 'quiet' }, name),
      h('div', { class: 'spans' }, joined(spans, LEAST_DRAWN * milliseconds).map(bar)),
      h('span', { class: 'quiet figure', title: 'Busy' }, `${(100 * busy).toFixed(0)}%`),
    );
  };
  const dropped = tracks.reduce((sum, each) => sum + each.dropped, 0);
  const { reason } = live.world.info;
  return [
    h('h3', null, 'Timeline', h('span', null, `tick ${count(tick)}`)),
    h(
      'section',
      {
        class: 'timeline',
        'aria-label': 'Timeline',
        onPointerEnter: () => (held.current = timeline),
        onPointerLeave: () => (held.current = undefined),
      },
      tracks.map(track),
      h(
        'div',
        { class: 'axis quiet' },
        [0, 0.5, 1].map((share) => h('span', null, share && duration(share * milliseconds))),
      ),
    ),
    dropped > 0 && note(`There was no room for the last ${counted(dropped, 'span')}.`),
    reason !== undefined && note(`The world has ${counted(tracks.length, 'thread')}: ${reason}.`),
    !globalThis.crossOriginIsolated &&
      note('This page is not cross-origin isolated, so its clock may miss anything under 1 ms.'),
  ];
}

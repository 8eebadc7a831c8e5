/** Removes components and resources, and offers to put the last one back. */

import { h } from 'preact';
import { useState } from 'preact/hooks';
import type { DataPlan } from '../../define/plan.ts';
import { NO_ENTITY } from '../../engines/interface/engine.ts';
import type { FieldValues, LiveWorld } from '../live-world.ts';
import { iconButton, problemNote, useAttempt } from './controls.ts';

export function useRemoval(live: LiveWorld | undefined, refresh: () => void) {
  const [last, setLast] = useState<{ id: number; plan: DataPlan; values: FieldValues }>();
  const { problem, attempt, forget } = useAttempt(refresh);
  const remove = (id: number, plan: DataPlan) => {
    const values = live?.get(id, plan) ?? {};
    live?.remove(id, plan);
    setLast({ id, plan, values });
    forget();
  };
  if (!live || !last) return { remove, offer: undefined };

  const { id, plan, values } = last;
  const dismiss = () => setLast(undefined);
  const putBack = () => attempt(() => live.set(id, plan, values)) && dismiss();
  const owner = id === NO_ENTITY ? '' : ` from entity ${String(id)}`;
  const offer = [
    problemNote(problem),
    h(
      'div',
      { class: 'toolbar pager' },
      h('span', { class: 'name', role: 'status' }, `Removed ${plan.name}${owner}`),
      h('button', { class: 'plain', onClick: putBack }, 'Put it back'),
      iconButton('close', 'Dismiss', dismiss),
    ),
  ];
  return { remove, offer };
}

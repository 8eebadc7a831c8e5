/** The inspector's frame: its header, its notices, and what it is looking at. */

import { h } from 'preact';
import { useEffect, useErrorBoundary, useRef, useState } from 'preact/hooks';
import type { Explanation } from '../../world/explain.ts';
import type { LiveWorld } from '../live-world.ts';
import { readExplanation } from '../saved.ts';
import { icon, iconButton, note, problemNote } from './controls.ts';
import { count, counted, messageOf, size } from './format.ts';
import { Tabs } from './tabs.ts';

/** How long a step waits for the game's loop before the inspector ticks the world itself. */
const STEP_WAIT_MILLISECONDS = 100;

export interface Subject {
  readonly live: LiveWorld | undefined;
  readonly saved: Explanation | undefined;
  readonly close: () => void;
  readonly cannotPause: string | undefined;
}

interface AppProps extends Subject {
  readonly docked: boolean;
  readonly refresh: () => void;
}

function vitalsOf(live: LiveWorld) {
  const { tick, entities, bytes } = live.sample();
  return h(
    'p',
    { class: 'vitals', role: 'group', 'aria-label': 'World' },
    h('span', null, `tick ${count(tick)}`),
    h('span', null, counted(entities, 'entity', 'entities')),
    h('span', null, counted(live.world.info.threads, 'thread')),
    bytes !== undefined && h('span', null, size(bytes)),
  );
}

function pauseButtons(
  live: LiveWorld,
  refresh: () => void,
  report: (problem?: string) => void,
  disabled: boolean,
) {
  const { pause } = live;
  const toggle = () => {
    pause.paused = !pause.paused;
    refresh();
  };
  const settle = () => {
    try {
      if (!live.disposed) pause.settle(live.world);
    } catch (error) {
      report(messageOf(error));
    }
    refresh();
  };
  const step = () => {
    report(undefined);
    pause.step();
    refresh();
    setTimeout(settle, STEP_WAIT_MILLISECONDS);
  };
  return [
    h(
      'button',
      {
        class: pause.paused ? 'plain pause paused' : 'plain pause',
        onClick: toggle,
        disabled,
      },
      icon(pause.paused ? 'resume' : 'pause'),
      pause.paused ? 'Resume' : 'Pause',
    ),
    iconButton('step', 'Step one tick', step, disabled),
  ];
}

/** The docked panel's edge, which drags its width. */
const grip = () =>
  h('div', {
    class: 'grip',
    onPointerDown: ({ currentTarget, pointerId }: PointerEvent) =>
      (currentTarget as Element).setPointerCapture(pointerId),
    onPointerMove: ({ currentTarget, pointerId, clientX }: PointerEvent) => {
      const edge = currentTarget as Element;
      if (!edge.hasPointerCapture(pointerId)) return;
      const panel = edge.parentElement as HTMLElement;
      const width = panel.getBoundingClientRect().right - clientX;
      panel.style.setProperty('--width', `${String(width)}px`);
    },
  });

export function App({ live, saved, close, cannotPause, docked, refresh }: AppProps) {
  const [file, setFile] = useState<{ name: string; explanation: Explanation }>();
  const [problem, report] = useState<string>();
  const [collapsed, setCollapsed] = useState(false);
  const picker = useRef<HTMLInputElement>(null);
  // A tab may redraw by itself between a world's disposal and the next refresh.
  const [failure, recover] = useErrorBoundary();
  const running = live?.disposed === false ? live : undefined;
  useEffect(recover, [running, file]);

  const onChange = () => {
    const input = picker.current as HTMLInputElement;
    const chosen = input.files?.[0];
    // Otherwise picking the same file again, once it has been rewritten, would do nothing.
    input.value = '';
    if (!chosen) return;
    readExplanation(chosen).then(
      (explanation) => {
        setFile({ name: chosen.name, explanation });
        report(undefined);
      },
      (error: unknown) => report(messageOf(error)),
    );
  };
  const pick = () => picker.current?.click();

  const notice = () => {
    if (file) {
      const back = h('button', { class: 'link', onClick: () => setFile(undefined) }, 'Close file');
      return h('p', { class: 'vitals' }, h('span', { class: 'name' }, file.name), back);
    }
    if (running) {
      const reason =
        cannotPause && h('p', { class: 'vitals' }, `Pause and Step are off. ${cannotPause}`);
      return [vitalsOf(running), reason];
    }
    const text = live ? 'The world has been disposed of. These were its rules.' : 'A saved result';
    return (live ?? saved) && h('p', { class: 'vitals', role: 'status' }, text);
  };
  const source = file?.explanation ?? live ?? saved;
  const body = () => {
    if (failure) return !live?.disposed && problemNote(messageOf(failure));
    if (source) return h(Tabs, { key: file, source, refresh });
    return h(
      'div',
      { class: 'welcome' },
      note('Open a file that holds ', h('code', null, 'JSON.stringify(world.explain())'), '.'),
      h('button', { class: 'plain', onClick: pick }, icon('open'), 'Choose a file'),
    );
  };

  return h(
    'aside',
    { class: collapsed ? 'panel collapsed' : 'panel', 'aria-label': 'Precept inspector' },
    docked && !collapsed && grip(),
    h(
      'header',
      null,
      h('h1', null, 'Precept', h('span', { class: 'quiet' }, ' inspector')),
      running && pauseButtons(running, refresh, report, cannotPause !== undefined),
      !collapsed && iconButton('open', 'Open a saved explain() result', pick),
      docked &&
        iconButton(collapsed ? 'expand' : 'collapse', collapsed ? 'Expand' : 'Collapse', () =>
          setCollapsed(!collapsed),
        ),
      iconButton('close', 'Close the inspector', close),
      h('input', { type: 'file', hidden: true, ref: picker, onChange }),
    ),
    problemNote(problem),
    h('div', { class: 'body', hidden: collapsed }, notice(), body()),
  );
}

import { isInView } from './attention.ts';

export const DIRECTION_KEYS = {
  KeyW: 'up',
  KeyA: 'left',
  KeyS: 'down',
  KeyD: 'right',
  ArrowUp: 'up',
  ArrowLeft: 'left',
  ArrowDown: 'down',
  ArrowRight: 'right',
} as const;

const TAKES_TEXT =
  'textarea, select, [contenteditable], input:not([type=radio], [type=checkbox], [type=range])';

/** Whether the focused control acts on this key. */
function isForControl(control: Element, code: string): boolean {
  if (control.matches('[type=range]')) return code === 'ArrowLeft' || code === 'ArrowRight';
  if (control.matches('[type=radio]')) return code.startsWith('Arrow');
  return code === 'Space' || code === 'Enter';
}

/** Letters and digits are the game's wherever the focus is. Other keys may scroll the page. */
function isForGame(event: KeyboardEvent, stage: Element): boolean {
  const { target, code, ctrlKey, metaKey, altKey } = event;
  if (ctrlKey || metaKey || altKey || !(target instanceof Element)) return false;
  if (target.closest(`dialog, ${TAKES_TEXT}`)) return false;
  if (/^(Key|Digit)/.test(code)) return true;
  if (!isInView(stage)) return false;
  if (target === document.body || target === stage) return true;
  return target.closest('.demo') !== null && !isForControl(target, code);
}

/** Once a control has been used, Space and the arrows must not work it again. */
function returnFocus(stage: HTMLElement): void {
  const focus = () => stage.focus({ preventScroll: true });
  stage.closest('.demo')?.addEventListener('click', (event) => {
    const control = event.target as Element;
    // An arrow key clicks each radio button that it passes.
    const isPassing = (event as MouseEvent).detail === 0 && control.matches('[type=radio]');
    if (!isPassing && !control.closest(`a, #inspect, ${TAKES_TEXT}`)) focus();
  });
  // A dialog gives the focus back to the control that opened it.
  document.addEventListener('close', focus, { capture: true });
}

/**
 * Takes a game's keys. Each one brings the stage into view, and gives it the focus.
 * @param actions By each key's `code`, which is its place on the keyboard in any layout.
 * @param changed Hears of each press and repeat with its action, and of each release with none.
 * @returns Whether a key of an action is down.
 */
export function watchKeys<Action extends string>(
  stage: HTMLElement,
  actions: Readonly<Record<string, Action | undefined>>,
  changed: (pressed?: Action, repeat?: boolean) => void,
): (action: Action) => boolean {
  const down = new Set<string>();
  addEventListener('keydown', (event) => {
    const action = actions[event.code];
    if (action === undefined || !isForGame(event, stage)) return;
    event.preventDefault();
    if (!isInView(stage)) stage.scrollIntoView({ block: 'nearest' });
    stage.focus({ preventScroll: true });
    down.add(event.code);
    changed(action, event.repeat);
  });
  addEventListener('keyup', ({ code }) => down.delete(code) && changed());
  // A key that is released in another window sends nothing.
  addEventListener('blur', () => {
    down.clear();
    changed();
  });
  returnFocus(stage);
  return (action) => [...down].some((code) => actions[code] === action);
}

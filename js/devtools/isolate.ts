/** Keeps what is meant for the inspector from the game's listeners, and nothing else. */

const POINTER_EVENTS = [
  'pointerdown',
  'mousedown',
  'touchstart',
  'click',
  'dblclick',
  'contextmenu',
  'wheel',
];
const BUTTON_KEYS = new Set([' ', 'Enter', 'Tab']);

function isForInspector({ target, key, defaultPrevented }: KeyboardEvent): boolean {
  return (
    defaultPrevented ||
    (target as Element).matches('textarea, select, input:not([type=checkbox])') ||
    BUTTON_KEYS.has(key)
  );
}

export function isolate(root: ShadowRoot): void {
  // Releases go through: a drag or a key press that began in the game must end there.
  for (const type of POINTER_EVENTS) {
    root.addEventListener(type, (event) => event.stopPropagation(), { passive: true });
  }
  const taken = new Set<string>();
  const onKey = (type: string, takes: (event: KeyboardEvent) => boolean) =>
    root.addEventListener(type, (event) => {
      if (takes(event as KeyboardEvent)) event.stopPropagation();
    });
  onKey('keydown', (event) => {
    const takes = isForInspector(event);
    if (takes && !event.repeat) taken.add(event.code);
    return takes;
  });
  onKey('keypress', isForInspector);
  onKey('keyup', (event) => taken.delete(event.code));

  // A button that kept the focus after a click would be pressed by the game's space bar.
  root.addEventListener('click', (event) => {
    const byPointer = (event as MouseEvent).detail > 0;
    if (byPointer)
      (event.target as Element).closest<HTMLElement>('button, [type=checkbox]')?.blur();
  });
}

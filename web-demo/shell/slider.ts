import { find } from './elements.ts';

const grouped = new Intl.NumberFormat('en');

/** In pixels: how far a finger goes sideways before it counts as sliding. */
const SLIDE_SLACK = 8;

/** A slider jumps to a finger at once. This holds that back until it cannot be the start of a scroll. */
function ignoreScrolling(input: HTMLInputElement): void {
  let touch: { x: number; y: number; before: string; wanted: string } | undefined;
  function release(...events: string[]): void {
    if (!touch) return;
    const { before, wanted } = touch;
    touch = undefined;
    input.value = wanted;
    if (wanted === before) return;
    for (const type of events) input.dispatchEvent(new Event(type, { bubbles: true }));
  }
  function holdBack(event: Event): void {
    if (!touch) return;
    touch.wanted = input.value;
    input.value = touch.before;
    event.stopImmediatePropagation();
  }

  input.addEventListener('pointerdown', ({ pointerType, x, y }) => {
    const { value } = input;
    touch = pointerType === 'touch' ? { x, y, before: value, wanted: value } : undefined;
  });
  for (const type of ['input', 'change']) input.addEventListener(type, holdBack, { capture: true });
  input.addEventListener('pointermove', ({ x, y }) => {
    if (!touch || Math.abs(x - touch.x) < Math.max(SLIDE_SLACK, Math.abs(y - touch.y))) return;
    release('input');
  });
  // A touch that scrolls is cancelled instead.
  input.addEventListener('pointerup', () => release('input', 'change'));
  for (const type of ['touchend', 'touchcancel']) {
    input.addEventListener(type, () => (touch = undefined), { passive: true });
  }
}

/**
 * Keeps a `.slider`'s filled track and its `output` in step with its input.
 * @returns What to call after a script changes the input's value or range, which fires no event.
 */
export function connectSlider(
  input: HTMLInputElement,
  format: (value: number) => string = (value) => grouped.format(value),
): () => void {
  const output = find('output', input.parentElement ?? input);
  // The input announces its own value.
  output.ariaHidden = 'true';
  const show = () => {
    const [min, max] = [Number(input.min), Number(input.max)];
    const share = max > min ? (input.valueAsNumber - min) / (max - min) : 1;
    input.style.setProperty('--filled', `${100 * share}%`);
    output.textContent = format(input.valueAsNumber);
  };
  ignoreScrolling(input);
  input.addEventListener('input', show);
  show();
  return show;
}

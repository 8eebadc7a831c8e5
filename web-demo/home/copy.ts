import { element } from '../shell/elements.ts';

/** Copies an element's text. Where the page may not write to the clipboard, it selects the text. */
export function copyButton(source: HTMLElement): HTMLButtonElement {
  const button = element('button', { className: 'copy', ariaLive: 'polite' }, 'Copy');
  button.onclick = async () => {
    try {
      await navigator.clipboard.writeText(source.textContent.trim());
      button.textContent = 'Copied';
    } catch {
      getSelection()?.selectAllChildren(source);
      button.textContent = 'Selected';
    }
    setTimeout(() => (button.textContent = 'Copy'), 1500);
  };
  return button;
}

import { element, find } from './elements.ts';

export function download(bytes: Uint8Array, name: string): void {
  const href = URL.createObjectURL(new Blob([bytes.slice()]));
  element('a', { href, download: name }).click();
  URL.revokeObjectURL(href);
}

/** Makes a button open a hidden file input, both given by their selectors. */
export function onFilePicked(button: string, input: string, take: (file: File) => unknown): void {
  const picker = find<HTMLInputElement>(input);
  find(button).onclick = () => picker.click();
  picker.onchange = () => {
    const file = picker.files?.[0];
    // Otherwise, choosing the same file again would be no change.
    picker.value = '';
    if (file) take(file);
  };
}

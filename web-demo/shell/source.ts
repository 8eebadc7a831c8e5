/// <reference types="vite/client" />

import { element } from './elements.ts';
import { highlighted } from './highlight.ts';

/**
 * Ends a demo's page with its rules, and a link to the benchmark.
 * @param files The text of each file, from a `?raw` import, by the name to show for it.
 * @returns What to call with a file's name and its new text.
 */
export function showSource(
  files: Readonly<Record<string, string>>,
  heading = 'The rules',
  about = 'This is the source that runs above. Precept compiles its rules as the world starts.',
): (name: string, text: string) => void {
  const texts = { ...files };
  const code = element('pre', { tabIndex: 0 });
  const tabs = Object.keys(files).map((name) => {
    const tab = element('button', { type: 'button' }, name);
    tab.onclick = () => {
      for (const other of tabs) other.ariaPressed = String(other === tab);
      code.replaceChildren(highlighted(texts[name]));
    };
    return tab;
  });
  tabs[0].click();

  document.body.append(
    element(
      'section',
      { className: 'source', id: 'source' },
      element('h2', {}, heading),
      element(
        'p',
        {},
        `${about} `,
        element('a', { href: '../benchmark/' }, 'See the benchmark'),
        '.',
      ),
      element(
        'div',
        { className: 'listing' },
        element('div', { className: 'files' }, ...tabs),
        code,
      ),
    ),
  );
  return (name, text) => {
    texts[name] = text;
    tabs.find((tab) => tab.textContent === name && tab.ariaPressed === 'true')?.click();
  };
}

/** What the manual's pages do once they are shown. scripts/manual makes the pages. */

import { copyButton } from '../home/copy.ts';
import { highlighted } from '../shell/highlight.ts';

for (const listing of document.querySelectorAll<HTMLElement>('.listing pre')) {
  const code = listing.textContent;
  if (/^([jt]sx?|json)$/.test(listing.dataset.language ?? '')) {
    listing.replaceChildren(highlighted(code));
  }
  listing.before(copyButton(listing));
}

// The list is taller than most screens.
const contents = document.querySelector<HTMLElement>('#contents')!;
const current = contents.querySelector<HTMLElement>('[aria-current]');
const showCurrent = () => {
  if (current) contents.scrollTop = current.offsetTop - contents.clientHeight / 2;
};
showCurrent();
contents.addEventListener('toggle', showCurrent);

import type { World } from 'precept-ecr';
import type { Inspector, InspectorOptions } from 'precept-ecr/devtools';
import { element, find } from './elements.ts';

/**
 * Makes the page's `#inspect` button open the inspector in a drawer, and download it only then.
 * @returns What to call with each world that the page starts, and with nothing before it disposes
 * one. An open drawer moves on to the next world.
 */
export function offerInspector(options?: InspectorOptions): (world?: World) => void {
  const button = find<HTMLButtonElement>('#inspect');
  const drawer = element('aside', { className: 'inspector', ariaLabel: 'Inspector', tabIndex: -1 });
  let devtools: typeof import('precept-ecr/devtools') | undefined;
  let world: World | undefined;
  let inspector: Inspector | undefined;

  function setOpen(open: boolean): void {
    inspector?.close();
    inspector = undefined;
    button.ariaExpanded = String(open);
    button.disabled = !open && !world;
    if (!open) return drawer.remove();
    document.body.append(drawer);
    if (!world || !devtools) return;
    const opened = (inspector = devtools.inspect(world, drawer, options));
    void opened.closed.then(() => inspector === opened && setOpen(false));
  }

  button.onclick = async ({ detail }) => {
    try {
      devtools ??= await import('precept-ecr/devtools');
    } catch {
      // A browser remembers an import that failed, until the page is reloaded.
      button.textContent = 'Inspector: not downloaded';
      button.title = 'Check the connection, and reload the page.';
      return;
    }
    setOpen(!drawer.isConnected);
    // The drawer is last in the page. After a click, Space is the game's and not the button's.
    if (detail > 0) button.blur();
    else if (drawer.isConnected) drawer.focus({ preventScroll: true });
    // On a phone the button is far below the stage.
    if (drawer.isConnected) find('.stage').scrollIntoView({ block: 'nearest' });
  };
  setOpen(false);
  return (next) => {
    world = next;
    setOpen(drawer.isConnected);
  };
}

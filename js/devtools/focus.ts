/** Moves the focus for users of the keyboard. After a click, it stays with the game. */

/** The inspectors whose last input was a key. */
const byKeyboard = new WeakSet<Node>();

/** Focuses it if the keyboard is in use, even if Tab would pass it by. */
export function moveFocus(element: HTMLElement | null | undefined): void {
  if (!element || !byKeyboard.has(element.getRootNode())) return;
  if (element.tabIndex < 0) element.tabIndex = -1;
  element.focus();
}

/**
 * When the focused control is removed, the nearest of its ancestors that remains takes over.
 * @returns What to call before the inspector is removed, to give the focus back to the page.
 */
export function keepFocus(root: ShadowRoot): () => void {
  const page = root.ownerDocument;
  const opener = page.activeElement as HTMLElement | null;
  let path: HTMLElement[] = [];
  root.addEventListener('keydown', () => byKeyboard.add(root), { capture: true });
  root.addEventListener('pointerdown', () => byKeyboard.delete(root), { capture: true });
  root.addEventListener('focusin', (event) => (path = event.composedPath() as HTMLElement[]));
  const observer = new MutationObserver(() => {
    if (path.at(0)?.isConnected !== false) return;
    const ancestor = path.find((element) => element.isConnected);
    path = [];
    if (page.activeElement === page.body) moveFocus(ancestor);
  });
  observer.observe(root, { childList: true, subtree: true });
  return () => {
    observer.disconnect();
    if (root.activeElement && byKeyboard.has(root)) opener?.focus();
  };
}

/**
 * For the `keydown` of a list that is one stop for Tab: the arrows, Home and End move within it.
 * @returns The item that took the focus.
 */
export function rove(
  event: KeyboardEvent,
  selector: string,
  back: string,
  on: string,
): HTMLElement | undefined {
  const items = [...(event.currentTarget as Element).querySelectorAll<HTMLElement>(selector)];
  const at = items.indexOf(event.target as HTMLElement);
  const to = { [back]: at - 1, [on]: (at + 1) % items.length, Home: 0, End: -1 }[event.key] as
    | number
    | undefined;
  if (at < 0 || to === undefined || event.altKey) return undefined;
  event.preventDefault();
  const next = items.at(to);
  next?.focus();
  return next;
}

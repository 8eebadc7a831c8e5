import { h, render } from 'preact';
import { keepFocus } from './focus.ts';
import { isolate } from './isolate.ts';
import { App, type Subject } from './view/app.ts';
import { STYLES } from './view/styles.ts';

const REFRESH_MILLISECONDS = 250;
/** A refresh is followed by a rest at least this many times as long, to leave the game its time. */
const REST_RATIO = 20;
const LONGEST_REST_MILLISECONDS = 3000;

export interface Panel {
  /** It is put off, so that the caller may be one of the world's rules. */
  refreshSoon(): void;
  remove(): void;
}

/** Puts the inspector in a shadow tree of its own, and redraws it for as long as it has a world. */
export function mount(subject: Subject, element: Element | undefined): Panel {
  const page = element?.ownerDocument ?? document;
  const host = page.createElement('precept-inspector');
  const root = host.attachShadow({ mode: 'open' });
  // A content security policy may forbid <style>, but not this. A sheet is tied to its window.
  const sheet = new (page.defaultView ?? window).CSSStyleSheet();
  sheet.replaceSync(STYLES);
  root.adoptedStyleSheets = [sheet];
  host.toggleAttribute('docked', element === undefined);
  isolate(root);
  const returnFocus = keepFocus(root);
  (element ?? page.body ?? page.documentElement).append(host);

  let timer: ReturnType<typeof setTimeout> | undefined;
  let removed = false;
  const refresh = () => {
    if (removed) return;
    clearTimeout(timer);
    const start = performance.now();
    render(h(App, { ...subject, docked: element === undefined, refresh: refreshSoon }), root);
    if (!subject.live || subject.live.disposed) return;
    const rest = Math.min(REST_RATIO * (performance.now() - start), LONGEST_REST_MILLISECONDS);
    timer = setTimeout(refresh, Math.max(REFRESH_MILLISECONDS, rest));
  };
  const refreshSoon = () => queueMicrotask(refresh);
  refresh();

  return {
    refreshSoon,
    remove() {
      removed = true;
      returnFocus();
      clearTimeout(timer);
      render(null, root);
      host.remove();
    },
  };
}

/** Notices when a player cannot see or steer the game. */

import { clearProblem, showProblem } from './readouts.ts';

const LEAST_SHARE_IN_VIEW = 0.5;

/** Whether enough of it shows to play by. */
export function isInView(stage: Element): boolean {
  const { top, bottom, height } = stage.getBoundingClientRect();
  const shown = Math.min(bottom, innerHeight) - Math.max(top, 0);
  return shown >= LEAST_SHARE_IN_VIEW * Math.min(height, innerHeight);
}

/** Calls `pause` when the window is left, the stage scrolls away, or Tab goes on to the panel. */
export function pauseWhenAway(stage: Element, pause: () => void): void {
  addEventListener('blur', pause);
  addEventListener('scroll', () => isInView(stage) || pause());
  addEventListener('focusin', ({ target }) => {
    if (target instanceof Element && target.matches('.panel :focus-visible')) pause();
  });
}

/**
 * Says on the stage that the canvas has lost its WebGL context, until that is restored.
 * @returns Whether it is lost now.
 */
export function watchContext(canvas: HTMLCanvasElement, restored?: () => void): () => boolean {
  const message = 'The browser took WebGL away from this page, so it is paused until that is back.';
  let lost = false;
  canvas.addEventListener('webglcontextlost', (event) => {
    // Asks the browser to restore the context when it can.
    event.preventDefault();
    lost = true;
    showProblem(message);
  });
  canvas.addEventListener('webglcontextrestored', () => {
    lost = false;
    clearProblem(message);
    restored?.();
  });
  return () => lost;
}

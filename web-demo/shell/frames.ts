import { showProblem } from './readouts.ts';

/**
 * Calls `frame` with the seconds since the last, until it throws. The page then shows why, with a
 * button that goes on.
 * @param recover What that button does first, to bring the game to a state that it can go on from.
 */
export function everyFrame(frame: (seconds: number) => void, recover?: () => void): void {
  let last: number | undefined;
  function run(): void {
    recover?.();
    everyFrame(frame, recover);
  }
  requestAnimationFrame(function next(now) {
    const seconds = (now - (last ?? now)) / 1000;
    last = now;
    try {
      frame(seconds);
      requestAnimationFrame(next);
    } catch (error) {
      showProblem(error, { label: recover ? 'Recover' : 'Try again', run });
    }
  });
}

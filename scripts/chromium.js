// Finds or installs the browser that the tests drive.
import { existsSync } from 'node:fs';
import { chromium } from 'playwright';
import { canUseApt, installWithApt } from './apt.js';
import { announce, Failure, once, runPackage, which } from './commands.js';

/** Debian's build without the browser's own windows, which take a third of the time of a test. */
const HEADLESS_SHELL = 'chromium-headless-shell';

function findChromium() {
  if (process.env.CHROMIUM) return process.env.CHROMIUM;
  return [
    ...[HEADLESS_SHELL, 'chromium', 'chromium-browser', 'google-chrome'].map((name) => which(name)),
    '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
    chromium.executablePath(),
  ].find((path) => path && existsSync(path));
}

/** Options for Playwright's `chromium.launch`. */
export function chromiumOptions() {
  // Without a GPU, WebGL needs the software renderer, which Chromium offers only on request.
  return { executablePath: findChromium(), args: ['--enable-unsafe-swiftshader'] };
}

export const installChromium = once(async () => {
  if (findChromium()) return;
  await announce('Installing Chromium', async () => {
    try {
      // A bare container lacks the libraries of Playwright's download.
      if (canUseApt()) await installWithApt(HEADLESS_SHELL);
      else await runPackage('playwright', ['install', '--no-shell', 'chromium']);
    } catch (error) {
      throw new Failure(
        `Could not install Chromium. ${/** @type {Error} */ (error).message}\n` +
          'Put chromium or google-chrome on PATH, or set CHROMIUM to its path, and try again.',
      );
    }
  });
});

/** The Chromium of a test file. close-chromium.ts ends it with the file. */

import { type Browser, chromium } from 'playwright';
import { chromiumOptions } from '../scripts/chromium.js';

let launched: Promise<Browser> | undefined;

/** Started for the first test that needs it. */
export const browser = () => (launched ??= chromium.launch(chromiumOptions()));

export async function closeBrowser(): Promise<void> {
  const closing = launched;
  launched = undefined;
  await (await closing)?.close();
}

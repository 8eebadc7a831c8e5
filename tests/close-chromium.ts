/** Vitest runs this for each test file, whereas files that share a process load other modules once. */

import { afterAll } from 'vitest';
import { closeBrowser } from './chromium.ts';

afterAll(closeBrowser);

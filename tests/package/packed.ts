import { join } from 'node:path';
import { root } from '../../scripts/commands.js';

/** A project that has the tarball installed. These tests import `precept-ecr` from it. */
export const project = join(root, 'build/packed');

/** That project as it is before any test has written to it. */
export const freshInstall = join(root, 'build/fresh-install');

export const tarball = join(freshInstall, 'precept-ecr.tgz');

/** Set by `npm run test:full`, for the tests that `npm test` runs a sample of. */
export const full = process.env.PRECEPT_FULL === '1';

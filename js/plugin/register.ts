/**
 * `node --import precept-ecr/register game.ts` runs a program as the build plugin would build it.
 * @module
 */
import module from 'node:module';

const { registerHooks } = module as { registerHooks?: (hooks: object) => unknown };

// Node 26 deprecates `register`, and Node 20 has nothing else.
if (registerHooks) registerHooks({ load: (await import('./node-hooks.ts')).loadSync });
else module.register('./node-hooks.js', import.meta.url);

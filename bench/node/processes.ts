import { fork } from 'node:child_process';
import type { Sandbox, Reply } from '../sandbox.ts';

/** A sandbox in a child process. */
export function forkSandbox(): Sandbox {
  const child = fork(new URL('sandbox-process.js', import.meta.url), { serialization: 'advanced' });
  let answer: (reply: Reply) => void;
  child.on('message', (reply: Reply) => answer(reply));
  child.on('error', (error) => answer({ error: error.message }));
  child.on('exit', (code, signal) => answer({ error: `its process ended (${signal ?? code})` }));
  return {
    ask: (request) =>
      new Promise((resolve) => {
        answer = resolve;
        child.send(request);
      }),
    stop: () => child.kill(),
  };
}

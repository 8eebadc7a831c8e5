import { type Request, serveSandbox } from '../../bench/sandbox.ts';
import { SCENES } from '../../bench/scenes/index.ts';

const answer = serveSandbox(({ scene, name }) => SCENES[scene].contestants[name]);
addEventListener('message', async ({ data }: MessageEvent<Request>) =>
  postMessage(await answer(data)),
);

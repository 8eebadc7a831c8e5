import { type Request, serveLane } from '../../bench/lane.ts';
import { SCENES } from '../../bench/scenes/index.ts';

const answer = serveLane(({ scene, name }) => SCENES[scene].contestants[name]);
addEventListener('message', async ({ data }: MessageEvent<Request>) =>
  postMessage(await answer(data)),
);

import { type Request, serveSandbox } from '../sandbox.ts';
import { SCENES } from '../scenes/index.ts';
import { contestantsOf } from './entt.ts';

const answer = serveSandbox(({ scene, name }) => contestantsOf(SCENES[scene])[name]);
process.on('message', async (request: Request) => process.send?.(await answer(request)));

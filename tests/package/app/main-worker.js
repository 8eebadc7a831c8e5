import { simulate } from './simulate.js';

onmessage = async ({ data }) => postMessage(await simulate(data).catch(String));

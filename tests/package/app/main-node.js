import { simulate } from './simulate.js';

console.log(JSON.stringify(await simulate(Number(process.argv[2]))));

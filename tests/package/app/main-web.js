import { simulate } from './simulate.js';

const parameters = new URLSearchParams(location.search);
const threads = Number(parameters.get('threads'));

/** @param {unknown} result */
function show(result) {
  const output = document.body.appendChild(document.createElement('output'));
  output.textContent = JSON.stringify(result);
}

if (parameters.has('worker')) {
  const worker = new Worker(new URL('./main-worker.js', import.meta.url), { type: 'module' });
  worker.onmessage = ({ data }) => show(data);
  worker.postMessage(threads);
} else {
  simulate(threads).then(show, (error) => show(String(error)));
}

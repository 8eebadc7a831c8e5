/** npm run bench -- --help */

import { readFileSync, writeFileSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';
import { drawChart } from './node/chart.ts';
import { CLIFFS } from './node/cliffs.ts';
import { FIGURES } from './node/figures.ts';
import { measureFootprint } from './node/footprint.ts';
import { type Options, parseOptions, USAGE, UsageError } from './node/options.ts';
import { probe } from './node/probe.ts';
import { forkSandbox } from './node/processes.ts';
import { planRaces } from './node/plan-races.ts';
import { footprintTable, markdownOf, raceTable, type Run, targetTable } from './node/tables.ts';
import { race } from './race.ts';

function save(path: string | undefined, text: () => string): void {
  if (path !== undefined) writeFileSync(path, text());
}

async function measure(options: Options): Promise<Run> {
  const cores = availableParallelism();
  const machine = `Node ${process.version}, ${cores} cores of ${cpus()[0].model.trim()}`;
  const run: Run = { machine, pace: options.pace, races: [] };
  // After each race, so that a wrong path shows at once and an interrupted run is not lost.
  const keep = () => save(options.json, () => JSON.stringify(run));
  keep();
  console.log(machine);
  for (const { lineup, pace, satOut } of planRaces(options, cores, run.races)) {
    try {
      const result = await race(lineup, { ...pace, cores, openSandbox: forkSandbox });
      run.races.push({ ...result, satOut: { ...satOut, ...result.satOut } });
      console.log(`\n${raceTable(run.races[run.races.length - 1])}`);
      keep();
    } catch (error) {
      console.error(`\n${lineup.scene} failed with ${lineup.entities} entities. ${String(error)}`);
      process.exitCode = 1;
    }
  }
  if (options.footprint) {
    run.footprint = await measureFootprint(options.pace);
    console.log(`\n${footprintTable(run.footprint)}`);
    keep();
  }
  if (options.cliffs) {
    run.cliffs = {};
    for (const name of Object.keys(CLIFFS)) run.cliffs[name] = await probe('cliff', name);
    keep();
  }
  for (const group of options.groups) {
    const measured: Record<string, number> = (run[group] = {});
    for (const name of Object.keys(FIGURES[group]))
      measured[name] = await probe('figure', group, name);
    keep();
  }
  return run;
}

async function main(options: Options): Promise<void> {
  if (options.help) return console.log(USAGE);
  const { from } = options;
  const run = from ? (JSON.parse(readFileSync(from, 'utf8')) as Run) : await measure(options);
  console.log(`\n${targetTable(run)}`);
  save(options.markdown, () => markdownOf(run));
  save(options.chart, () => drawChart(run));
}

try {
  await main(parseOptions(process.argv.slice(2)));
} catch (error) {
  if (!(error instanceof UsageError)) throw error;
  console.error(error.message);
  process.exitCode = 1;
}

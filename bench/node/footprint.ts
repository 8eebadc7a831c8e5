/** The figures that are not the time of a tick. */

import { basename } from 'node:path';
import { brotliCompressSync } from 'node:zlib';
import { build } from 'esbuild';
import { precept } from 'precept-ecr/esbuild';
import type { Pace } from '../race.ts';
import { median } from '../standings.ts';
import { probe } from './probe.ts';

export interface Footprint {
  /** With 1,000,000 entities that have a position and a velocity. */
  readonly bytesPerEntity: number;
  /** By scene: the bytes that a steady tick of compiled rules takes from the JS heap. */
  readonly allocation: Readonly<Record<string, number>>;
  /** In a fresh process: its first world, then 50 rules; and 100,000 spawns in bitECS. */
  readonly milliseconds: Readonly<Record<'load' | 'compile' | 'spawnInBitecs', number>>;
  /** All of the package that one thread needs, built with the plugin, in Brotli. */
  readonly downloadBytes: number;
}

/** The shooter is left out, as its host emits events between ticks. */
const STEADY_SCENES = ['move', 'pipeline', 'boids', 'entity-cycle', 'add-remove'];
const ROUNDS_PER_START_UP = 3;

async function downloadBytes(): Promise<number> {
  const { outputFiles } = await build({
    stdin: { contents: "export * from 'precept-ecr'", resolveDir: process.cwd() },
    // The package as it is published, not the sources that tsconfig.json maps its name to.
    tsconfigRaw: {},
    bundle: true,
    minify: true,
    splitting: true,
    format: 'esm',
    outdir: 'build/download',
    plugins: [precept()],
    write: false,
  });
  return outputFiles
    .filter(({ path }) => !/threaded|worker|simulation/.test(basename(path)))
    .reduce((sum, { contents }) => sum + brotliCompressSync(contents).length, 0);
}

export async function measureFootprint({ rounds }: Pace): Promise<Footprint> {
  const allocation: Record<string, number> = {};
  for (const scene of STEADY_SCENES) allocation[scene] = await probe('allocation', scene, 'exact');
  const [load, compile, spawnInBitecs]: number[][] = [[], [], []];
  for (let round = 0; round < rounds; round += ROUNDS_PER_START_UP) {
    load.push(await probe('load'));
    compile.push(await probe('compile'));
    spawnInBitecs.push(await probe('spawnInBitecs'));
  }
  return {
    bytesPerEntity: await probe('bytesPerEntity'),
    allocation,
    milliseconds: {
      load: median(load),
      compile: median(compile),
      spawnInBitecs: median(spawnInBitecs),
    },
    downloadBytes: await downloadBytes(),
  };
}

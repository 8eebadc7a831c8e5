import { readdirSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import ts from 'typescript';
import { expect, test } from 'vitest';
import { root } from '../../scripts/commands.js';

const read = (path: string) => readFileSync(join(root, path), 'utf8');

/** The start of the paths in each layer, lowest first. */
const layers = [
  'core/error',
  'js/errors.ts',
  'js/generated/',
  ...[...read('docs/architecture.md').matchAll(/^\| (`(?:core|wasm|js)\b[^|]*)\|/gm)]
    .flatMap(([, cell]) => cell.match(/[\w/.-]+/g) ?? [])
    .map((name) => (name.endsWith('.hpp') ? name.slice(0, -4) : `${name}/`)),
  'js/index.ts',
];

const layerOf = (path: string) => layers.findIndex((start) => path.startsWith(start));

const sourcesIn = (...folders: string[]) =>
  folders
    .flatMap((folder) =>
      readdirSync(join(root, folder), { recursive: true }).map((file) => `${folder}/${file}`),
    )
    .filter((path) => /\.(ts|[ch]pp)$/.test(path) && !path.includes('/node_modules/'));

/** The project's files that one names. */
function importsOf(path: string): string[] {
  if (!path.endsWith('.ts')) {
    return [...read(path).matchAll(/^#include "(.+)"/gm)].map(([, name]) => name);
  }
  return ts
    .preProcessFile(read(path))
    .importedFiles.filter(({ fileName }) => fileName.startsWith('.'))
    .map(({ fileName }) => posix.join(posix.dirname(path), fileName));
}

const importsWhere = (paths: string[], holds: (from: string, to: string) => boolean) =>
  paths.flatMap((from) =>
    importsOf(from)
      .filter((to) => holds(from, to))
      .map((to) => `${from} imports ${to}`),
  );

const engine = sourcesIn('core', 'wasm', 'js');

test('docs/architecture.md has a row for every folder of the engine', () => {
  expect(engine.length).toBeGreaterThan(100);
  expect(engine.filter((path) => layerOf(path) < 0)).toEqual([]);
});

test('a folder imports only from those before it', () => {
  expect(
    importsWhere(engine, (from, to) => layerOf(to) < 0 || layerOf(to) > layerOf(from)),
  ).toEqual([]);
});

test('only the files that evaluate code import each other, as code nests', () => {
  const loadedBy = (path: string) =>
    Array.from(
      read(path).matchAll(/^(?:import|export) (?!type )[^;]*? from '(\.[^']+)'/gm),
      ([, it]) => posix.join(posix.dirname(path), it),
    );
  const loads = new Map(engine.filter((it) => it.endsWith('.ts')).map((it) => [it, loadedBy(it)]));
  const isOnCycle = (path: string) => {
    const reached = new Set(loads.get(path));
    for (const it of reached) for (const next of loads.get(it) ?? []) reached.add(next);
    return reached.has(path);
  };
  expect([...loads.keys()].filter(isOnCycle).sort()).toEqual(
    [
      ...['array-methods', 'calls', 'expressions', 'intrinsics', 'patterns', 'statements'].map(
        (it) => `language/${it}`,
      ),
      'scratch/memory-methods',
      'scratch/sorting',
    ].map((it) => `js/compiler/${it}.ts`),
  );
});

test('games, benchmarks and pages use only the public API', () => {
  const users = sourcesIn('scenes', 'bench', 'web-demo', 'examples').filter((path) =>
    path.endsWith('.ts'),
  );
  expect(importsWhere(users, (_from, to) => layerOf(to) >= 0)).toEqual([]);
});

import { join } from 'node:path';
import { playwright } from '@vitest/browser-playwright';
import { defineConfig } from 'vitest/config';
import { precept } from './js/plugin/vite.ts';
import { packageAliases, sourceAliases } from './scripts/aliases.js';
import { chromiumOptions } from './scripts/chromium.js';
import { full, project } from './tests/package/packed.ts';

const testTimeout = 180_000;

const slow = full ? [] : ['**/*.full.test.ts', '**/*.full.node.test.ts'];
/** Fewer random cases than in the full suite, unless more are asked for. */
const { VITE_MODEL_RUNS = '8', VITE_DIFFERENTIAL_RUNS = '20' } = process.env;

/** Slow tests of logic that no host can affect. They run in Node alone, as `*.node.test.ts` do. */
const hostless = [
  'tests/js/{define,demo,model,object-store}/**',
  'tests/js/compiler/{field-limits,program,refusals}.test.ts',
  'tests/js/world/model.test.ts',
];

/** What depends most on the host. The full suite runs all but the hostless in a browser. */
const browserSample = [
  'tests/js/{core,kernel,react,scenes}/**/*.test.ts',
  'tests/js/compiler/language.test.ts',
  'tests/js/saves/round-trip.test.ts',
  'tests/js/world/{determinism,js-rules,lifetime,memory,order}.test.ts',
  'tests/js/**/*.browser.test.ts',
];

/** These build a core of their own. */
const cppRules = 'tests/package/**/cpp-rules*.test.ts';

/**
 * Files that need a process each. The others share theirs, and with it the cores and the code that V8
 * has optimised.
 */
const isolated = {
  js: [
    // These watch modules and cores load.
    'tests/js/core/*.test.ts',
    'tests/js/devtools/entry.node.test.ts',
    'tests/js/object-store/object-store.test.ts',
    // These make the memory grow, or use it up.
    'tests/js/containers/buffers.test.ts',
    'tests/js/world/{lifetime,memory.node,single-calls}.test.ts',
    // These change globals, or use libraries that keep their worlds in some.
    'tests/js/bench/{runner,scenes,shapes,shooter}.node.test.ts',
    'tests/js/demo/shooter.test.ts',
    'tests/js/scenes/by-hand.node.test.ts',
    'tests/js/world/generated-code.test.ts',
  ],
  // These damage the core, or fill its memory.
  package: [
    'tests/package/faults/*.test.ts',
    'tests/package/any-code/{limits.full,random}.test.ts',
    'tests/package/limits/*.full.test.ts',
  ],
};

/** @import { TestProjectInlineConfiguration as Project } from 'vitest/config' */

/** V8 spends a quarter of these tests' time on optimising code that soon ends. This saves a third of that. */
const shared = { isolate: false, execArgv: ['--no-turbo-inlining'] };

/** For those that use tests/chromium.ts. */
const sharedWithChromium = { ...shared, setupFiles: 'tests/close-chromium.ts' };

/**
 * A project whose tests use the sources, in Node.
 * @type {(name: string, include: string[], others: string[], options?: Project['test']) => Project}
 */
const onSources = (name, include, others, options) => ({
  cacheDir: 'build/vitest',
  resolve: { alias: sourceAliases('node') },
  // Only the examples are written for it.
  plugins: [precept({ exclude: [/^(?!.*\/examples\/(three|physics)\/)/] })],
  test: {
    name,
    include,
    exclude: ['**/*.browser.test.ts', ...others, ...slow],
    env: full ? {} : { VITE_MODEL_RUNS, VITE_DIFFERENTIAL_RUNS },
    testTimeout,
    ...options,
  },
});

/**
 * A project whose tests use the installed tarball.
 * @type {typeof onSources}
 */
const onPackage = (name, include, others, options) => ({
  cacheDir: 'build/vitest',
  resolve: { alias: packageAliases((file) => join(project, 'node_modules/precept-ecr', file)) },
  test: {
    name,
    include,
    exclude: [...others, ...slow],
    globalSetup: 'tests/package/pack.ts',
    testTimeout: full ? 900_000 : testTimeout,
    hookTimeout: 1_500_000,
    ...options,
  },
});

export default defineConfig({
  test: {
    maxWorkers: '100%',
    // Slower tests are listed by name.
    slowTestThreshold: 10_000,
    projects: [
      onSources('node', ['tests/{js,setup}/**/*.test.ts'], isolated.js, shared),
      onSources('node-isolated', isolated.js, []),
      {
        cacheDir: 'build/vitest',
        resolve: { alias: sourceAliases('default') },
        plugins: [precept()],
        // One that Vite met late would reload the page under a running test.
        optimizeDeps: {
          include: ['acorn', 'fast-check', 'react', 'react-dom/client', 'react-dom/server'],
        },
        test: {
          name: 'browser',
          include: full ? ['tests/js/**/*.test.ts'] : browserSample,
          exclude: ['**/*.node.test.ts', ...hostless],
          testTimeout,
          browser: {
            enabled: true,
            headless: true,
            screenshotFailures: false,
            api: { host: '127.0.0.1' },
            provider: playwright({ launchOptions: chromiumOptions() }),
            instances: [{ browser: 'chromium' }],
          },
        },
      },
      {
        // These run in Node, and drive whole pages through Playwright.
        cacheDir: 'build/vitest',
        resolve: { alias: sourceAliases('node') },
        test: {
          name: 'pages',
          include: ['tests/browser/**/*.test.ts'],
          tags: [{ name: 'full', description: 'Left to npm run test:full', skip: !full }],
          globalSetup: 'tests/browser/serve.ts',
          ...sharedWithChromium,
          testTimeout,
          hookTimeout: testTimeout,
        },
      },
      {
        // These start servers, in processes of their own.
        cacheDir: 'build/vitest',
        resolve: { alias: sourceAliases('node') },
        test: {
          name: 'servers',
          include: ['tests/servers/**/*.test.ts'],
          testTimeout,
          hookTimeout: testTimeout,
        },
      },
      onPackage(
        'package',
        ['tests/package/**/*.test.ts'],
        [cppRules, ...isolated.package],
        sharedWithChromium,
      ),
      onPackage('package-isolated', isolated.package, [cppRules]),
      onPackage('cpp-rules', [cppRules], []),
    ],
  },
});

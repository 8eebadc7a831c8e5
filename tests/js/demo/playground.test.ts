import { Time } from 'precept-ecr';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { Pause } from '../../../js/devtools/pause.ts';
import { INTERNALS, type Internals } from '../../../js/world/internals.ts';
import type { SceneOptions } from '../../../scenes/scene.ts';
import { EXAMPLES } from '../../../web-demo/playground/examples.ts';
import { PlaygroundWorld } from '../../../web-demo/playground/playground-world.ts';
import { Mistake } from '../../../web-demo/playground/mistake.ts';
import { Dot } from '../../../web-demo/playground/stage.ts';

const AWAY = { x: 0, y: 0, active: false, aspect: 1 };

const PROGRAM = `import { archetype, component, f32, read, rule, spawns, write } from 'precept-ecr';
import { Dot, Pointer } from '../stage.ts';

const Speed = component('Speed', { x: f32(1) });
const twice = (value: number): number => value * 2;

const move = rule('move', {
  query: { dot: write(Dot), speed: read(Speed), pointer: read(Pointer) },
  body: ({ dot, speed, pointer }) => {
    const step: number = twice(speed.x);
    return { dot: { x: dot.x + step } };
  },
});

export const rules = [move];
export function setup(world) {
  world.spawn(Dot, Speed);
}`;
const STEP = 'const step: number = twice(speed.x);';

async function open(source = PROGRAM, options?: SceneOptions) {
  const live = await PlaygroundWorld.create(options);
  onTestFinished(() => live.world.dispose());
  live.start(source);
  const x = () => live.take()[0].x[0];
  /** How far the dot goes in a tick. */
  const pace = () => {
    const before = x();
    live.tick(1, AWAY);
    return x() - before;
  };
  return { live, x, pace };
}

/** The message, and the line with the blamed part in «». */
function mistakeOf(action: () => void) {
  try {
    action();
  } catch (error) {
    if (!(error instanceof Mistake)) throw error;
    const { message, source, span } = error;
    const marked =
      span &&
      `${source.slice(0, span.from)}«${source.slice(span.from, span.to)}»${source.slice(span.to)}`;
    return { message, line: marked?.split('\n').find((line) => line.includes('«')) };
  }
  throw new Error('it was accepted');
}

/** Makes each look at the clock find it later by this much. */
function hurryClock(milliseconds: number) {
  let now = 0;
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => (now += milliseconds));
  onTestFinished(() => clock.mockRestore());
}

test.each(Object.keys(EXAMPLES))('the example %s runs, and its dots change', async (name) => {
  const { live } = await open(EXAMPLES[name]);
  live.edit(EXAMPLES[name]);
  const [first] = live.take();
  for (let i = 0; i < 5; i++) live.tick(1 / 60, { ...AWAY, active: true });
  const [last] = live.take();
  expect(last.x.length).toBeGreaterThan(1000);
  expect(last.x.every((x) => Math.abs(x) < 2)).toBe(true);
  expect([last.x[9], last.hue.join()]).not.toEqual([first.x[9], first.hue.join()]);
});

test('an edit changes the rules and keeps the state', async () => {
  const { live, x, pace } = await open();
  expect([pace(), x()]).toEqual([2, 4]);
  live.edit(PROGRAM.replace('value * 2', 'value * 10'));
  expect([x(), pace(), live.take()[0].x.length]).toEqual([14, 10, 1]);
});

test('other forms of import and export, and loops without braces, work', async () => {
  const { pace } = await open(`import * as p from 'precept-ecr'
import { Dot as Point } from '../stage.ts'
enum Pace { Slow = 3 }
const list = [p.rule('move', { query: { dot: p.write(Point) },
  body({ dot }) { let x = dot.x; for (let i = 0; i < Pace.Slow; i++) do x++; while (false); return { dot: { x } } } })]
export const setup = (world: p.World) => world.spawn(Point)
export { list as rules } // the end`);
  expect(pace()).toBe(3);
});

describe('a mistake is placed, and the last good rules keep running', () => {
  // The text to replace, its replacement with the blamed part marked, and the message.
  test.each<[string, string, RegExp]>([
    [STEP, 'const step: number = twice(speed.x«;»', /^Syntax error: Unexpected token ;$/],
    [STEP, 'const step = 1 + «*» 2;', /^Syntax error/],
    [STEP, 'const step = speed «x»;', /^Syntax error/],
    ['x: f32(1) }', 'x: f32(1) «y»: f32 }', /^Syntax error: .*expected ","$/],
    [STEP, 'const step: number = 1, «step» = 2;', /^Syntax error: .*already been declared$/],
    ["'../stage.ts'", "«'three'»", /^Only precept-ecr and/],
    [
      'import { Dot,',
      "import { «Dots» } from 'precept-ecr'; Dots(); import { Dot,",
      /no export `Dots`/,
    ],
    ['export const rules =', '«export» default', /^Export by name/],
    ['read(Speed)', '«not»(Speed)', /not is not defined\nImport it from 'precept-ecr'/],
    ["component('Speed', { x: f32(1) })", "«component»('Speed', { x: 1 })", /Speed/],
    ["'move', {", "«'move'», { whn: 1,", /^rule "move" .*whn/],
    [STEP, 'const step: number = twice(«SPEED»);', /^rule "move" uses `SPEED`, .*\nDeclare/],
    [STEP, 'const step = (1 as number) + «Math.random()» * 2;', /random/],
    [
      STEP,
      `const step = ${'speed.x + '.repeat(9)}«speed.z»${' + speed.x'.repeat(9)};`,
      /speed\.z|`z`/,
    ],
    ['value * 2', 'value * «FACTOR»', /helper that uses `FACTOR`, which is not declared/],
    ['value * 2', 'value * «Date».now()', /`Date`.*\nCalled from body, on line 10\./],
    [
      'twice(speed.x);',
      '({ by: 2 }).«bye» * speed.x;',
      /^Nothing here has .*`bye`, and rule "move" made Dot.x NaN/,
    ],
    ['world.spawn(Dot, Speed)', 'world.spawn(Dot, «Speed»({ xx: 1 }))', /xx/],
    [STEP, 'let step = 0; «while (speed.x > 0) step++;»', /passes of its loops/],
    [STEP, 'let step = 0; «for (;;) {}»', /loop/],
  ])('%#: $1', async (old, marked, message) => {
    const { live, x, pace } = await open();
    const before = x();
    const mistake = mistakeOf(() => live.edit(PROGRAM.replace(old, marked.replace(/[«»]/g, ''))));
    expect(mistake.line).toContain(marked);
    expect(mistake.message).toMatch(message);
    expect([x(), pace(), live.source]).toEqual([before, 2, PROGRAM]);
  });
});

test('a line that two rules share is blamed in the right one', async () => {
  const { live } = await open();
  const body = '\n  body: ({ dot }) => ({ dot: { x: dot.y } }),\n';
  const source = `import { read, rule, write } from 'precept-ecr';
import { Dot, View } from '../stage.ts';
const a = rule('a', { query: { dot: write(Dot) },${body}});
const b = rule('b', { query: { dot: write(View) },${body}});
export const rules = [a, b];`;
  const from = source.lastIndexOf('dot.y');
  expect(() => live.edit(source)).toThrow(
    expect.objectContaining({ span: { from, to: from + 5 } }),
  );
});

test('a new field is taken, and a new type is refused with the advice to restart', async () => {
  const { live } = await open();
  live.edit(PROGRAM.replace('x: f32(1)', 'x: f32(1), y: f32'));
  const source = PROGRAM.replace('x: f32(1)', 'x: f64(3)').replace('f32,', 'f32, f64,');
  const { message, line } = mistakeOf(() => live.edit(source));
  expect(message).toMatch(/^Press Restart: this needs a new world, as the world has .*Speed/);
  expect(line).toContain("component(«'Speed'»");
  expect((await open(source)).pace()).toBe(6);
});

test('an edit that makes the dots NaN is taken back, and the next one works', async () => {
  const { live } = await open(EXAMPLES.Galaxy);
  const { message, line } = mistakeOf(() =>
    live.edit(EXAMPLES.Galaxy.replace('ARMS = 2', 'ARMS = 0')),
  );
  expect(message).toBe('rule "shape" made Dot.x NaN. Look for a division by zero.');
  expect(line).toContain("«'shape'»");
  live.edit(EXAMPLES.Galaxy.replace('angle: f32', 'angle: f32, tilt: f32'));
  expect([live.take()[0].x.every(Number.isFinite), live.warning]).toEqual([true, '']);
});

test('dots that have left the stage, or a few that are NaN, give a warning', async () => {
  const { live } = await open();
  expect(live.warning).toMatch(/^Every dot is off the stage/);
  live.world.spawnMany(2, Dot({ size: Float32Array.of(1, NaN) }));
  live.take();
  expect(live.warning).toMatch(/^Dot.size is NaN/);
});

test('a new setup is tried, and leaves the world alone', async () => {
  const { live } = await open();
  live.edit(PROGRAM.replace('spawn(Dot,', 'spawnMany(5, Dot,'));
  expect([live.hasNewSetup, live.take()[0].x.length]).toEqual([true, 1]);
});

test('while paused, an edit is still tried, and a later failure keeps what was changed by hand', async () => {
  const { live, x, pace } = await open();
  const pause = Pause.join((live.world as unknown as { [INTERNALS]: Internals })[INTERNALS]);
  pause.paused = true;
  const endless = (condition: string) =>
    PROGRAM.replace(STEP, `let step = 5; while (${condition}) step++;`);
  expect(mistakeOf(() => live.edit(endless('speed.x > 0'))).line).toContain('«while');
  live.edit(endless('pointer.active'));
  expect([live.isWaiting, pace()]).toEqual([true, 0]);
  live.world.set(1, Dot, { x: 50 });
  pause.paused = false;
  const { message } = mistakeOf(() => live.tick(1, { ...AWAY, active: true }));
  expect(message).toContain('The world has gone back');
  expect([x(), pace()]).toEqual([50, 2]);
});

test('a failing edit that has also dropped a field gives way to the rules that use it', async () => {
  const { live, pace } = await open();
  const failing = PROGRAM.replace('x: f32(1)', 'on: bool').replace('f32,', 'bool,');
  expect(
    mistakeOf(() => live.edit(failing.replace(STEP, 'const step = 0 / 0;'))).message,
  ).toContain('NaN');
  expect(pace()).toBe(2);
});

test('code with no list of rules is told to export one', async () => {
  const { live } = await open();
  expect(mistakeOf(() => live.edit('')).message).toContain('export const rules');
});

test('a failure that comes later goes back through every edit that has it', async () => {
  const { live, pace } = await open();
  const latent = PROGRAM.replace(STEP, 'let step = 5; while (pointer.active) step++;');
  live.edit(latent);
  live.edit(latent.replace('= 5', '= 6'));
  expect(pace()).toBe(6);
  const touch = () => live.tick(1, { ...AWAY, active: true });
  expect(mistakeOf(touch).line).toContain('= 6; «while');
  expect(mistakeOf(touch).line).toContain('= 5; «while');
  touch();
  expect(pace()).toBe(2);
});

test.each([
  ['at the top level', 'export const rules', '«while» (true);\nexport const rules'],
  ['in a JS rule', 'body: ({', "run: 'js', when() { «for» (;;) {} }, body: ({"],
])('an endless loop %s is stopped', async (_, old, marked) => {
  const { live, pace } = await open();
  hurryClock(100);
  const mistake = mistakeOf(() => live.edit(PROGRAM.replace(old, marked.replace(/[«»]/g, ''))));
  expect(mistake.line).toContain(marked.split('\n')[0]);
  expect(mistake.message).toContain('This loop was stopped');
  expect(pace()).toBe(2);
});

test('rules whose ticks are very slow give way to those before', async () => {
  const { live, pace } = await open();
  live.edit(PROGRAM.replace('value * 2', 'value * 3'));
  hurryClock(600);
  expect([pace(), pace()]).toEqual([3, 3]);
  expect(mistakeOf(pace).message).toContain('each tick took over a second');
  expect(pace()).toBe(2);
});

test('spawning without end is undone when memory runs out', async () => {
  const { live, pace } = await open(PROGRAM, { maxMemory: 4_000_000 });
  const breed = `rule('breed', {
    query: { dot: read(Dot), young: spawns(archetype('Young', { dot: Dot, extra: component('Extra') })) },
    body: () => ({ young: [{}, {}, {}] }),
  })`;
  const tick = live.world.get(Time)?.tick;
  live.edit(PROGRAM.replace('[move]', `[move, ${breed}]`));
  const mistake = mistakeOf(() => {
    for (let i = 0; i < 20; i++) pace();
  });
  expect(mistake.message).toMatch(/memory/i);
  expect([live.world.get(Time)?.tick, live.take()[0].x.length, pace()]).toEqual([tick, 1, 2]);
});

import { isRecord } from '../define/values.ts';
import { DesyncError } from '../errors.ts';
import { slotOf } from '../engines/interface/ids.ts';
import { toJson } from '../saves/to-json.ts';
import type { EngineCheckpoint } from '../engines/interface/engine.ts';
import { badArgument } from './arguments.ts';
import { Facade, TICK } from './facade.ts';
import { INTERNALS } from './internals.ts';
import { refill } from './providers.ts';
import type { World } from './world.ts';
import type { SavedWorld } from '../saves/saved-world.ts';

interface Difference {
  readonly path: readonly string[];
  readonly values: readonly unknown[];
}

function firstDifference(a: unknown, b: unknown): Difference | undefined {
  const areContainers = [a, b].every((value) => isRecord(value) || Array.isArray(value));
  if (!areContainers) return a === b ? undefined : { path: [], values: [a, b] };
  const [first, second] = [a, b].map((value) => new Map(Object.entries(value as object)));
  for (const key of new Set([...first.keys(), ...second.keys()])) {
    const found = firstDifference(first.get(key), second.get(key));
    if (found) return { ...found, path: [key, ...found.path] };
  }
  return undefined;
}

const placeOf = (id: number | undefined) => (id === undefined ? Infinity : slotOf(id));

/** What most often causes the rest comes first. */
const causesFirst = ({ entities, resources, locals, events, ...rest }: SavedWorld) => ({
  ...{ entities, resources, locals, events },
  ...rest,
});

/** Where two states first differ, and what each has there, in words. `subject` is empty if nowhere. */
export function compareStates(first: SavedWorld, second: SavedWorld) {
  const { path = [], values = [] } = firstDifference(causesFirst(first), causesFirst(second)) ?? {};
  const [section, key, ...rest] = path;
  let [one, two] = values.map((value) => (value === undefined ? 'absent' : JSON.stringify(value)));
  let subject = path.join('.');
  let entity: number | undefined;
  let component: string | undefined = key;
  if (section === 'entities') {
    const [a, b] = [first, second].map(({ entities }) => entities.at(Number(key))?.id);
    entity = placeOf(a) <= placeOf(b) ? a : b;
    component = a === b ? rest[1] : undefined;
    subject = `${a === b ? `${rest.slice(1).join('.')} of ` : ''}entity ${String(entity)}`;
    if (a !== b) [one, two] = [a, b].map((id) => (id === entity ? 'alive' : 'not alive'));
  }
  return { subject, one, two, entity, component };
}

function desync(first: SavedWorld, second: SavedWorld): DesyncError {
  const { subject, one, two, entity, component } = compareStates(first, second);
  return new DesyncError(
    `tick ${String(first.resources.Time?.tick)} does not repeat: ${subject} was ${one}, and ` +
      `after a rollback ${two}. A rule or a provider depends on something outside the world, ` +
      'such as Math.random, the clock or a variable; keep that in a resource, or use Random',
    Number(first.resources.Time?.tick),
    entity,
    component,
  );
}

/** How many ticks are run again, the newest included. */
const DEPTH = 8;

/** A tick as it first ran. `before` has what the host and the providers gave it. */
interface PastTick {
  readonly dt: number;
  readonly before: EngineCheckpoint;
  readonly after: EngineCheckpoint;
  readonly hash: string;
}

/** A world's latest ticks, oldest first, and the rules that ran them. */
const histories = new WeakMap<World, { readonly rules: unknown; readonly ticks: PastTick[] }>();

function forget(ticks: PastTick[], count: number): void {
  for (const { before, after } of ticks.splice(0, count)) {
    before.release();
    after.release();
  }
}

/** With other rules a tick has no reason to repeat, so those ticks are forgotten. */
function historyOf(world: Facade): PastTick[] {
  const rules = world[INTERNALS].rules.byName;
  const { ticks = [], rules: former } = histories.get(world) ?? {};
  forget(ticks, former === rules ? ticks.length - (DEPTH - 1) : ticks.length);
  histories.set(world, { rules, ticks });
  return ticks;
}

function testRules(world: Facade, dt: number): void {
  const { guard, registry } = world[INTERNALS];
  const engine = guard.enter();
  const run = (step: number) => guard.exclusively(() => engine.tick(step));
  const ticks = historyOf(world);
  const before = engine.checkpoint();
  let newest: PastTick;
  try {
    run(dt);
    newest = { dt, before, hash: engine.hash(), after: engine.checkpoint() };
  } catch (error) {
    before.release();
    throw error;
  }
  ticks.push(newest);

  let repeats = false;
  engine.pauseFeeds(true);
  try {
    // The newest comes last, so that whatever JS rules keep in step with the world ends up right.
    for (const tick of ticks) {
      tick.before.restore();
      // A provider answers for the present, so older ticks keep what it gave them.
      if (tick === newest) refill(guard, [...registry.managed.values()]);
      run(tick.dt);
      if (engine.hash() === tick.hash) continue;
      const second = toJson(engine.tables({ objects: false }));
      tick.after.restore();
      throw desync(toJson(engine.tables({ objects: false })), second);
    }
    repeats = true;
  } finally {
    if (!guard.disposed) {
      // Even an equal state would not do: to subscribers, what a replay spawns is another entity.
      newest.after.restore(true);
      engine.pauseFeeds(false);
      if (!repeats) forget(ticks, ticks.length);
    }
  }
}

/**
 * A `tick` for development, which proves that the game can be rolled back: it runs the tick, and then
 * runs each of the last eight again, from the state that it started with. JS rules see every run,
 * providers two, and subscribers one. The world keeps checkpoints of those ticks.
 *
 * @throws DesyncError if a tick ends differently. The world then has the result of this call's
 * first run.
 */
export function syncTest(world: World, dt: number): void {
  if (!(world instanceof Facade)) throw badArgument('syncTest', 'a world first', world);
  world[TICK](dt, (step) => testRules(world, step));
}

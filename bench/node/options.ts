import { parseArgs } from 'node:util';
import { type Pace, USUAL_PACE } from '../race.ts';
import { SCENES } from '../scenes/index.ts';
import { SHAPE_SCENES } from '../shapes/index.ts';
import { contestantsOf } from './entt.ts';
import { GROUPS } from './figures.ts';

const FOOTPRINT = 'footprint';
const SHAPES = 'shapes';
const CLIFFS = 'cliffs';
const CHOICES = [...Object.keys(SCENES), FOOTPRINT, CLIFFS, ...GROUPS];

export const USAGE = `npm run bench -- [options]

--scene NAME      Only this scene; may be repeated. "${SHAPES}" is every shape of rule, steady and
                  churning. "${FOOTPRINT}" is memory, allocation and start-up. "${CLIFFS}" is costs
                  that could grow out of proportion. "arena" is a server with many views, and
                  "session" the bytes of a rollback game.
--entities COUNT  At this size in place of the scene's own; may be repeated.
--only NAME       Only this contestant, such as piecs or "exact, 2 threads"; may be repeated.
--all             No contestant sits out a large size for being slow at a smaller one.
--rounds COUNT    Timed turns for each contestant (${USUAL_PACE.rounds}).
--turn MS         The length of a turn, in milliseconds (${USUAL_PACE.turnMilliseconds}).
--json FILE       Writes every figure.
--markdown FILE   Writes the tables.
--chart FILE      Draws the main results as SVG.
--from FILE       Takes the figures from an earlier --json, and measures nothing.

Scenes: ${CHOICES.join(', ')}`;

/** A mistake whose message is all that the user needs. */
export class UsageError extends Error {}

function positive(option: string, text: string): number {
  const value = Number(text);
  if (Number.isSafeInteger(value) && value > 0) return value;
  throw new UsageError(`--${option} takes a positive integer, not "${text}"`);
}

function checkChoices(kind: string, given: readonly string[], choices: readonly string[]): void {
  const unknown = given.find((name) => !choices.includes(name));
  if (unknown === undefined) return;
  throw new UsageError(`there is no ${kind} "${unknown}"; choose from: ${choices.join('; ')}`);
}

function parse(args: string[]) {
  const [one, many] = [{ type: 'string' }, { type: 'string', multiple: true }] as const;
  const flag = { type: 'boolean' } as const;
  const choice = { scene: many, entities: many, only: many, all: flag, help: flag };
  const files = { json: one, markdown: one, chart: one, from: one };
  try {
    return parseArgs({ args, options: { ...choice, ...files, rounds: one, turn: one } }).values;
  } catch (error) {
    throw new UsageError(`${(error as Error).message}\n\n${USAGE}`);
  }
}

export type Options = ReturnType<typeof parseOptions>;

export function parseOptions(args: string[]) {
  const { scene = CHOICES, entities, rounds, turn, ...rest } = parse(args);
  checkChoices('scene', scene, [...CHOICES, SHAPES]);
  const named = scene.flatMap((name) => (name === SHAPES ? Object.keys(SHAPE_SCENES) : name));
  const scenes = [...new Set(named)].filter((name) => name in SCENES);
  const names = scenes.flatMap((name) => Object.keys(contestantsOf(SCENES[name])));
  checkChoices('contestant', rest.only ?? [], [...new Set(names)]);
  const pace: Pace = {
    rounds: rounds === undefined ? USUAL_PACE.rounds : positive('rounds', rounds),
    turnMilliseconds: turn === undefined ? USUAL_PACE.turnMilliseconds : positive('turn', turn),
  };
  const sizes = entities?.map((text) => positive('entities', text)).sort((a, b) => a - b);
  const [footprint, cliffs] = [FOOTPRINT, CLIFFS].map((name) => scene.includes(name));
  const groups = GROUPS.filter((name) => scene.includes(name));
  return { ...rest, scenes, sizes, pace, footprint, cliffs, groups };
}

/** The shapes of rule that game logic is made of, each in a steady world and in a churning one. */

import { createWorld, type World } from 'precept-ecr';
import { DT, type SceneOptions } from '../../scenes/scene.ts';
import { seededNumbers } from '../../scenes/seeded-numbers.ts';
import { checkThreads, EXACT_MODES, inModes } from '../contest.ts';
import type { Contestant, Mode, Scene } from '../contest.ts';
import { BY_HAND, isCompiled } from '../contestant-names.ts';
import { churnByHand, drawTurns, replacing } from './churn.ts';
import { events } from './events.ts';
import { followRead } from './follow-read.ts';
import { followWrite } from './follow-write.ts';
import { nearPairs } from './near-pairs.ts';
import { nearest } from './nearest.ts';
import { trees } from './parents-first.ts';
import { sameKey } from './same.ts';
import { search } from './search.ts';
import type { Shape } from './shape.ts';
import { status } from './status.ts';
import { totals } from './totals.ts';

/** By the name of its file, which is also that of its steady scene. */
const SHAPES: Readonly<Record<string, Shape>> = {
  'follow-read': followRead,
  'follow-write': followWrite,
  events,
  'parents-first': trees,
  same: sameKey,
  'near-pairs': nearPairs,
  nearest,
  totals,
  status,
  search,
};

export const STEADY_SHAPES = Object.keys(SHAPES);
export const churningScene = (steady: string) => `${steady}-churning`;
export const CHURNING_SHAPES = STEADY_SHAPES.map(churningScene);
/** The count of entities that the targets are set at. */
export const SHAPE_TARGET_SIZE = 50_000;

interface Variant {
  readonly shape: Shape;
  readonly file: string;
  readonly churning: boolean;
}

function byScene<Value>(make: (variant: Variant) => Value): Readonly<Record<string, Value>> {
  return Object.fromEntries(
    Object.entries(SHAPES).flatMap(([file, shape]) => [
      [file, make({ shape, file, churning: false })],
      [churningScene(file), make({ shape, file, churning: true })],
    ]),
  );
}

function startOf(shape: Shape, entities: number) {
  const random = seededNumbers(1);
  return { layout: shape.layOut(entities, random), turns: drawTurns(entities, random) };
}

async function worldOf({ shape, churning }: Variant, entities: number, options?: SceneOptions) {
  const churn = churning ? [replacing(shape.copied, shape.reset), shape.change] : [];
  const world = await createWorld({ ...options, rules: [...churn, ...shape.rules] });
  const { layout, turns } = startOf(shape, entities);
  layout.populate(world, turns);
  return world;
}

async function inRules(variant: Variant, entities: number, mode: Mode): Promise<Contestant> {
  const world = await worldOf(variant, entities, mode);
  checkThreads(world, mode);
  return { tick: () => world.tick(DT), result: () => variant.shape.resultOf(world) };
}

function byHand({ shape, churning }: Variant, entities: number): Contestant {
  const { layout, turns } = startOf(shape, entities);
  const loops = layout.byHand();
  const churn = churning ? churnByHand(turns, loops) : undefined;
  let number = 0;
  return {
    tick() {
      number++;
      churn?.(number);
      loops.tick(number);
    },
    result: loops.result,
  };
}

function sceneOf(variant: Variant): Scene {
  const { shape, file, churning } = variant;
  const churn = `Each tick a twentieth of the entities ${shape.changes}, and one in 200 is destroyed and replaced.`;
  return {
    about: churning ? `${shape.about} ${churn}` : shape.about,
    sources: [file, shape.shares, churning && 'churn'].flatMap((name) =>
      name ? `bench/shapes/${name}.ts` : [],
    ),
    sizes: [1000, SHAPE_TARGET_SIZE, 1_000_000],
    workPerRound: 500_000,
    contestants: {
      [BY_HAND]: (entities) => byHand(variant, entities),
      ...inModes(EXACT_MODES.filter(isCompiled), (size, mode) => inRules(variant, size, mode)),
    },
  };
}

export const SHAPE_SCENES = byScene(sceneOf);

/** By the name of its scene: makes a populated world, which needs nothing but `tick`. */
export const SHAPE_WORLDS = byScene(
  (variant) =>
    (entities: number, options?: SceneOptions): Promise<World> =>
      worldOf(variant, entities, options),
);

import type { Component, Fields, Values, World } from 'precept-ecr';
import { onTestFinished } from 'vitest';
import { Position } from '../../../scenes/motion.ts';
import { Ball, Paddle, Steer } from '../../../scenes/pong.ts';
import { DT } from '../../../scenes/scene.ts';

/** The world, to be disposed of when the test ends. */
export async function played(scene: Promise<World>): Promise<World> {
  const world = await scene;
  onTestFinished(() => world.dispose());
  return world;
}

export function play(world: World, ticks: number, afterEach?: () => void): void {
  for (let tick = 0; tick < ticks; tick++) {
    world.tick(DT);
    afterEach?.();
  }
}

/** A component that the entity must have. */
export function part<F extends Fields>(world: World, id: number, of: Component<F>): Values<F> {
  const value = world.get(id, of);
  if (value === undefined) throw new Error(`entity ${String(id)} has no ${of.name}`);
  return value;
}

export const idsOf = (world: World, component: Component) => [...world.query(component)];

/** Steers a Pong player's paddle after the ball. */
export function followBall(world: World, sender: string): void {
  const paddle = idsOf(world, Paddle).find((id) => part(world, id, Paddle).owner === sender);
  if (paddle === undefined) return;
  const gap = part(world, idsOf(world, Ball)[0], Position).y - part(world, paddle, Position).y;
  world.emit(Steer, { sender, direction: gap > 1 ? 'up' : gap < -1 ? 'down' : 'stop' });
}

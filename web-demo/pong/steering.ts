import type { World } from 'precept-ecr';
import type { Client } from 'precept-ecr/net';
import { directionOf } from '../../examples/multiplayer/pong-service.ts';
import { Position } from '../../scenes/motion.ts';
import { Ball, COURT, Paddle, Steer } from '../../scenes/pong.ts';
import { watchKeys } from '../shell/keys.ts';
import type { Court } from './court.ts';

const KEYS = { KeyW: 'up', ArrowUp: 'up', KeyS: 'down', ArrowDown: 'down' } as const;

/** Moves this tab's paddle by keys or to a pointer; or after the ball, while the tab is hidden. */
export class Steering {
  readonly #world: () => World;
  readonly #client: Client;
  readonly #held: (action: 'up' | 'down') => boolean;
  /** The height on the court that a pointer is pressed at. */
  #pointedAt: number | undefined;
  /** Unknown at first: after a reload, the paddle still has the last page's direction. */
  #sent: string | undefined;

  /** @param world Gives the world with the latest places, which is the prediction if there is one. */
  constructor(client: Client, court: Court, world: () => World) {
    const { canvas } = court;
    this.#world = world;
    this.#client = client;
    this.#held = watchKeys(canvas, KEYS, () => this.update());
    canvas.onpointerdown = (event) => {
      canvas.setPointerCapture(event.pointerId);
      this.#pointedAt = court.heightAt(event.offsetY);
    };
    canvas.onpointermove = (event) => {
      if (this.#pointedAt !== undefined) this.#pointedAt = court.heightAt(event.offsetY);
    };
    canvas.onpointerup = canvas.onpointercancel = () => (this.#pointedAt = undefined);
  }

  /** Tells the server if the direction has changed. */
  update(): void {
    const client = this.#client;
    const world = this.#world();
    const paddles = world.query(Paddle, Position);
    const mine = paddles.columns(Paddle).owner.indexOf(client.sender ?? '');
    if (mine < 0 || client.status !== 'connected') {
      this.#sent = undefined;
      return;
    }
    const height = paddles.columns(Position).y[mine];
    const keys = Number(this.#held('up')) - Number(this.#held('down'));
    const goal = document.hidden
      ? world.query(Ball, Position).columns(Position).y[0]
      : (this.#pointedAt ?? height + keys * COURT.WALL);
    const direction = directionOf(goal - height);
    if (direction !== this.#sent) client.send(Steer, { direction });
    this.#sent = direction;
  }
}

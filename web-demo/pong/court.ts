import { clamp, type Point } from '../../scenes/motion.ts';
import { COURT } from '../../scenes/pong.ts';
import type { Side } from './situation.ts';

const COLOURS = { left: '#5ff0d2', right: '#ff7d9b', ball: '#eef0ff', line: '#2b2f52' };
const BALL_RADIUS = 1.3;
const PADDLE_WIDTH = 2;
/** The rules know the ball as a point, so whatever it touches is drawn its radius further out. */
const HALF_WIDTH = COURT.GOAL + BALL_RADIUS;
const HALF_HEIGHT = COURT.WALL + BALL_RADIUS;
const MARGIN = 3;
const TRAIL_SECONDS = 0.25;
const RIPPLE_SECONDS = 0.6;
/** A ball that goes further between two frames has been put back on the spot. */
export const JUMP = 40;

export interface Picture {
  readonly ball?: Point;
  /** The height of each paddle that is in play. */
  readonly paddles: Partial<Record<Side, number>>;
}

const signOf = (side: Side) => COURT.SIGN[side];

/** Draws the court on a 2D canvas, in the rules' own units, with y upwards. */
export class Court {
  readonly canvas: HTMLCanvasElement;
  readonly #pen: CanvasRenderingContext2D;
  #trail: (Point & { time: number })[] = [];
  /** Where the ball was before it was last put back on the spot. */
  #lastOut: (Point & { time: number }) | undefined;
  #ripples: (Point & { time: number; colour: string; radius: number })[] = [];

  constructor(canvas: HTMLCanvasElement) {
    this.canvas = canvas;
    this.#pen = canvas.getContext('2d') as CanvasRenderingContext2D;
  }

  /** The court's y at a distance from the top of the canvas. */
  heightAt(pixels: number): number {
    return (this.canvas.clientHeight / 2 - pixels) / this.#scale();
  }

  /** Marks a bounce where the ball is, or with the side that scored, a goal where it went out. */
  ripple(time: number, scorer?: Side): void {
    const places = [scorer && this.#lastOut, this.#trail.at(-1)];
    const at = places.find((place) => place && time - place.time < RIPPLE_SECONDS);
    if (!at) return;
    const x = clamp(at.x, -COURT.GOAL, COURT.GOAL);
    const colour = COLOURS[scorer ?? 'ball'];
    this.#ripples.push({ x, y: at.y, time, colour, radius: scorer ? 45 : 9 });
  }

  /** @param time In seconds. */
  draw({ ball, paddles }: Picture, time: number): void {
    const { canvas } = this;
    const pen = this.#pen;
    const scale = this.#scale() * devicePixelRatio;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((pixels) =>
      Math.round(pixels * devicePixelRatio),
    );
    if (canvas.width !== width || canvas.height !== height)
      Object.assign(canvas, { width, height });
    pen.reset();
    pen.setTransform(scale, 0, 0, -scale, width / 2, height / 2);
    pen.lineCap = 'round';
    this.#drawFloor();
    this.#drawRipples(time);

    pen.shadowBlur = 3 * scale;
    for (const side of ['left', 'right'] as const) {
      const y = paddles[side];
      const x = signOf(side) * (COURT.PADDLE + BALL_RADIUS + PADDLE_WIDTH / 2);
      pen.shadowColor = y === undefined ? 'transparent' : COLOURS[side];
      const colour = y === undefined ? COLOURS.line : COLOURS[side];
      const end = (sign: number) => ({ x, y: (y ?? 0) + sign * (COURT.REACH - PADDLE_WIDTH / 2) });
      this.#line(end(-1), end(1), PADDLE_WIDTH, colour);
    }
    if (ball) this.#drawBall(ball, time);
  }

  #scale(): number {
    const { clientWidth, clientHeight } = this.canvas;
    return Math.min(clientWidth / (HALF_WIDTH + MARGIN), clientHeight / (HALF_HEIGHT + MARGIN)) / 2;
  }

  #line(from: Point, to: Point, lineWidth: number, strokeStyle: string): void {
    const pen = Object.assign(this.#pen, { lineWidth, strokeStyle });
    pen.beginPath();
    pen.moveTo(from.x, from.y);
    pen.lineTo(to.x, to.y);
    pen.stroke();
  }

  #circle({ x, y }: Point, radius: number): CanvasRenderingContext2D {
    this.#pen.beginPath();
    this.#pen.arc(x, y, radius, 0, 2 * Math.PI);
    return this.#pen;
  }

  #drawFloor(): void {
    const pen = this.#pen;
    const floor = pen.createLinearGradient(-HALF_WIDTH, 0, HALF_WIDTH, 0);
    ['#0b2429', '#0a0d1c', '#0a0c1a', '#0d0b1b', '#28101f'].forEach((colour, i) =>
      floor.addColorStop(i / 4, colour),
    );
    Object.assign(pen, { fillStyle: floor, strokeStyle: COLOURS.line, lineWidth: 0.4 });
    const outline = new Path2D();
    outline.roundRect(-HALF_WIDTH, -HALF_HEIGHT, 2 * HALF_WIDTH, 2 * HALF_HEIGHT, 3);
    pen.fill(outline);
    pen.stroke(outline);
    this.#circle({ x: 0, y: 0 }, 12).stroke();
    pen.setLineDash([1.5, 2.5]);
    for (const sign of [-1, 1]) {
      this.#line({ x: 0, y: sign * 14.5 }, { x: 0, y: sign * COURT.WALL }, 0.4, COLOURS.line);
    }
    pen.setLineDash([]);
    pen.clip(outline);
  }

  #drawRipples(time: number): void {
    const pen = this.#pen;
    this.#ripples = this.#ripples.filter((ripple) => time - ripple.time < RIPPLE_SECONDS);
    for (const ripple of this.#ripples) {
      const left = 1 - (time - ripple.time) / RIPPLE_SECONDS;
      Object.assign(pen, { strokeStyle: ripple.colour, lineWidth: (left * ripple.radius) / 14 });
      pen.globalAlpha = 0.7 * left;
      this.#circle(ripple, ripple.radius * (1 - left ** 3)).stroke();
    }
    pen.globalAlpha = 1;
  }

  #drawBall(ball: Point, time: number): void {
    const pen = this.#pen;
    const last = this.#trail.at(-1) ?? ball;
    const jumped = Math.abs(last.x - ball.x) > JUMP;
    if (jumped) this.#lastOut = { ...last, time };
    const kept = jumped ? [] : this.#trail.filter((point) => time - point.time < TRAIL_SECONDS);
    const trail = (this.#trail = [...kept, { ...ball, time }]);
    pen.shadowColor = 'transparent';
    for (let i = 1; i < trail.length; i++) {
      const left = 1 - (time - trail[i].time) / TRAIL_SECONDS;
      const colour = `color-mix(in srgb, #7a6ce0 ${Math.round(80 * left)}%, #0a0c1a)`;
      this.#line(trail[i - 1], trail[i], 2 * BALL_RADIUS * left, colour);
    }
    pen.shadowColor = pen.fillStyle = COLOURS.ball;
    this.#circle(ball, BALL_RADIUS).fill();
  }
}

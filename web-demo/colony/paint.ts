/** The colours and strokes that the layers of the picture share. Lengths are in tiles. */

import { element } from '../shell/elements.ts';

export type Pen = CanvasRenderingContext2D;

/** By a team's index. */
export const TEAM_COLOURS = ['#ffb547', '#3fe0a8', '#ff6592', '#62b0ff'];

export const COLOURS = {
  night: '#05060c',
  edge: '#23263d',
  ore: '#c58bff',
  stone: '#f2f4ff',
  build: '#8fd0ff',
  mine: '#ffd98a',
  chosen: '#ffffff',
  refused: '#ff5470',
} as const;

export function penOf(canvas: HTMLCanvasElement): Pen {
  const pen = canvas.getContext('2d');
  if (!pen) throw new Error('This game draws on a 2D canvas, which the browser has not provided.');
  return pen;
}

/** A square canvas that is not on the page. */
export const offscreenPen = (pixels: number) =>
  penOf(element('canvas', { width: pixels, height: pixels }));

export function circle(pen: Pen, x: number, y: number, radius: number): void {
  pen.moveTo(x + radius, y);
  pen.arc(x, y, radius, 0, 2 * Math.PI);
}

export function diamond(pen: Pen, x: number, y: number, radius: number): void {
  pen.moveTo(x + radius, y);
  pen.lineTo(x, y + radius);
  pen.lineTo(x - radius, y);
  pen.lineTo(x, y - radius);
  pen.closePath();
}

/** Fills the present path. */
export function fill(pen: Pen, colour: string, alpha = 1): void {
  [pen.fillStyle, pen.globalAlpha] = [colour, alpha];
  pen.fill();
}

/** Strokes the present path. */
export function stroke(pen: Pen, colour: string, width: number, alpha = 1): void {
  [pen.strokeStyle, pen.lineWidth, pen.globalAlpha] = [colour, width, alpha];
  pen.stroke();
}

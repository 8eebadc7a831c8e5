/** A buffer as a picture: a pixel for each element, in rows. */

import { h } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { valueOf } from './controls.ts';
import { count } from './format.ts';

/** A larger picture is sampled. */
const MOST_PIXELS_A_SIDE = 256;
/** From the least value to the greatest. Each is lighter than the one before. */
const RAMP = [
  [22, 24, 41],
  [86, 72, 190],
  [255, 123, 132],
  [255, 240, 200],
];
const NOT_FINITE = [0, 255, 140];

/** Square if it can be. Otherwise the divisor nearest above that, unless it makes a mere strip. */
function likelyWidth(length: number): number {
  const side = Math.ceil(Math.sqrt(length));
  for (let width = side; width <= 4 * side; width++) if (length % width === 0) return width;
  return side;
}

/** The elements that the pixels show, by rows. Past the buffer's end they are `undefined`. */
function sample(elements: ArrayLike<number>, width: number, height: number) {
  const [across, down] = [width, height].map((side) => Math.min(side, MOST_PIXELS_A_SIDE));
  const values = new Array<number | undefined>(across * down);
  let [least, most] = [Infinity, -Infinity];
  for (let y = 0; y < down; y++) {
    const row = Math.floor((y * height) / down) * width;
    for (let x = 0; x < across; x++) {
      const value = (values[y * across + x] = elements[row + Math.floor((x * width) / across)]);
      if (!Number.isFinite(value)) continue;
      least = Math.min(least, value);
      most = Math.max(most, value);
    }
  }
  return { across, down, values, least, most };
}

function paint({ across, down, values, least, most }: ReturnType<typeof sample>): ImageData {
  const image = new ImageData(across, down);
  const scale = (RAMP.length - 1) / (most - least || 1);
  values.forEach((value, pixel) => {
    if (value === undefined) return;
    const place = (value - least) * scale;
    const from = RAMP[Math.floor(place)] ?? NOT_FINITE;
    const to = RAMP[Math.ceil(place)] ?? from;
    const share = place % 1 || 0;
    for (let channel = 0; channel < 3; channel++) {
      image.data[4 * pixel + channel] = from[channel] + (to[channel] - from[channel]) * share;
    }
    image.data[4 * pixel + 3] = 255;
  });
  return image;
}

interface PictureProps {
  /** Of the field, with its owner's. */
  readonly name: string;
  readonly elements: ArrayLike<number>;
  /** Hears the index of an element that is clicked. */
  readonly pick: (index: number) => void;
}

export function Picture({ name, elements, pick }: PictureProps) {
  const { length } = elements;
  const [typed, setTyped] = useState(() => String(likelyWidth(length)));
  const width = Math.max(1, Math.min(Math.trunc(Number(typed)) || likelyWidth(length), length));
  const height = Math.ceil(length / width);
  const sampled = sample(elements, width, height);
  const { across, down, least, most } = sampled;
  const canvas = useRef<HTMLCanvasElement>(null);
  useLayoutEffect(() => canvas.current?.getContext('2d')?.putImageData(paint(sampled), 0, 0));

  const onClick = ({ offsetX, offsetY }: MouseEvent) => {
    const { clientWidth, clientHeight } = canvas.current as HTMLCanvasElement;
    const x = Math.floor((offsetX / clientWidth) * width);
    pick(Math.min(Math.floor((offsetY / clientHeight) * height) * width + x, length - 1));
  };
  const short = (value: number) => String(Number(value.toPrecision(7)));
  const legend = [
    `${count(width)} × ${count(height)}`,
    across * down < length && 'sampled',
    least <= most ? `dark is ${short(least)}` : 'no finite value',
    least < most && `light is ${short(most)}`,
    sampled.values.some((value) => value !== undefined && !Number.isFinite(value)) &&
      'green is NaN or infinite',
  ];
  const box = h('input', {
    type: 'number',
    min: 1,
    max: length,
    'aria-label': `Row length of ${name}`,
    value: typed,
    onInput: (event: Event) => setTyped(valueOf(event)),
  });
  return [
    h(
      'div',
      { class: 'field' },
      h('span', { class: 'quiet' }, 'row length'),
      h('div', { class: 'editor' }, box),
    ),
    h(
      'figure',
      null,
      h('canvas', {
        ref: canvas,
        width: across,
        height: down,
        role: 'img',
        'aria-label': `Picture of ${name}`,
        style: { '--aspect': String(width / height) },
        onClick,
      }),
      h('figcaption', { class: 'quiet' }, legend.filter(Boolean).join(', ')),
    ),
  ];
}

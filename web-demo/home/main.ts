import { DT } from '../../scenes/scene.ts';
import { Player } from '../glow/player.ts';
import { sparks } from '../particles/look.ts';
import { createFountain } from '../particles/simulation.ts';
import { find } from '../shell/elements.ts';
import { highlighted } from '../shell/highlight.ts';
import { copyButton } from './copy.ts';
import example from './example.ts?raw';

const SPARKS = 100_000;

find('#example').append(highlighted(example));
find('#install').after(copyButton(find('#install')));

const player = new Player(sparks);
const calm = matchMedia('(prefers-reduced-motion: reduce)');
createFountain({ threads: 'auto' }, () => SPARKS).then((fountain) => {
  let started = false;
  player.play({
    take: fountain.take,
    tick(dt, pointing) {
      // With no time passing, the fountain is a still picture.
      fountain.tick(!started ? DT : calm.matches ? 0 : dt, pointing);
      started = true;
    },
  });
}, player.fail);

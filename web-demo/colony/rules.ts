/** What the page adds to the colony: marks on tiles that are out of reach, or have a job already. */

import { archetype, component, each, emits, Entity, event, follow, list, read } from 'precept-ecr';
import { rule, same, spawns, string, u16, write } from 'precept-ecr';
import { Designate, Flow, Job, MAP, Team, TUNING } from '../../scenes/colony/data.ts';
import { colonyRules, TEAM_NAMES } from '../../scenes/colony/index.ts';

/** The team of one who plays alone. */
export const PLAYER = TEAM_NAMES[0];

/** A tile that a player wants mined. */
export const Dig = component('Dig', { cell: u16, sender: string(PLAYER) });
export const Mark = event('Mark', { cells: list(u16) }, { input: true });

export const mark = rule('mark', {
  query: { marks: each(Mark), spot: spawns(archetype('Spot', { dig: Dig })) },
  body: ({ marks: { cells, sender } }) => ({
    spot: cells.map((cell) => ({ dig: { cell, sender } })),
  }),
});

/** Asks for the tile once one of its sides can be reached. */
export const dig = rule('dig', {
  query: { self: write(Entity), dig: read(Dig), flow: read(Flow), wish: emits(Designate) },
  uses: MAP,
  when: ({ dig: { cell }, flow }, { SIDE, CUT_OFF }) =>
    [cell - 1, cell + 1, cell - SIDE, cell + SIDE].some((next) => flow.distance[next] < CUT_OFF),
  body: ({ dig: { cell, sender } }) => ({
    self: null,
    wish: { kind: 'mine' as const, cell, sender },
  }),
});

/** A team's own job becomes urgent when its player asks for it. */
export const urge = rule('urge', {
  query: { wish: each(Designate), job: write(Job), side: follow('job.team', { team: read(Team) }) },
  combine: same('wish.cell', 'job.cell'),
  uses: { ...MAP, ...TUNING },
  when: ({ wish, job, side }) => wish.kind === job.kind && wish.sender === side?.team.name,
  body: ({ job }, { URGENT, CELLS }) => ({ job: { priority: URGENT * CELLS + job.cell } }),
});

export const gameRules = [mark, dig, urge, ...colonyRules];

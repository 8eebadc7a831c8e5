/** What players ask for. Each input acts on the team that has its sender's name, and on no other. */

import { each, Entity, lookup, maybe, read, rule, same, spawns, Time, write } from 'precept-ecr';
import { Designate, Flow, Held, Job, Level, MAP, Order, Route, Task, Team } from './data.ts';
import { Treaty, TUNING, Unit, Worker } from './data.ts';
import { FORMATION } from './grid.ts';

/** The units leave their jobs, and gather round the tile if it can be reached. They set out a few at a time. */
export const command = rule('command', {
  query: {
    order: each(Order),
    self: read(Entity),
    team: read(Team),
    unit: lookup({
      unit: read(Unit),
      route: write(Route),
      held: maybe(write(Held)),
      worker: maybe(write(Worker)),
    }),
    task: lookup({ job: write(Job) }),
    flow: read(Flow),
  },
  combine: same('order.sender', 'team.name'),
  uses: { ...MAP, ...TUNING, FORMATION },
  when: ({ order, flow }, { CUT_OFF }) => flow.distance[order.cell] < CUT_OFF,
  body: ({ order, self, unit, flow }, { CUT_OFF, HOLD_SECONDS, SEARCHES_PER_TICK, FORMATION }) => {
    const units = [];
    const tasks = [];
    for (const entity of order.units) {
      const found = unit(entity);
      if (found?.unit.team !== self) continue;
      const place: number = order.cell + FORMATION[units.length % FORMATION.length];
      const goal: number = flow.distance[place] < CUT_OFF ? place : order.cell;
      const wait: number = Math.floor(units.length / SEARCHES_PER_TICK);
      units.push({
        entity,
        route: { goal, beside: false, planned: false, wait },
        held: { seconds: HOLD_SECONDS },
        worker: found.worker && { job: null, seconds: 0 },
      });
      if (found.worker?.job) tasks.push({ entity: found.worker.job, job: { worker: null } });
    }
    return { unit: units, task: tasks };
  },
});

/** The hold runs out once the unit is where it was sent. */
export const release = rule('release', {
  query: { held: write(Held), route: read(Route), time: read(Time) },
  when: ({ route }) => route.planned && route.next === route.steps.length,
  body: ({ held, time }) => ({
    held: held.seconds > time.dt ? { seconds: held.seconds - time.dt } : null,
  }),
});

export const designate = rule('designate', {
  query: {
    wish: each(Designate),
    self: read(Entity),
    team: read(Team),
    level: write(Level),
    flow: read(Flow),
    task: spawns(Task),
  },
  combine: same('wish.sender', 'team.name'),
  uses: { ...MAP, ...TUNING },
  when: ({ wish: { kind, cell }, level, flow }, { SIDE, FLOOR, CUT_OFF }) =>
    level.marked[cell] === 0 &&
    // No wall stands on a depot.
    (kind === 'build'
      ? level.tiles[cell] === FLOOR && flow.distance[cell] > 0
      : level.loads[cell] > 0) &&
    [cell - 1, cell + 1, cell - SIDE, cell + SIDE].some((next) => flow.distance[next] < CUT_OFF),
  body: ({ wish: { kind, cell }, self }, { CELLS, URGENT }) => ({
    level: { marked: { [cell]: 1 } },
    task: { job: { kind, cell, priority: URGENT * CELLS + cell, team: self } },
  }),
});

export const treat = rule('treat', {
  query: {
    treaty: each(Treaty),
    self: read(Entity),
    team: write(Team),
    other: lookup({ team: write(Team) }),
  },
  combine: same('treaty.sender', 'team.name'),
  body: ({ treaty, self, team, other }) => {
    const found = other(treaty.team);
    if (!found || treaty.team === null || treaty.team === self) return;
    const ours = team.allies.filter((ally) => ally !== treaty.team);
    const theirs = found.team.allies.filter((ally) => ally !== self);
    return {
      team: { allies: treaty.allied ? [...ours, treaty.team] : ours },
      other: { entity: treaty.team, team: { allies: treaty.allied ? [...theirs, self] : theirs } },
    };
  },
});

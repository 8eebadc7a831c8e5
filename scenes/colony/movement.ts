import { all, emits, Entity, has, not, read, rule, Time, write } from 'precept-ecr';
import { clamp, Position } from '../motion.ts';
import { Flow, Hauling, Held, Level, Lost, MAP, Route, Step, Team, TUNING } from './data.ts';
import { distancesTo, findPath, PATHFINDING } from './grid.ts';

export const plan = rule('plan', {
  query: {
    self: read(Entity),
    route: write(Route),
    step: read(Step),
    level: read(Level),
    lost: emits(Lost),
  },
  uses: { findPath, PATHFINDING },
  when: ({ route }) => !route.planned,
  body: ({ self, route, step, level }, { findPath, PATHFINDING }) => {
    if (route.wait > 0) return { route: { wait: route.wait - 1 } };
    const steps = findPath(level.tiles, step.cell, route.goal, PATHFINDING);
    if (!steps) return { route: { planned: true, steps: [], next: 0 }, lost: { unit: self } };
    if (route.beside || level.tiles[route.goal] !== PATHFINDING.FLOOR) steps.pop();
    return { route: { planned: true, steps, next: 0 } };
  },
});

/** A unit that finds a wall in its way plans again. */
export const advance = rule('advance', {
  query: { route: write(Route), step: write(Step), level: read(Level) },
  uses: MAP,
  when: ({ route, step }) => step.arrived && route.planned && route.next < route.steps.length,
  body: ({ route, level }, { FLOOR }) => {
    const cell = route.steps[route.next];
    return level.tiles[cell] === FLOOR
      ? { step: { cell, arrived: false }, route: { next: route.next + 1 } }
      : { route: { planned: false } };
  },
});

export const chart = rule('chart', {
  query: {
    flow: write(Flow),
    level: read(Level),
    teams: all({ team: read(Team) }),
    time: read(Time),
  },
  uses: { ...TUNING, MAP, distancesTo },
  when: ({ time }, { SWEEP_TICKS }) => time.tick % SWEEP_TICKS === 1,
  body: ({ level, teams }, { MAP, distancesTo }) => {
    const depots = teams.map(({ team }) => team.depot);
    return { flow: { distance: distancesTo(level.tiles, depots, MAP) } };
  },
});

/** Haulers need no path of their own: they go down the flow field. */
export const haul = rule('haul', {
  query: {
    step: write(Step),
    hauling: has(Hauling),
    held: not(Held),
    flow: read(Flow),
    level: read(Level),
  },
  uses: MAP,
  when: ({ step }) => step.arrived,
  body: ({ step, flow, level }, { SIDE, FLOOR }) => {
    let cell = step.cell;
    for (const next of [cell - 1, cell + 1, cell - SIDE, cell + SIDE]) {
      if (flow.distance[next] < flow.distance[cell] && level.tiles[next] === FLOOR) cell = next;
    }
    return cell !== step.cell && { step: { cell, arrived: false } };
  },
});

export const walk = rule('walk', {
  query: { pos: write(Position), step: write(Step), time: read(Time) },
  uses: { ...MAP, clamp },
  body: ({ pos, step, time }, { SIDE, clamp }) => {
    const dx = (step.cell % SIDE) + 0.5 - pos.x;
    const dy = Math.floor(step.cell / SIDE) + 0.5 - pos.y;
    const reach = step.speed * time.dt;
    return {
      pos: { x: pos.x + clamp(dx, -reach, reach), y: pos.y + clamp(dy, -reach, reach) },
      step: { arrived: Math.abs(dx) <= reach && Math.abs(dy) <= reach },
    };
  },
});

import { DT } from '../../scenes/scene.ts';
import type { System, Values } from '../engines/workload.ts';
import { moveSystem } from './move.ts';

function push(vel: Values, thrust: Values): void {
  vel.x += thrust.x * DT;
  vel.y += thrust.y * DT;
}

const pushSystem: System = {
  needs: ['vel', 'thrust'],
  columns({ vel, thrust }, at) {
    const [vxs, vys, xs, ys, dt] = [vel.x, vel.y, thrust.x, thrust.y, DT];
    return (list, first, last) => {
      for (let i = first; i < last; i++) {
        const id = at(list, i);
        vxs[id] += xs[id] * dt;
        vys[id] += ys[id] * dt;
      }
    };
  },
  miniplex(list, first, last) {
    for (let i = first; i < last; i++) push(list[i].vel, list[i].thrust);
  },
  becsy:
    ({ vel, thrust }) =>
    (list, first, last) => {
      for (let i = first; i < last; i++) push(list[i].write(vel), list[i].read(thrust));
    },
};

function fall(vel: Values, weight: Values): void {
  const y = vel.y - weight.value * DT;
  vel.y = y < -300 ? -300 : y;
}

const fallSystem: System = {
  needs: ['vel', 'weight'],
  columns({ vel, weight }, at) {
    const [vys, weights, dt] = [vel.y, weight.value, DT];
    return (list, first, last) => {
      for (let i = first; i < last; i++) {
        const id = at(list, i);
        const y = vys[id] - weights[id] * dt;
        vys[id] = y < -300 ? -300 : y;
      }
    };
  },
  miniplex(list, first, last) {
    for (let i = first; i < last; i++) fall(list[i].vel, list[i].weight);
  },
  becsy:
    ({ vel, weight }) =>
    (list, first, last) => {
      for (let i = first; i < last; i++) fall(list[i].write(vel), list[i].read(weight));
    },
};

function brake(vel: Values, drag: Values): void {
  const kept = 1 - drag.value * DT;
  vel.x *= kept;
  vel.y *= kept;
}

const brakeSystem: System = {
  needs: ['vel', 'drag'],
  columns({ vel, drag }, at) {
    const [vxs, vys, drags, dt] = [vel.x, vel.y, drag.value, DT];
    return (list, first, last) => {
      for (let i = first; i < last; i++) {
        const id = at(list, i);
        const kept = 1 - drags[id] * dt;
        vxs[id] *= kept;
        vys[id] *= kept;
      }
    };
  },
  miniplex(list, first, last) {
    for (let i = first; i < last; i++) brake(list[i].vel, list[i].drag);
  },
  becsy:
    ({ vel, drag }) =>
    (list, first, last) => {
      for (let i = first; i < last; i++) brake(list[i].write(vel), list[i].read(drag));
    },
};

function wrap(pos: Values): void {
  const { x, y } = pos;
  if (x < 0) pos.x = x + 1000;
  else if (x >= 1000) pos.x = x - 1000;
  if (y < 0) pos.y = y + 1000;
  else if (y >= 1000) pos.y = y - 1000;
}

const wrapSystem: System = {
  needs: ['pos'],
  columns({ pos }, at) {
    const { x: xs, y: ys } = pos;
    return (list, first, last) => {
      for (let i = first; i < last; i++) {
        const id = at(list, i);
        const x = xs[id];
        const y = ys[id];
        if (x < 0) xs[id] = x + 1000;
        else if (x >= 1000) xs[id] = x - 1000;
        if (y < 0) ys[id] = y + 1000;
        else if (y >= 1000) ys[id] = y - 1000;
      }
    };
  },
  miniplex(list, first, last) {
    for (let i = first; i < last; i++) wrap(list[i].pos);
  },
  becsy:
    ({ pos }) =>
    (list, first, last) => {
      for (let i = first; i < last; i++) wrap(list[i].write(pos));
    },
};

function turn(spin: Values): void {
  const angle = spin.angle + spin.rate * DT;
  spin.angle = angle >= 360 ? angle - 360 : angle;
}

const turnSystem: System = {
  needs: ['spin'],
  columns({ spin }, at) {
    const [angles, rates, dt] = [spin.angle, spin.rate, DT];
    return (list, first, last) => {
      for (let i = first; i < last; i++) {
        const id = at(list, i);
        const angle = angles[id] + rates[id] * dt;
        angles[id] = angle >= 360 ? angle - 360 : angle;
      }
    };
  },
  miniplex(list, first, last) {
    for (let i = first; i < last; i++) turn(list[i].spin);
  },
  becsy:
    ({ spin }) =>
    (list, first, last) => {
      for (let i = first; i < last; i++) turn(list[i].write(spin));
    },
};

function cool(heat: Values): void {
  heat.value += (20 - heat.value) * DT;
}

const coolSystem: System = {
  needs: ['heat'],
  columns({ heat }, at) {
    const [heats, dt] = [heat.value, DT];
    return (list, first, last) => {
      for (let i = first; i < last; i++) {
        const id = at(list, i);
        heats[id] += (20 - heats[id]) * dt;
      }
    };
  },
  miniplex(list, first, last) {
    for (let i = first; i < last; i++) cool(list[i].heat);
  },
  becsy:
    ({ heat }) =>
    (list, first, last) => {
      for (let i = first; i < last; i++) cool(list[i].write(heat));
    },
};

function scorch(hull: Values, heat: Values): void {
  hull.value -= heat.value * DT;
}

const scorchSystem: System = {
  needs: ['hull', 'heat'],
  columns({ hull, heat }, at) {
    const [hulls, heats, dt] = [hull.value, heat.value, DT];
    return (list, first, last) => {
      for (let i = first; i < last; i++) {
        const id = at(list, i);
        hulls[id] -= heats[id] * dt;
      }
    };
  },
  miniplex(list, first, last) {
    for (let i = first; i < last; i++) scorch(list[i].hull, list[i].heat);
  },
  becsy:
    ({ hull, heat }) =>
    (list, first, last) => {
      for (let i = first; i < last; i++) scorch(list[i].write(hull), list[i].read(heat));
    },
};

function mend(hull: Values): void {
  const value = hull.value + hull.repair * DT;
  hull.value = value > 100 ? 100 : value;
}

const mendSystem: System = {
  needs: ['hull'],
  columns({ hull }, at) {
    const [hulls, repairs, dt] = [hull.value, hull.repair, DT];
    return (list, first, last) => {
      for (let i = first; i < last; i++) {
        const id = at(list, i);
        const value = hulls[id] + repairs[id] * dt;
        hulls[id] = value > 100 ? 100 : value;
      }
    };
  },
  miniplex(list, first, last) {
    for (let i = first; i < last; i++) mend(list[i].hull);
  },
  becsy:
    ({ hull }) =>
    (list, first, last) => {
      for (let i = first; i < last; i++) mend(list[i].write(hull));
    },
};

function countDown(timer: Values): void {
  const left = timer.left - DT;
  timer.left = left <= 0 ? left + timer.period : left;
}

const countDownSystem: System = {
  needs: ['timer'],
  columns({ timer }, at) {
    const [lefts, periods, dt] = [timer.left, timer.period, DT];
    return (list, first, last) => {
      for (let i = first; i < last; i++) {
        const id = at(list, i);
        const left = lefts[id] - dt;
        lefts[id] = left <= 0 ? left + periods[id] : left;
      }
    };
  },
  miniplex(list, first, last) {
    for (let i = first; i < last; i++) countDown(list[i].timer);
  },
  becsy:
    ({ timer }) =>
    (list, first, last) => {
      for (let i = first; i < last; i++) countDown(list[i].write(timer));
    },
};

export const pipelineSystems = [
  pushSystem,
  fallSystem,
  brakeSystem,
  moveSystem,
  wrapSystem,
  turnSystem,
  coolSystem,
  scorchSystem,
  mendSystem,
  countDownSystem,
];

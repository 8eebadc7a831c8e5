/** The systems look alike, but V8 compiles each for its own arrays only if it is written out. */

import type { System, Values } from '../engines/workload.ts';

function double(part: Values): void {
  part.value *= 2;
}

function swap(one: Values, other: Values): void {
  const { value } = one;
  one.value = other.value;
  other.value = value;
}

export const packedSystems: System[] = [
  {
    needs: ['a'],
    columns({ a }, at) {
      const { value } = a;
      return (list, first, last) => {
        for (let i = first; i < last; i++) value[at(list, i)] *= 2;
      };
    },
    miniplex(list, first, last) {
      for (let i = first; i < last; i++) double(list[i].a);
    },
    becsy:
      ({ a }) =>
      (list, first, last) => {
        for (let i = first; i < last; i++) double(list[i].write(a));
      },
  },
  {
    needs: ['b'],
    columns({ b }, at) {
      const { value } = b;
      return (list, first, last) => {
        for (let i = first; i < last; i++) value[at(list, i)] *= 2;
      };
    },
    miniplex(list, first, last) {
      for (let i = first; i < last; i++) double(list[i].b);
    },
    becsy:
      ({ b }) =>
      (list, first, last) => {
        for (let i = first; i < last; i++) double(list[i].write(b));
      },
  },
  {
    needs: ['c'],
    columns({ c }, at) {
      const { value } = c;
      return (list, first, last) => {
        for (let i = first; i < last; i++) value[at(list, i)] *= 2;
      };
    },
    miniplex(list, first, last) {
      for (let i = first; i < last; i++) double(list[i].c);
    },
    becsy:
      ({ c }) =>
      (list, first, last) => {
        for (let i = first; i < last; i++) double(list[i].write(c));
      },
  },
  {
    needs: ['d'],
    columns({ d }, at) {
      const { value } = d;
      return (list, first, last) => {
        for (let i = first; i < last; i++) value[at(list, i)] *= 2;
      };
    },
    miniplex(list, first, last) {
      for (let i = first; i < last; i++) double(list[i].d);
    },
    becsy:
      ({ d }) =>
      (list, first, last) => {
        for (let i = first; i < last; i++) double(list[i].write(d));
      },
  },
  {
    needs: ['e'],
    columns({ e }, at) {
      const { value } = e;
      return (list, first, last) => {
        for (let i = first; i < last; i++) value[at(list, i)] *= 2;
      };
    },
    miniplex(list, first, last) {
      for (let i = first; i < last; i++) double(list[i].e);
    },
    becsy:
      ({ e }) =>
      (list, first, last) => {
        for (let i = first; i < last; i++) double(list[i].write(e));
      },
  },
];

export const simpleSystems: System[] = [
  {
    needs: ['a', 'b'],
    columns({ a, b }, at) {
      const [one, other] = [a.value, b.value];
      return (list, first, last) => {
        for (let i = first; i < last; i++) {
          const id = at(list, i);
          const value = one[id];
          one[id] = other[id];
          other[id] = value;
        }
      };
    },
    miniplex(list, first, last) {
      for (let i = first; i < last; i++) swap(list[i].a, list[i].b);
    },
    becsy:
      ({ a, b }) =>
      (list, first, last) => {
        for (let i = first; i < last; i++) swap(list[i].write(a), list[i].write(b));
      },
  },
  {
    needs: ['c', 'd'],
    columns({ c, d }, at) {
      const [one, other] = [c.value, d.value];
      return (list, first, last) => {
        for (let i = first; i < last; i++) {
          const id = at(list, i);
          const value = one[id];
          one[id] = other[id];
          other[id] = value;
        }
      };
    },
    miniplex(list, first, last) {
      for (let i = first; i < last; i++) swap(list[i].c, list[i].d);
    },
    becsy:
      ({ c, d }) =>
      (list, first, last) => {
        for (let i = first; i < last; i++) swap(list[i].write(c), list[i].write(d));
      },
  },
  {
    needs: ['c', 'e'],
    columns({ c, e }, at) {
      const [one, other] = [c.value, e.value];
      return (list, first, last) => {
        for (let i = first; i < last; i++) {
          const id = at(list, i);
          const value = one[id];
          one[id] = other[id];
          other[id] = value;
        }
      };
    },
    miniplex(list, first, last) {
      for (let i = first; i < last; i++) swap(list[i].c, list[i].e);
    },
    becsy:
      ({ c, e }) =>
      (list, first, last) => {
        for (let i = first; i < last; i++) swap(list[i].write(c), list[i].write(e));
      },
  },
];

export const fragmentedSystems: System[] = [
  {
    needs: ['data'],
    columns({ data }, at) {
      const { value } = data;
      return (list, first, last) => {
        for (let i = first; i < last; i++) value[at(list, i)] *= 2;
      };
    },
    miniplex(list, first, last) {
      for (let i = first; i < last; i++) double(list[i].data);
    },
    becsy:
      ({ data }) =>
      (list, first, last) => {
        for (let i = first; i < last; i++) double(list[i].write(data));
      },
  },
  {
    needs: ['z'],
    columns({ z }, at) {
      const { value } = z;
      return (list, first, last) => {
        for (let i = first; i < last; i++) value[at(list, i)] *= 2;
      };
    },
    miniplex(list, first, last) {
      for (let i = first; i < last; i++) double(list[i].z);
    },
    becsy:
      ({ z }) =>
      (list, first, last) => {
        for (let i = first; i < last; i++) double(list[i].write(z));
      },
  },
];

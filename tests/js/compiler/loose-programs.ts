/** Random rules in which any variable may hold anything, and objects alias freely. They all end. */
import fc, { type Arbitrary } from 'fast-check';
import { byDepth, code, several, weighted, words, type Code } from './random-code.ts';
import type { Program } from './scene.ts';

const variable = words('u v w');
const object = words('o r');
const key = words('x y');

const value = byDepth((depth): Code => {
  const atom = weighted(
    [4, variable],
    [2, code`${object}.${key}`],
    [1, object],
    [
      4,
      words(`b.n b.x b.on a.on a.mood i 0 1 '' 'run' null undefined opt?.x MIXED[b.n] list.length`),
    ],
  );
  if (depth === 0) return atom;
  const v = value(depth - 1);
  return weighted(
    [5, atom],
    [2, code`(${v} ${words('&& || ??')} ${v})`],
    [2, code`(${v} ? ${v} : ${v})`],
    [2, code`(${v} ${words('=== !==')} ${v})`],
    [1, code`(${v} == null)`],
    [1, code`(digest(${v}) ${words('+ < &')} digest(${v}))`],
    [1, code`(${words('! typeof')} ${v})`],
    [2, code`({ ${key}: ${v} })`],
    [1, code`({ ...${object}, ...(${v} ? ${object} : null) })`],
    [1, code`${variable}?.x`],
    [1, code`list[${words('0 1 b.n i')}]`],
    [1, code`list.${words('find some findIndex')}((it) => it === ${v})`],
    [1, code`(${variable} ${words('= ??= ||= &&=')} ${v})`],
    [1, code`(({ x = ${v} }) => x)(${object})`],
    [1, code`(() => { for (let i = 0; i < b.n; i++) if (${v}) return ${v}; })()`],
  );
});

const v = value(2);
const simple = weighted(
  [5, code`${variable} = ${v};`],
  [3, code`${object}.${key} = ${v};`],
  [2, code`${object} = ${fc.oneof(object, code`{ ${key}: ${v} }`)};`],
  [1, code`delete ${object}.${key};`],
  [1, code`if (typeof u === 'object' && u) ${fc.oneof(words('r=u'), code`u.x = ${v}`)};`],
  [1, code`list.push(${v});`],
  [1, code`shots.push({ kind: { id: digest(${v}) } });`],
);

function block(depth: number, inLoop: boolean): Code {
  const jump = code`if (${v}) ${words(`return(report()); ${inLoop ? 'break; continue;' : ''}`)}`;
  const statements: [number, Code][] = [
    [6, simple],
    [1, jump],
  ];
  if (depth > 0) {
    const inner = block(depth - 1, inLoop);
    const body = block(depth - 1, true);
    statements.push(
      [2, code`if (${v}) {\n${inner}\n} else {\n${inner}\n}`],
      [3, code`for (let i = 0; i < ${words('2 b.n (b.u8&3)')}; i++) {\n${body}\n}`],
    );
  }
  return several(weighted(...statements), 3, '\n', 1);
}

const PRELUDE = `let u, v = b.n, w = a.mood, i = 0, o = { x: 1 }, r = b.on ? o : { y: 2 };
const list = [b.on], shots = [];
const plain = (it) => it === null ? -1 : it === undefined ? -2 : typeof it === 'object' ? -3
  : typeof it === 'string' ? it.length + 0.25 : typeof it === 'boolean' ? it + 0.5 : it;
const digest = (it) => typeof it === 'object' && it ? 100 + plain(it.x) * 7 + plain(it.y) : plain(it);
const report = () => ({
  a: { x: digest(u), y: digest(v), p: digest(w), q: digest(o) * 3 + digest(r), u8: list.length },
  shots,
});`;

export const loosePrograms: Arbitrary<Program> = block(2, false).map((statements) => ({
  body: `${PRELUDE}\n${statements}\nreturn report();`,
}));

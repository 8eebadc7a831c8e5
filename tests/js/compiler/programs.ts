/** Random rules that are well typed, end, and use only operations whose results are fixed. */
import fc, { type Arbitrary } from 'fast-check';
import { byDepth, code, several, weighted, words, type Code } from './random-code.ts';
import type { Program } from './scene.ts';

/** The kinds of number that a program favours. The core narrows singles and small integers. */
export const FLAVOURS = {
  mixed: {
    atoms: `a.x a.y b.x b.y a.p b.p b.q a.i8 b.u8 b.i16 a.u16 b.i32 a.i32 b.u32 b.n config.x config.p time.dt
      time.elapsed time.tick self GRAVITY 0 (-0) 1 (-1) 2 0.5 0.1 3 31 32 255 1e-320 1e300 NaN Infinity
      2147483647 4294967296 (-2147483648)`,
    operators: '+ - * / % + - * & | ^ << >> >>>',
    functions: 'abs sign floor ceil round trunc sqrt fround clz32',
    fields: 'x y p q i8 u8 i16 u16 i32 u32',
  },
  single: {
    atoms:
      'a.p a.q b.p b.q a.p b.q config.p b.u8 b.i16 0 (-0) 1 2 0.5 0.25 0.1 (-3) 16777216 1e-45',
    operators: '+ - * / + - * / %',
    functions: 'fround fround fround abs sqrt floor ceil round trunc sign',
    fields: 'p q p q x i32',
  },
  integer: {
    atoms: `a.i8 a.u8 b.i8 b.u8 a.i16 b.i16 b.u16 a.u16 b.n config.n b.i32 a.u32 0 1 (-1) 2 3 8 31 255
      65535 65536 (-32768) 2147483647`,
    operators: '+ - * + - * % / & | ^ << >> >>>',
    functions: 'abs sign floor trunc round clz32 fround',
    fields: 'i8 u8 i16 u16 i32 u32 x p',
  },
};

type Flavour = (typeof FLAVOURS)[keyof typeof FLAVOURS];

function expressions(flavour: Flavour, resources: boolean, locals: boolean) {
  const atoms = words(
    `${flavour.atoms} ${resources ? 'score.x score.p score.i32 (bonus?.u8??3)' : ''}`,
  );
  const ifLocals = (list: string) => (locals ? list : '');
  const mood = byDepth((depth): Code => {
    const atom = words(`a.mood 'idle' 'run' 'hide' (opt?.mood??'run') ${ifLocals('s s')}`);
    if (depth === 0) return atom;
    const [m, t] = [mood(depth - 1), test(depth - 1)];
    return weighted([3, atom], [1, code`NEXT[${m}]`], [1, code`(${t} ? ${m} : ${m})`]);
  });
  const test = byDepth((depth): Code => {
    const atom = words(
      `a.on b.on config.on (b.n>2) (!opt) (tag!==undefined) true false ${ifLocals('f g f')}`,
    );
    if (depth === 0) return atom;
    const [n, t] = [number(depth - 1), test(depth - 1)];
    return weighted(
      [2, atom],
      [6, code`(${n} ${words('< <= > >= === !==')} ${n})`],
      [3, code`(${t} ${words('&& || && || === !==')} ${t})`],
      [1, code`!${fc.oneof(t, n)}`],
      [1, code`(${mood(depth - 1)} ${words('=== !==')} ${fc.oneof(mood(0), words('b.gait'))})`],
      [1, code`${words('Number.isNaN Number.isFinite Number.isInteger SHORT.includes')}(${n})`],
    );
  });
  const number = byDepth((depth): Code => {
    const atom = locals
      ? weighted([3, atoms], [2, words('u v w i o.x o.y r.x r.y list[1]')])
      : atoms;
    if (depth === 0) return atom;
    const [n, t] = [number(depth - 1), test(depth - 1)];
    const rare = [
      code`(${words('- ~ -')} ${n})`,
      code`(+${t})`,
      code`(${n} ${words('|| &&')} ${n})`,
      code`(opt?.${words('x p u8')} ?? ${n})`,
      code`Math.hypot(${several(n, 3, ', ', 2)})`,
      code`(${words('SHORT LONG BY_ID')}[${n}] ?? ${atom})`,
      code`(+LONG[${n} & 63])`,
      code`(UNITS[${n} & 3]?.${words('cost size.w')} ?? 1)`,
      code`(GRID[${n} & 3][${n} & 1] ?? 0)`,
      code`SPEEDS[${mood(depth - 1)}]`,
      code`clamp(${n}, ${n}, ${n})`,
      code`twice((it) => it ${words(flavour.operators)} ${atom}, ${n})`,
      code`random.next()`,
      ...(locals
        ? [code`(${words('u v o.x')} ${words('= += *=')} ${n})`, words('(w++) (--u) bump()')]
        : []),
    ];
    return weighted(
      [3, atom],
      [9, code`(${n} ${words(flavour.operators)} ${n})`],
      [3, code`Math.${words(flavour.functions)}(${n})`],
      [2, code`Math.${words('min max min max imul')}(${n}, ${n})`],
      [2, code`(${t} ? ${n} : ${n})`],
      [4, fc.oneof(...rare)],
    );
  });
  return { number, test, mood };
}

const PRELUDE = `let u = b.p, v = 0, w = b.n, i = 1, f = b.on, g = false, s = a.mood;
const o = { x: a.q, y: 2 }, list = [b.u8, 1, b.q], shots = [];
let r = b.n & 1 ? o : { x: 3, y: b.i8 };
const bump = () => (v += 1);`;

export function programs(flavour: Flavour, resources: boolean): Arbitrary<Program> {
  const { number, test, mood } = expressions(flavour, resources, true);
  const [n, t] = [number(2), test(2)];

  const field = weighted(
    [8, code`${words(flavour.fields)}: ${number(3)}`],
    [1, code`${words(flavour.fields)}: ${t} ? ${n} : undefined`],
    [1, code`on: ${t}`],
    [1, code`mood: ${mood(2)}`],
  );
  const part = (fields: Code) =>
    weighted([3, fields], [2, code`${t} && ${fields}`], [1, code`${t} ? null : ${fields}`]);
  const shot = code`{ ${several(
    fc.oneof(
      code`pos: ${part(code`{ ${words('x p')}: ${n} }`)}`,
      code`kind: ${part(code`{ id: ${n}, on: ${test(1)}, mood: ${mood(1)} }`)}`,
      code`tag: ${test(1)} && null`,
    ),
    2,
    ', ',
  )} }`;
  const command = fc.oneof(
    code`opt: ${part(code`{ ${words('x p u8')}: ${n}, mood: ${mood(1)} }`)}`,
    code`tag: ${part(code`{}`)}`,
    code`self: b.n === 1 && ${t} && null`,
    words('shots'),
    code`shots: ${fc.oneof(shot, code`[${shot}, ...shots]`, code`${t} && shots`)}`,
    ...(resources
      ? [code`score: { ${words('x p i32')}: ${n} }`, code`bonus: ${part(code`{ u8: ${n} }`)}`]
      : []),
  );
  const result = code`{ a: { ${several(field, 4, ', ', 1)} }, ${several(command, 3, ', ')} }`;
  const early = weighted(
    [2, code`{ a: { ${field} }, ${words('shots tag:{} opt:null')} }`],
    [1, words('undefined false {a:null}')],
  );

  const simple = weighted(
    [6, code`${words('u v w o.x o.y r.x list[1]')} ${words(flavour.operators)}= ${n};`],
    [4, code`${words('u v w o.x r.y')} = ${n};`],
    [2, code`${words('f g')} ${words('= ||= &&=')} ${t};`],
    [1, code`s = ${mood(2)};`],
    [1, code`list[${n} & 1] = ${n};`],
    [1, code`r = ${fc.oneof(words('o'), code`{ x: ${n}, y: r.x }`, code`{ ...r, y: ${n} }`)};`],
    [1, code`[u, v] = [v, ${n}];`],
    [2, code`shots.push(${shot});`],
    [1, code`if (${t}) return ${early};`],
  );

  /** @param jumps the statements that leave an enclosing loop. */
  const block = (depth: number, jumps: readonly string[]): Code => {
    const jump = jumps.length > 0 ? code`if (${t}) ${fc.constantFrom(...jumps)};` : simple;
    if (depth === 0) return several(weighted([4, simple], [1, jump]), 3, '\n', 1);
    const label = `loop${depth}`;
    const inner = block(depth - 1, jumps);
    const body = block(depth - 1, [
      ...jumps,
      'break',
      'continue',
      `break ${label}`,
      `continue ${label}`,
    ]);
    const count = fc.oneof(words('b.n 2 config.n'), code`(${number(1)} & 3)`);
    const labelled = fc.constant(`${label}:`);
    const loop = fc.oneof(
      code`${labelled} for (let i = 0; i < ${count}; i++) {\n${body}\n}`,
      code`${labelled} for (const i of ${words('[u,b.p] GRID[b.n&3] GRID[3]')}) {\n${body}\n}`,
      code`{ let i = 0; ${labelled} while (i++ < 3 && ${t}) {\n${body}\n} }`,
      code`{ let i = 0; ${labelled} do {\n${body}\n} while (++i < ${count}); }`,
      ...(depth === 1 ? [code`${labelled} for (const i of LONG) {\n${body}\n}`] : []),
    );
    const end = words('break; break; ;');
    const statement = weighted(
      [5, simple],
      [1, jump],
      [2, code`if (${t}) {\n${inner}\n}`],
      [1, code`if (${t}) {\n${inner}\n} else {\n${inner}\n}`],
      [
        1,
        code`switch (${n} & 3) { case 0: ${simple} ${end} default: ${inner} ${end} case 2: ${simple} }`,
      ],
      [1, code`switch (s) { case 'run': ${simple} ${end} case 'hide': ${inner} }`],
      [3, loop],
    );
    return several(statement, 3, '\n', 1);
  };

  const statements = weighted([1, fc.constant('')], [2, block(1, [])], [2, block(2, [])]);
  return fc.record({
    when: fc.option(expressions(flavour, resources, false).test(2), { nil: undefined, freq: 2 }),
    body: code`${fc.constant(PRELUDE)}\n${statements}\nreturn ${result};`,
  });
}

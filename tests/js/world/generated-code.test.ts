/** The source that is generated for JS rules and for `get` and `set`, against the generic code. */
import { array, bool, component, f32, oneOf, read, rule, write, type World } from 'precept-ecr';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { inputUse } from '../../../js/compiler/source/input-use.ts';
import { RULE } from '../../../js/define/brand.ts';
import { Position, refusal, testWorld, untyped } from './fixtures.ts';

afterEach(() => vi.unstubAllGlobals());

const HOSTILE = ['"]; throw 1; //', "'); throw 1; ('", '${globalThis.x}`', '*/\u2028\\', '7'];

describe.each([true, false])('with generateCode: %s', (generateCode) => {
  test.each(HOSTILE)('the name %j stays text', async (name) => {
    const Odd = component(name, { [name]: f32, kind: oneOf('plain', name), on: bool });
    const grow = rule(name, {
      query: { [name]: write(Odd) },
      run: 'js',
      body: (input: Record<string, Record<string, number>>) =>
        untyped({ [name]: { [name]: input[name][name] + 1, kind: name } }),
    } as never);
    const world = await testWorld({ rules: [grow], generateCode });
    const id = world.spawn(Odd);
    for (const value of [1, 2]) world.set(id, Odd, untyped({ [name]: value, on: true }));
    world.tick(1);
    expect(world.get(id, Odd)).toEqual({ [name]: 3, kind: name, on: true });
  });

  test.each([
    ['destroys the entity', (world: World, id: number) => world.destroy(id), 'dead-entity'],
    ['disposes of the world', (world: World) => world.dispose(), 'disposed'],
  ])('set() is refused if a getter among its fields %s', async (_, upset, code) => {
    const world = await testWorld({ generateCode });
    const id = world.spawn(Position);
    world.set(id, Position, { x: 1 });
    const fields = {
      get x() {
        upset(world, id);
        return 2;
      },
    };
    expect(refusal(() => world.set(id, Position, fields)).code).toBe(code);
  });

  test('only then is `Function` called', async () => {
    const nudge = rule('nudge', {
      query: { pos: write(Position) },
      run: 'js',
      body: ({ pos }) => ({ pos: { x: pos.x + 1 } }),
    });
    const world = await testWorld({ rules: [nudge], generateCode });
    const construct = vi.fn(Reflect.construct);
    vi.stubGlobal('Function', new Proxy(Function, { construct }));
    const id = world.spawn(Position);
    world.set(id, Position, { y: 2 });
    world.tick(1);
    expect(world.get(id, Position)).toEqual({ x: 1, y: 2 });
    expect(construct.mock.calls.length > 0).toBe(generateCode);
  });
});

test('a stack overflow while code is generated does not stop later generation', async () => {
  const [first, second] = [await testWorld(), await testWorld()];
  const overflow = (): object => ({ deeper: overflow() });
  vi.stubGlobal('Function', new Proxy(Function, { construct: overflow }));
  expect(first.get(first.spawn(Position({ x: 1 })), Position)).toEqual({ x: 1, y: 0 });

  vi.unstubAllGlobals();
  const construct = vi.fn(Reflect.construct);
  vi.stubGlobal('Function', new Proxy(Function, { construct }));
  second.get(second.spawn(Position), Position);
  expect(construct).toHaveBeenCalled();
});

const Bag = component('Bag', { slots: array(f32, 3), weight: f32 });
const Copy = component('Copy', { slots: array(f32, 3), weight: f32 });

test.each([
  ['({ bag }) => ({ copy: { weight: bag.weight } })', false, [0, 0, 0], 4],
  ['({ bag: { slots } }) => ({ copy: { weight: slots[1] } })', true, [0, 0, 0], 2],
  ['({ bag }) => ({ copy: bag })', true, [1, 2, 3], 4],
  ['({ bag }) => ({ copy: { ...bag, weight: 9 } })', true, [1, 2, 3], 9],
  ['({ bag }) => ({ copy: { weight: +("slots" in bag) } })', true, [0, 0, 0], 1],
  ['({ bag }) => ({ copy: { weight: Object.keys(bag).length } })', true, [0, 0, 0], 2],
  ['(input) => ({ copy: { weight: input.bag["slots"][2] } })', true, [0, 0, 0], 3],
])('%s is given the array: %s', async (source, isGiven, slots, weight) => {
  const body = untyped(new Function(`return ${source}`)());
  const pack = rule('pack', { query: { bag: read(Bag), copy: write(Copy) }, run: 'js', body });
  const world = await testWorld({ rules: [pack] });
  const id = world.spawn(Bag({ slots: [1, 2, 3], weight: 4 }), Copy);
  world.tick(1);
  expect(world.get(id, Copy)).toEqual({ slots, weight });
  expect(inputUse(untyped(pack)[RULE]).isRead(body, 0, 'slots')).toBe(isGiven);
});

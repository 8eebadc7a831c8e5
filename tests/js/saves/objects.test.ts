import { changed, component, each, event, i32, local, object, read, removed } from 'precept-ecr';
import { resource, rule, write, type SavedWorld, type World } from 'precept-ecr';
import { describe, expect, test } from 'vitest';
import { refusal, Score, testWorld, untyped } from '../world/fixtures.ts';
import { ENGINES } from './garden.ts';

class Physics {
  steps: number;

  constructor(steps: number) {
    this.steps = steps;
  }
}

const asBytes = () =>
  object<Physics>({
    save: ({ steps }) => Uint8Array.of(steps, 255),
    load: (bytes) => new Physics(bytes[0]),
  });

const Bag = component('Bag', { items: object(), size: i32 });
const Mesh = component('Mesh', { mesh: object({ transient: true }), size: i32 });
const Body = component('Body', { physics: asBytes() });
const Space = resource('Space', { physics: asBytes() });

const FORMS = [(world: World) => world.save(), (world: World) => JSON.stringify(world)];

const PLAIN = [
  ['sword', { rope: 2, notes: [null, true, 'é\0\ud800'] }],
  [NaN, -0, Infinity, -Infinity, undefined, 'NaN', { missing: undefined }],
  { $: 'NaN' },
  { $$: 1, $: { $: 'undefined' } },
  JSON.parse('{ "__proto__": { "x": 1 } }') as unknown,
  '',
  0,
  null,
  undefined,
];

describe.each(ENGINES)('on $engine', ({ options }) => {
  test.each(FORMS)('plain data comes back as it was: %#', async (form) => {
    const world = await testWorld(options());
    const ids = PLAIN.map((items) => world.spawn(Bag({ items })));
    const later = await testWorld({ ...options(), components: [Bag] });
    later.load(form(world));
    expect(ids.map((id) => later.get(id, Bag)?.items)).toStrictEqual(PLAIN);
    expect(later.hash()).toBe(world.hash());
  });

  test.each(FORMS)('equal objects stay apart, and outlast sweeps: %#', async (form) => {
    const world = await testWorld(options());
    const [one, two] = [[], []].map((items) => world.spawn(Bag({ items })));
    world.load(form(world));
    (world.get(one, Bag)?.items as string[] | undefined)?.push('gem');
    for (let tick = 0; tick < 100; tick++) world.tick(1);
    expect([world.get(one, Bag)?.items, world.get(two, Bag)?.items]).toEqual([['gem'], []]);
  });

  test('resources, locals, records and removals keep theirs', async () => {
    const Quest = resource('Quest', { log: object<string[]>() });
    const Gift = event('Gift', { what: object<string[]>() });
    const seen: unknown[] = [];
    const rules = [
      rule('remember', {
        run: 'js',
        query: { memory: local({ list: object<number[]>() }) },
        body: ({ memory }) => (seen.push(memory.list), { memory: { list: [1] } }),
      }),
      rule('take', {
        run: 'js',
        query: { gift: each(Gift) },
        body: ({ gift }) => void seen.push(gift.what),
      }),
      rule('loot', {
        run: 'js',
        query: { bag: each(removed(Bag)) },
        body: ({ bag }) => void seen.push(bag.value.items),
      }),
    ];
    const world = await testWorld({ ...options(), rules });
    world.tick(1);
    world.set(Quest, { log: ['begun'] });
    world.emit(Gift, { what: ['ring'] });
    world.destroy(world.spawn(Bag({ items: { coins: 3 } })));
    const later = await testWorld({ ...options(), rules });
    expect(refusal(() => later.load(world.save())).message).toContain('the resource "Quest"');
    later.get(Quest);
    later.load(world.save());
    seen.length = 0;
    later.tick(1);
    expect([...seen, later.get(Quest)?.log]).toEqual([[1], ['ring'], { coins: 3 }, ['begun']]);
  });

  const cycle: unknown[] = [];
  cycle.push({ self: cycle });
  test.each([
    [{ pockets: [1, new Map()] }, 'a Map at .pockets[1]'],
    [new Physics(1), 'an instance of Physics'],
    [() => 1, 'a function'],
    [[1n], '1n at [0]'],
    [cycle, 'a cycle at [0].self'],
    [Object.assign([], { extra: 1 }), 'an array'],
    [{ [Symbol('hidden')]: 1 }, 'an instance of Object'],
  ])('anything else is refused, with the remedies: %#', async (items, found) => {
    const world = await testWorld(options());
    world.spawn(Bag({ items }));
    for (const form of FORMS) {
      expect(refusal(() => form(world))).toMatchObject({
        code: 'invalid-value',
        message:
          `Bag.items cannot be saved, as it holds ${found}, which is not plain data; ` +
          'leave it out with object({ transient: true }), or save it with object({ save, load })',
      });
    }
  });

  test('a transient object is left out, also if it was saved before', async () => {
    const world = await testWorld(options());
    const id = world.spawn(Mesh({ mesh: new Map(), size: 2 }), Bag({ items: [1] }));
    expect(world.toJSON().entities[0].components.Mesh).toEqual({ size: 2 });
    const Light = component('Bag', { items: object({ transient: true }), size: i32 });
    const later = await testWorld({ ...options(), components: [Mesh, Light] });
    later.load(world.save());
    expect([later.get(id, Mesh)?.mesh, later.get(id, Light)?.items]).toEqual([
      undefined,
      undefined,
    ]);
  });

  test('`migrate` reads and sets plain data', async () => {
    const world = await testWorld(options());
    const id = world.spawn(Bag({ items: ['rope'] }));
    const add = (item: unknown) => (saved: SavedWorld) => {
      (saved.entities[0].components.Bag.items as unknown[]).push(item);
    };
    world.load(world.save(), { migrate: add(NaN) });
    expect(world.get(id, Bag)?.items).toEqual(['rope', NaN]);
    expect(refusal(() => world.load(world.save(), { migrate: add(new Set()) })).message).toBe(
      'save.entities[0].components.Bag.items takes plain data, but has a Set at [2]',
    );
  });

  test.each(FORMS)(
    '`save` and `load` make the value again, and its bytes are hashed: %#',
    async (form) => {
      const world = await testWorld(options());
      const physics = new Physics(3);
      const [id] = [world.spawn(Body({ physics })), world.spawn(Body)];
      const later = await testWorld({ ...options(), components: [Body] });
      later.load(form(world));
      expect(later.get(id, Body)?.physics).toStrictEqual(physics);
      expect(later.hash()).toBe(world.hash());
      physics.steps++;
      expect(later.hash()).not.toBe(world.hash());
    },
  );

  test('a value with `save` and `load` rolls back, which feeds see and `changed` does not', async () => {
    const step = rule('step', {
      run: 'js',
      query: { space: read(Space) },
      body: ({ space }) => void (space.physics && space.physics.steps++),
    });
    const count = rule('count', {
      query: { body: changed(read(Body)), score: write(Score) },
      run: 'js',
      body: ({ score }) => ({ score: { points: score.points + 1 } }),
    });
    const world = await testWorld({ ...options(), rules: [step, count] });
    const physics = new Physics(0);
    world.set(Space, { physics });
    const id = world.spawn(Body({ physics }), Mesh({ mesh: physics }));
    world.tick(1);
    const [checkpoint, hash, feed] = [world.checkpoint(), world.hash(), world.watch([Body])];
    for (const ticks of [3, 50]) {
      for (let tick = 0; tick < ticks; tick++) world.tick(1);
      feed.take();
      world.restore(checkpoint);
      expect([world.get(Space)?.physics?.steps, world.hash()]).toEqual([1, hash]);
      expect(feed.take().of(Body).changed.fields.physics[0]).toBe(world.get(Space)?.physics);
    }
    expect(world.get(id, Mesh)?.mesh).toBe(physics);
  });

  test('a codec that fails or calls the world leaves the world unchanged', async () => {
    let fault = (): unknown => undefined;
    const Frail = resource('Frail', {
      value: object({ save: () => untyped(fault() ?? Uint8Array.of(1)), load: () => fault() ?? 1 }),
    });
    const world = await testWorld(options());
    world.set(Frail, { value: 1 });
    const [bytes, checkpoint, id] = [world.save(), world.checkpoint(), world.spawn()];
    fault = () => world.destroy(id);
    for (const call of [
      () => world.save(),
      () => world.load(bytes),
      () => world.restore(checkpoint),
    ]) {
      expect(refusal(call)).toMatchObject({
        code: 'callback-failed',
        cause: { code: 'world-busy' },
      });
    }
    fault = () => 'text';
    expect(refusal(() => world.checkpoint()).message).toBe(
      'the `save` of Frail.value must return a Uint8Array, but returned "text"',
    );
    expect(world.alive(id)).toBe(true);
  });
});

test('both engines write and hash objects alike', async () => {
  const worlds = await Promise.all(ENGINES.map(({ options }) => testWorld(options())));
  for (const world of worlds) {
    for (const items of PLAIN) world.spawn(Bag({ items }), Body({ physics: new Physics(2) }), Mesh);
    world.set(Space, { physics: new Physics(9) });
  }
  const [core, objects] = worlds.map((world) => [world.toJSON(), world.hash()]);
  expect(objects).toEqual(core);
});

test.each([
  { transient: 1 },
  { save: () => 1 },
  { transient: true, save: Number, load: Number },
  [],
  { size: 1 },
])('object() refuses bad options: %#', (given) => {
  expect(refusal(() => object(untyped(given))).code).toBe('invalid-definition');
});

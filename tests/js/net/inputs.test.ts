import { event, object, type EventDefinition } from 'precept-ecr';
import { createClient, createServer, limited, webSocket } from 'precept-ecr/net';
import { describe, expect, test } from 'vitest';
import { jsonFrame } from '../../../js/net/frames.ts';
import { ackFrame } from '../../../js/net/updates.ts';
import { Position } from '../../../scenes/motion.ts';
import { Aim, createGame, GAME, Join, listen, names, openTable, Push, Said } from './game.ts';
import { Say, upTo } from './game.ts';

const input = (event: string, fields: unknown) =>
  jsonFrame({ type: 'input', event, fields, step: 0 });

function textFrame(text: string): Uint8Array {
  return Uint8Array.of(text.length, 0, 0, 0, ...new TextEncoder().encode(text));
}

const BAD_VALUES: [EventDefinition, Record<string, unknown>, string][] = [
  [Push, { x: 128 }, 'Push.x takes a whole number that fits i8, but got 128'],
  [Push, { x: 0.5 }, 'Push.x takes a whole number that fits i8, but got 0.5'],
  [Push, { x: '1' }, 'Push.x takes a number, but got "1"'],
  [Push, { y: 1 }, 'Push has no field "y"; it has "x", "sender"'],
  [Push, { sender: 'bob' }, 'Push.sender is set by the server'],
  [Aim, { power: 1e39 }, 'Aim.power takes a finite number, but got 1e+39'],
  [Aim, { angle: 0.31 }, 'Aim.angle takes 0 to 0.3, but got 0.31'],
  [Aim, { mode: 'up' }, 'Aim.mode takes one of "near", "far", but got "up"'],
  [Aim, { at: -1 }, 'Aim.at takes an entity id or null, but got -1'],
  [Aim, { path: [1] }, 'Aim.path has 2 elements, but got 1'],
  [Aim, { path: [1, 200] }, 'Aim.path[1] takes a whole number that fits i8, but got 200'],
];

describe('inputs', () => {
  test('arrive with their values, their defaults and the sender', async () => {
    const table = await openTable();
    const feed = table.world.watch([Aim]);
    const { client } = await table.seat({ sender: 'ann' });
    const dead = table.world.spawn();
    table.world.destroy(dead);
    client.send(Aim, { angle: 0.3, mode: 'far', at: dead, path: Int8Array.of(-128, 127) });
    client.send(Aim, { at: Number.MAX_SAFE_INTEGER });
    table.play(3);
    const usual = { power: 0, angle: 0, mode: 'near', path: [0, 0], sender: 'ann' };
    expect(feed.take().of(Aim)).toEqual([
      { ...usual, angle: Math.fround(0.3), mode: 'far', at: dead, path: [-128, 127] },
      { ...usual, at: Number.MAX_SAFE_INTEGER },
    ]);
  });

  test('come at no more than their rate, and none is lost', async () => {
    const table = await openTable({ inputsPerSecond: 120 });
    const heard = listen(table.world);
    const { client } = await table.seat();
    const taken = upTo(1025).map((number) => client.send(Say, { number }));
    expect(taken.indexOf(false)).toBe(1024);
    table.play(62);
    expect(heard().length).toBe(120 + 120);
    table.play(420);
    expect(heard()).toEqual(upTo(1024));
    expect(client.send(Say)).toBe(true);
    client.close();
    expect(client.send(Say)).toBe(false);
  });

  test('those over a limit are refused and reported, and hold up no others', async () => {
    const table = await openTable({ inputs: [Push, limited(Say, { perSecond: 2 })] });
    const [chatty, quiet] = [await table.seat({ sender: 'ann', delay: 30 }), await table.seat()];
    const heard = listen(quiet.world);
    table.play(10);
    const pushes = table.world.watch([Push]);
    let number = 0;
    table.play(120, () => {
      chatty.client.send(Say, { number: number++ });
      chatty.client.send(Push);
    });
    quiet.client.send(Say, { number: 1000 });
    table.play(9);
    expect(heard()).toEqual([0, 1, 30, 60, 90, 1000]);
    expect(pushes.take().of(Push)).toHaveLength(120);
    expect(chatty.lost()).toEqual({ refused: upTo(120).filter((n) => !heard().includes(n)) });
    expect(table.server.client('ann')?.refusedInputs).toBe(115);
  });

  test('a limit below one a second lets one through, and outlasts a reload', async () => {
    const table = await openTable({ inputs: [limited(Say, { perSecond: 0.5 })] });
    const heard = listen(table.world);
    for (const number of upTo(4)) {
      (await table.seat({ sender: 'ann' })).client.send(Say, { number });
      table.play(50);
    }
    expect(heard()).toEqual([0, 3]);
  });

  test("a client's send refuses what the server would", async () => {
    const { client } = await (await openTable()).seat();
    for (const [event, fields, message] of BAD_VALUES) {
      expect(() => client.send(event, fields)).toThrow(message);
    }
    expect(() => client.send(Aim, { power: NaN })).toThrow('a finite number');
    expect(() => client.send(Say, { text: 'é'.repeat(2000) })).toThrow('the most is 4000');
    expect(() => client.send(Said)).toThrow('cannot take Said, which lacks { input: true }');
  });

  const hello = { type: 'hello', version: 2, key: 'k', number: 1, epoch: 0, records: 0 };
  test.each<[string, Uint8Array[]]>([
    ...BAD_VALUES.map(([{ name }, fields, message]): [string, Uint8Array[]] => [
      message,
      [input(name, fields)],
    ]),
    [
      'a finite number',
      [textFrame('{"type":"input","event":"Aim","step":0,"fields":{"power":1e999}}')],
    ],
    [
      'no field "__proto__"',
      [textFrame('{"type":"input","event":"Aim","step":0,"fields":{"__proto__":1}}')],
    ],
    ['a plain object of fields', [input('Push', null)]],
    ['"Join" is not among', [input('Join', {})]],
    ['"constructor" is not among', [input('constructor', {})]],
    ['the most is 4000', [Uint8Array.of(255, 255, 255, 255)]],
    ['more than 1024 inputs', upTo(1025).map(() => input('Say', {}))],
    ['malformed', [textFrame('')]],
    ['malformed', [textFrame('null')]],
    ['malformed', [jsonFrame({ type: 'input', event: 'Push', fields: {}, step: -1 })]],
    ['never sent', [ackFrame({ bytes: 1e9, records: 0, time: NaN })]],
    ['never sent', [ackFrame({ bytes: NaN, records: 0, time: NaN })]],
    ['has no other', [jsonFrame(hello)]],
    ['malformed', [jsonFrame({ ...hello, records: 2 ** 53 - 1 })]],
  ])('the server ends only the client at fault: %s', async (message, frames) => {
    const table = await openTable();
    const [ann, bob] = [await table.seat({ sender: 'ann' }), await table.seat({ sender: 'bob' })];
    table.play(3);
    const feed = table.world.watch(GAME.inputs);
    for (const frame of frames) ann.connection.up.send(frame);
    table.play(3);
    const error = { message: expect.stringContaining(message) };
    expect(table.refusals).toMatchObject([{ sender: 'ann', error }]);
    expect(ann.errors).toMatchObject([error]);
    expect(feed.take().commands()).toEqual([]);
    expect(names(bob.world)).toEqual(['bob']);
  });
});

test('mistaken options are refused at once', async () => {
  const world = await createGame();
  const server = createServer(world, GAME);
  const serve = (options: object) => () => createServer(world, { ...GAME, ...options });
  const transport = { listen() {}, send() {}, close() {} };
  const client = createClient(world, { connect: () => transport });
  const Held = event('Held', { thing: object() }, { input: true });
  const mistakes: [() => unknown, string][] = [
    [() => createServer(Promise.resolve(world) as never, GAME), 'await createWorld'],
    [() => createServer(world, undefined as never), 'an array as `watch`'],
    [serve({ tickrate: 1 }), 'unknown option "tickrate"'],
    [serve({ tickRate: NaN }), 'a number from 1 to 1000 as `tickRate`'],
    [serve({ sendRate: 61 }), 'a number from 1 to 60 as `sendRate`'],
    [serve({ watch: ['Position'] }), 'a component, resource or event'],
    [serve({ inputs: [Join] }), 'lacks { input: true }'],
    [serve({ inputs: [Held] }), 'has an object field'],
    [serve({ inputs: [Say, limited(Say, { perSecond: 1 })] }), 'has Say twice in `inputs`'],
    [() => limited(Say, { perSecond: 0 }), 'above 0 as `perSecond`'],
    [() => limited(Say, undefined as never), 'above 0 as `perSecond`'],
    [() => limited(Join, { perSecond: 1 }), 'lacks { input: true }'],
    [() => server.close({ restart: true } as never), 'unknown option "restart"'],
    [() => server.close({ restarting: 1 } as never), 'a boolean as `restarting`'],
    [serve({ drop: Said }), 'the string field "sender" as `drop`'],
    [serve({ leave: Said }), 'the string field "sender" as `leave`'],
    [serve({ view: [Position] }), 'a function as `view`'],
    [() => server.accept({} as never), 'such as webSocket(socket)'],
    [() => server.accept(transport, { sender: '' }), 'not empty'],
    [() => server.accept(transport, { join: { color: 'red' } }), 'no field "color"'],
    [() => webSocket('ws://127.0.0.1' as never), 'takes a WebSocket'],
    [() => createClient(world, {} as never), 'a function as `connect`'],
    [() => createClient(world, { connect: () => 1 as never }).update(), 'a transport'],
    [() => client.predict(world, []), 'a second world'],
    [() => client.interpolate(Position, { snap: -1 }), 'from 0 up as `snap`'],
    [() => client.interpolate(Position, { where: Position as never }), 'a query or an array'],
  ];
  for (const [call, message] of mistakes) expect(call).toThrow(message);
});

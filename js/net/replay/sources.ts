/** Follows a session or a server, and gives its states and ticks to a writer. */

import { dataPlan, Time } from '../../define/data.ts';
import { decodeFields, encodeFields } from '../../define/values.ts';
import { withDefaults } from '../../engines/js-rule/updates.ts';
import { CHANGES } from '../../world/change-signal.ts';
import type { Facade } from '../../world/facade.ts';
import { internalsOf } from '../../world/internals.ts';
import type { World } from '../../world/world.ts';
import type { TickObserver, WorldServer } from '../server/server-side.ts';
import type { Entry } from '../session/entries.ts';
import type { ConfirmationObserver, WorldSession } from '../session/session-side.ts';
import type { GivenRecord, ReplayWriter } from './writer.ts';

/** Runs a step of the recording, so that its failure ends the recording and not the game. */
export type Guarded = (work: () => void) => void;

function givenBy({ event, record }: Entry): GivenRecord {
  const plan = dataPlan(event, 'recordReplay', 'event');
  // A `join` event may have more fields than its sender.
  return { plan, record: decodeFields(plan, withDefaults(plan, encodeFields(plan, record))) };
}

/** These two return the function that ends it. */
export function followSession(session: WorldSession, writer: ReplayWriter, guarded: Guarded) {
  const save = () => session.saveConfirmed();
  const dt = 1 / session.settings.terms.tickRate;
  const observer: ConfirmationObserver = ({ tick, hash, entries }, loaded) =>
    guarded(() => {
      const given = entries.map(givenBy);
      if (loaded || !given.every(isPlain)) writer.state(tick, hash, save());
      else writer.addTick(dt, given, hash, save);
    });
  if (session.started) writer.state(session.confirmed.tick, session.confirmed.hash, save());
  session.observers.add(observer);
  return () => void session.observers.delete(observer);
}

const isPlain = ({ plan }: GivenRecord) => plan.fields.every(({ kind }) => kind !== 'object');

/** All that has been emitted since the last tick, by the server or by its host. */
function givenTo(world: World): GivenRecord[] {
  const { guard, registry } = internalsOf(world);
  const engine = guard.enter();
  return registry
    .all()
    .filter(({ kind }) => kind === 'event')
    .flatMap((plan) =>
      engine.events(plan, true).map((stored) => ({ plan, record: decodeFields(plan, stored) })),
    );
}

/** Where the host has changed the world between two ticks, only a whole state can tell how. */
export function followServer(server: WorldServer, writer: ReplayWriter, guarded: Guarded) {
  let changes: number | undefined;
  let next: { dt: number; given: GivenRecord[] } | undefined;
  const observer: TickObserver = {
    before: (world, dt) =>
      guarded(() => {
        next = { dt, given: givenTo(world) };
        if (changes === (world as Facade)[CHANGES].count && next.given.every(isPlain)) return;
        writer.state(writer.tick ?? world.get(Time)?.tick ?? 0, world.hash(), world.save());
        // The state has them.
        next.given = [];
      }),
    after: (world) =>
      guarded(() => {
        if (next) writer.addTick(next.dt, next.given, world.hash(), () => world.save());
        changes = next && (world as Facade)[CHANGES].count;
      }),
  };
  server.observers.add(observer);
  return () => void server.observers.delete(observer);
}

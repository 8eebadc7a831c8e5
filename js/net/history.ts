/** Lag compensation, made of an ordinary component, rule and helper. */

import { component, dataPlan, Time, type Component } from '../define/data.ts';
import { array, bool, f64, sealField } from '../define/fields.ts';
import type { ArrayField, Field, Fields, Values } from '../define/fields.ts';
import { rule, type Rule } from '../define/rule.ts';
import { maybe, read, write } from '../define/terms.ts';
import { badArgument, refusal } from '../world/arguments.ts';
import { tracksOf } from './client/blending.ts';
import type { Angles } from './client/client.ts';
import { OptionReader } from './options.ts';

const CALL = 'history';
const TICKS = 30;
/** An array has at most 1,024 elements, and one is for the present. */
const MOST_TICKS = 1023;

/** The options of `history`. */
export interface HistoryOptions<F extends Fields = Fields> {
  /** How far back `rewind` goes, whatever a client claims: 30 by default, and at most 1,023. */
  readonly ticks?: number | undefined;
  /** As for `interpolate`, so that the server blends them as the client drew them. */
  readonly angles?: Angles<F> | undefined;
}

/** The fields of a history: a ring for each single number, boolean or option. Read it with `rewind`. */
export type HistoryFields<F extends Fields> = {
  [
    K in keyof F as F[K] extends Field<unknown, ArrayBufferView>
      ? Values<F>[K] extends number | boolean | string
        ? K
        : never
      : never
  ]: ArrayField<Values<F>[K]>;
} & { firstTick: Field<number, Float64Array>; lastTick: Field<number, Float64Array> };

/** A history's value, as a rule is given it. */
export interface Past {
  /** The ticks that have been recorded without a gap, or 0 for none. */
  readonly firstTick: number;
  readonly lastTick: number;
}

/**
 * Gives a component that remembers another's recent values, and the rule that records them. Put the
 * component on the entities that can be hit, and list the rule after all that move them.
 */
export function history<F extends Fields>(
  source: Component<F>,
  options?: NoInfer<HistoryOptions<F>>,
): [Component<HistoryFields<F>>, Rule] {
  const plan = dataPlan(source, CALL, 'component');
  const given = new OptionReader(CALL, options, ['ticks', 'angles']);
  const ticks = given.number('ticks', TICKS, 1, MOST_TICKS);
  if (!Number.isInteger(ticks)) throw badArgument(CALL, 'a whole number as `ticks`', ticks);
  const tracks = tracksOf(CALL, plan, options?.angles);

  const fields: Record<string, Field> = { firstTick: f64, lastTick: f64 };
  const names: string[] = [];
  for (const { name, first, length } of plan.properties) {
    const field = plan.fields[first];
    if (length !== undefined || !['number', 'bool', 'oneOf'].includes(field.kind)) continue;
    if (name in fields) throw refusal(CALL)(`needs the name "${name}"; rename that field`);
    names.push(name);
    fields[name] = array(sealField<Field<number>>(name, field), ticks + 1);
    // `rewind` sees only the value, so these fields tell it how to blend.
    const track = tracks.find((float) => float.name === name);
    if (track === undefined) fields[`${name} is discrete`] = bool(true);
    else if (track.turn) fields[`${name} turn`] = f64(track.turn);
  }
  if (names.length === 0) {
    throw refusal(CALL)(`needs ${plan.name} to have a number, a bool or a oneOf to remember`);
  }

  const past = component(`${plan.name} history`, fields);
  const record = rule(`record ${plan.name} history`, {
    query: { now: maybe(read(source as Component)), past: write(past), time: read(Time) },
    uses: { names, length: ticks + 1 },
    body: ({ now, past, time }, { names, length }) => {
      const firstTick = past.firstTick as number;
      // Otherwise its last ticks would stay within reach for ever.
      if (!now) return firstTick > 0 && { past: { firstTick: 0 } };
      const goesOn = firstTick > 0 && past.lastTick === time.tick - 1;
      const update: Record<string, unknown> = {
        firstTick: goesOn ? firstTick : time.tick,
        lastTick: time.tick,
      };
      for (const name of names) update[name] = { [time.tick % length]: now[name] };
      return { past: update };
    },
  });
  return [past as Component<HistoryFields<F>>, record];
}

/**
 * For a rule to call: these fields of a history, as a client drew them at a sample's `tick`. A tick
 * from before the history's reach counts as its oldest, and 0 or one yet to come as its latest.
 * Gives `undefined` if the entity was not being recorded then.
 */
export function rewind<P extends Past, K extends Exclude<keyof P, keyof Past> & string>(
  past: P,
  tick: number,
  ...fields: [K, ...K[]]
): { [Name in K]: P[Name] extends readonly (infer Value)[] ? Value : never } | undefined {
  // Rules compile this from its source, so it can use nothing outside itself.
  const rings = past as unknown as Record<string, number[]>;
  const { length } = rings[fields[0]];
  const latest = past.lastTick;
  const then = tick > 0 && tick < latest ? Math.max(tick, latest - length + 1) : latest;
  if (past.firstTick === 0 || then < past.firstTick) return undefined;
  const whole = Math.floor(then);
  const values: Record<string, number> = {};
  for (const field of fields) {
    const from = rings[field][whole % length];
    values[field] = from;
    if (field + ' is discrete' in past) continue;
    let change = rings[field][Math.ceil(then) % length] - from;
    if (field + ' turn' in past) {
      const turn = rings[field + ' turn'] as unknown as number;
      change -= turn * Math.round(change / turn);
    }
    if (Number.isFinite(change)) values[field] = from + change * (then - whole);
  }
  return values as never;
}

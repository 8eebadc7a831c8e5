/** Reads what the core says about a world's rules. */

import type { RulePlan, RuleSetPlan } from '../../define/plan.ts';
import type { ConflictCause, Engine, RuleReport, Timeline } from '../interface/engine.ts';
import {
  CONFLICT_CAUSES,
  FRAME_KINDS,
  INDEX_KINDS,
  OBSTACLES,
  VISITS,
  WORKS,
} from '../../generated/enums.ts';
import type { Bridge } from './bridge.ts';
import { ReplyReader } from './packed.ts';
import { RulePairs, type Claim } from './rule-pairs.ts';
import type { RuleTable } from './rule-table.ts';

const indexesIn = (bits: number) => INDEX_KINDS.filter((_, kind) => ((bits >> kind) & 1) === 1);

const isAboutData = (cause: ConflictCause) =>
  cause === 'component' || cause === 'resource' || cause === 'event';

/** It stands outside `readReports`, so that a report's functions keep nothing else alive. */
const pairsAt = (pairs: RulePairs, place: number) => ({
  fusedWith: () => pairs.fusedWith(place),
  conflicts: () => pairs.conflicts(place),
});

export function readReports({ channel, definitions }: Bridge, rules: RuleTable): RuleReport[] {
  const reply = new ReplyReader(channel, channel.core._precept_explain(channel.world));
  const readName = () => rules.planOf(reply.number()).name;
  const readClaim = (): Claim => {
    const cause = CONFLICT_CAUSES[reply.number()];
    const [alters, uses] = [reply.number() === 1, reply.number() === 1];
    const keys = reply.repeat(() => reply.number());
    const names = isAboutData(cause)
      ? keys.map((key) => definitions.nameOf(cause, key))
      : undefined;
    return { cause, alters, uses, keys, names };
  };
  const readWait = () => {
    const [waiter, rule] = [readName(), readName()];
    const [cause, number] = [CONFLICT_CAUSES[reply.number()], reply.number()];
    const definition = isAboutData(cause) ? definitions.nameOf(cause, number) : undefined;
    return { waiter, rule, cause, definition };
  };
  const pairs = new RulePairs();
  const readPairs = (rule: string) =>
    pairsAt(pairs, pairs.add({ rule, fusion: reply.number(), claims: reply.repeat(readClaim) }));
  return reply.repeat(() => {
    const plan = rules.planOf(reply.number()) as RulePlan;
    return {
      plan,
      ...rules.modeOf(plan),
      stage: reply.number(),
      enabled: reply.number() === 1,
      notVectorised: OBSTACLES[reply.number()],
      notParallel: OBSTACLES[reply.number()],
      frames: FRAME_KINDS[reply.number()],
      visits: VISITS[reply.number()],
      kept: reply.number() === 1,
      indexes: indexesIn(reply.number()),
      sets: reply.repeat(() => rules.planOf(reply.number()) as RuleSetPlan),
      ...readPairs(plan.name),
      waits: reply.repeat(readWait),
    };
  });
}

export function readStats({ channel }: Bridge, rules: RuleTable): ReturnType<Engine['stats']> {
  const reply = new ReplyReader(channel, channel.core._precept_stats(channel.world));
  return {
    bytes: reply.number(),
    rules: reply.repeat(() => ({
      name: rules.planOf(reply.number()).name,
      runs: reply.number(),
      matches: reply.number(),
      evaluations: reply.number(),
      milliseconds: reply.number(),
    })),
  };
}

export function readTimeline({ channel }: Bridge, rules: RuleTable, records: boolean): Timeline {
  const reply = new ReplyReader(channel, channel.core._precept_timeline(channel.world, records));
  const readSpan = () => ({
    rule: rules.planOf(reply.number()).name,
    work: WORKS[reply.number()],
    start: reply.number(),
    end: reply.number(),
  });
  return {
    tick: reply.number(),
    milliseconds: reply.number(),
    tracks: reply.repeat(() => ({ dropped: reply.number(), spans: reply.repeat(readSpan) })),
  };
}

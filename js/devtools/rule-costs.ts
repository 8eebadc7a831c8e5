import type { RuleStats } from '../engines/interface/engine.ts';

export interface RuleCost extends RuleStats {
  /** Whether the world has ticked without it since the sample before. */
  readonly idle: boolean;
}

/** A new time's share of the average. A browser's clock is too coarse for one run to tell much. */
const NEW_SHARE = 0.3;

/** Turns samples of a world's statistics into figures that are steady enough to read. */
export class RuleCosts {
  #byName = new Map<string, RuleCost>();
  #tick: number | undefined;

  /** With `smooth`, a time is averaged with those before it. */
  update(tick: number, rules: readonly RuleStats[], smooth: boolean): void {
    const ticked = tick !== this.#tick;
    this.#tick = tick;
    const next = (stats: RuleStats): RuleCost => {
      const last = this.#byName.get(stats.name);
      if (last?.runs === stats.runs) return { ...last, idle: last.idle || ticked };
      const before = smooth && last && !last.idle ? last.milliseconds : stats.milliseconds;
      const milliseconds = before + NEW_SHARE * (stats.milliseconds - before);
      return { ...stats, milliseconds, idle: stats.runs === 0 };
    };
    this.#byName = new Map(rules.map((stats) => [stats.name, next(stats)]));
  }

  of(name: string): RuleCost | undefined {
    return this.#byName.get(name);
  }

  /** Of one rule, or 0 while it is idle. */
  milliseconds(name: string): number {
    const cost = this.#byName.get(name);
    return cost && !cost.idle ? cost.milliseconds : 0;
  }
}

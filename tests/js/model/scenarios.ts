import fc from 'fast-check';
import { not } from 'precept-ecr';
import { AWKWARD_RULES } from './awkward-rules.ts';
import type { Population } from './host.ts';
import type { Player, Scenario } from './player.ts';
import { randomRule } from './rules.ts';
import { Filler } from './schema.ts';
import { setting } from '../settings.ts';

export const runs = setting('VITE_MODEL_RUNS', 20);
export const seed = setting('VITE_MODEL_SEED', 1);

export function scenarios(
  populations: readonly Population[],
  ticks: number,
): fc.Arbitrary<Scenario> {
  const seeds = fc.noShrink(fc.noBias(fc.nat()));
  const rules = seeds.map((number) =>
    number % 8 === 0 ? AWKWARD_RULES[(number / 8) % AWKWARD_RULES.length] : randomRule(number),
  );
  const list = <T>(item: fc.Arbitrary<T>, maxLength: number) =>
    fc.array(item, { minLength: 1, maxLength, size: 'max' });
  const printable = (scenario: Scenario) => {
    const { rules, ...rest } = scenario;
    return { ...scenario, [fc.toStringMethod]: () => [JSON.stringify(rest), ...rules].join('\n') };
  };
  const scenario = fc.record({
    seed: seeds,
    population: fc.constantFrom(...populations),
    watched: fc.boolean(),
    rules: list(rules, 14),
    ticks: list(seeds, ticks),
  });
  return scenario.map(printable);
}

/** Some rule lists breed without limit, or heap everything in one place. */
export function isOvergrown(player: Player, { size }: Population): boolean {
  const { world } = player;
  const matches = world.stats().rules.reduce((sum, rule) => sum + rule.matches, 0);
  return world.query(not(Filler)).count + player.recordCount() + matches / 4 > 4 * size + 200;
}

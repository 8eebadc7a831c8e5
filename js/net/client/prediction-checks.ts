/** Refuses a prediction that could not agree with its server. */

import { isPerEntity } from '../../define/paths.ts';
import type { ArchetypePlan, RulePlan } from '../../define/plan.ts';
import type { Engine } from '../../engines/interface/engine.ts';
import { PreceptError, RuleError } from '../../errors.ts';
import { ORIGIN_COUNT } from '../../generated/constants.ts';
import { refusal } from '../../world/arguments.ts';
import type { WorldFacts } from '../messages.ts';

const refuse = refusal('predict');

const templatesOf = ({ terms }: RulePlan) =>
  terms.flatMap((term) => (term.subject === 'spawns' ? term.archetype : []));

/** Why a rule's `Random` would give other numbers than the server's, even with its seed. */
function randomProblem({ terms }: RulePlan, spawned: readonly ArchetypePlan[]): string | undefined {
  const atTop = terms.some((term) => term.parent === undefined && isPerEntity(term));
  const lists = [
    ...(atTop ? [undefined] : []),
    ...terms.flatMap((term, at) => (term.subject === 'each' ? at : [])),
  ];
  if (lists.length === 0) return undefined;
  const members = terms.filter(({ parent }) => parent === lists[0]);
  if (lists.length > 1 || members.some(({ subject }) => /^(event|removed)$/.test(subject))) {
    return (
      'its numbers go by the place of each record or combination among all of the tick, and the ' +
      'server has more of those. Draw them in a rule over one list of entities'
    );
  }
  const template = spawned.find(({ parts }) =>
    members.every((term) => {
      if (term.subject !== 'data' || term.data.kind !== 'component' || term.optional) return true;
      const has = parts.some(({ component }) => component.name === term.data.name);
      return has !== (term.access === 'not');
    }),
  );
  return (
    template &&
    `its numbers go by the entity, and a predicted ${template.name} has another id than the ` +
      "server's. Draw them in a rule over entities that the server has"
  );
}

function checkRandom(rules: readonly RulePlan[], hasSeed: boolean): void {
  const spawned = rules.flatMap(templatesOf);
  for (const rule of rules) {
    if (!rule.terms.some(({ subject }) => subject === 'random')) continue;
    const problem =
      randomProblem(rule, spawned) ??
      (hasSeed ? undefined : 'the server keeps its seed. Give createServer `shareSeed: true`');
    if (problem === undefined) continue;
    throw new RuleError(
      'invalid-rule',
      rule.name,
      `reads Random, and cannot be predicted: ${problem}, or leave the rule out of the prediction`,
    );
  }
}

/** Moves the predicting world to an origin of its own, so that its spawns take no real ids. */
function leaveOrigins(engine: Engine, taken: readonly number[], rules: readonly RulePlan[]): void {
  const { origin } = engine.sender;
  if (!taken.includes(origin)) return;
  let free = ORIGIN_COUNT - 1;
  while (taken.includes(free)) free--;
  const spawner = rules.find((rule) => templatesOf(rule).length > 0);
  if (engine.setOrigin(free) || spawner === undefined) return;
  throw refuse(
    `takes a world whose rule "${spawner.name}" would spawn the ids of real entities; ` +
      `give a new world, or one made with \`origin: ${String(free)}\``,
  );
}

/**
 * Readies the predicting world for a server, or throws.
 * @param isOutdated whether an earlier server had all of the definitions.
 */
export function fitToServer(
  engine: Engine,
  names: readonly string[],
  replicaOrigin: number,
  { watched, origin, seed }: WorldFacts,
  isOutdated: boolean,
): void {
  const unsent = names.filter((name) => !watched.includes(name)).join(' and ');
  if (unsent) {
    const problem = `has ${unsent}, which the server does not send; add that to its \`watch\``;
    throw isOutdated
      ? new PreceptError('schema-mismatch', `predict() ${problem}`)
      : refuse(problem);
  }
  const rules = engine.explain().flatMap(({ plan, enabled }) => (enabled ? plan : []));
  checkRandom(rules, seed !== undefined);
  // A replica of origin 0 cannot spawn, unless its server is of another.
  leaveOrigins(engine, replicaOrigin === 0 ? [origin] : [origin, replicaOrigin], rules);
}

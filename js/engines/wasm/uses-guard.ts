import { RUN_AS_JS } from '../../compiler/evaluation/machine.ts';
import type { Snapshot, Snapshots } from '../../compiler/source/snapshots.ts';
import type { Engine, Runnable } from '../interface/engine.ts';
import { RuleError } from '../../errors.ts';

type Flags = Pick<Engine, 'isEnabled'>;

/** Refuses to run compiled code once a value that it took from `uses` or captured has changed. */
export class UsesGuard {
  readonly #snapshotsOf: (plan: Runnable) => Snapshots | undefined;
  #listed: readonly Runnable[] = [];
  /** The snapshots of every listed rule, gate and member of a set, each once. */
  #snapshots: readonly Snapshot[] = [];

  /** `snapshotsOf` gives those of a rule, or of a set's gate. */
  constructor(snapshotsOf: (plan: Runnable) => Snapshots | undefined) {
    this.#snapshotsOf = snapshotsOf;
  }

  /** @param reached the listed rules and sets, and all that those sets hold. */
  setRules(listed: readonly Runnable[], reached: Iterable<Runnable>): void {
    const snapshots = new Set<Snapshot>();
    for (const plan of reached) {
      for (const snapshot of this.#snapshotsOf(plan)?.keys() ?? []) snapshots.add(snapshot);
    }
    this.#listed = [...listed];
    this.#snapshots = [...snapshots];
  }

  beforeTick(flags: Flags): void {
    const snapshots = this.#snapshots;
    for (let index = 0; index < snapshots.length; index++) {
      if (differenceOf(snapshots[index]) !== undefined) return this.#check(this.#listed, flags);
    }
  }

  beforeRun(plan: Runnable, flags: Flags): void {
    this.#snapshotsOf(plan)?.forEach((path, snapshot) => {
      const difference = differenceOf(snapshot);
      if (difference === undefined) return;
      throw new RuleError(
        'unsupported-code',
        plan.name,
        `was compiled with \`${path}${difference}\`, which has changed since.\n` +
          `Keep what changes in a resource or a component, or ${RUN_AS_JS}. ` +
          'To compile with the new values, define the rule again and pass it to setRules().',
      );
    });
    if (plan.kind === 'set') this.#check(plan.members, flags);
  }

  #check(plans: readonly Runnable[], flags: Flags): void {
    for (const plan of plans) if (flags.isEnabled(plan)) this.beforeRun(plan, flags);
  }
}

/** A getter or a proxy that now throws has changed too. */
function differenceOf(snapshot: Snapshot): string | undefined {
  try {
    return snapshot.difference();
  } catch {
    return '';
  }
}

import type { Member } from './member.ts';

/**
 * Decides which hash each tick has: that of most players, and in a tie that of the one who came
 * first. Spectators are checked, and have no say.
 */
export class Referee {
  /** Up to this tick, it has decided. */
  settled: number;
  /** A tick for which nobody gave a hash has no entry. */
  readonly #agreed = new Map<number, number>();
  readonly #votes = new Map<number, Map<Member, number>>();
  readonly #differs: (member: Member, tick: number) => void;

  constructor(tick: number, hash: number, differs: (member: Member, tick: number) => void) {
    this.settled = tick;
    this.#agreed.set(tick, hash);
    this.#differs = differs;
  }

  hashAt(tick: number): number | undefined {
    return this.#agreed.get(tick);
  }

  vote(member: Member, tick: number, hash: number): void {
    if (tick > this.settled) {
      this.#votes.set(tick, (this.#votes.get(tick) ?? new Map<Member, number>()).set(member, hash));
    } else if (hash !== (this.hashAt(tick) ?? hash)) {
      this.#differs(member, tick);
    }
  }

  /**
   * Decides each tick that has a majority, or that no more votes are awaited for.
   * @param players in the order that they came.
   * @param awaited those whose votes are worth waiting for.
   */
  settle(players: readonly Member[], awaited: readonly Member[]): void {
    for (let tick = this.settled + 1; awaited.some(({ reported }) => reported >= tick); tick++) {
      const votes = this.#votes.get(tick) ?? new Map<Member, number>();
      const hashes = players.flatMap((player) => (player.differs ? [] : (votes.get(player) ?? [])));
      const counts = hashes.map((hash) => hashes.filter((other) => other === hash).length);
      const most = Math.max(0, ...counts);
      const missing = awaited.filter(({ reported, differs }) => reported < tick && !differs).length;
      if (missing > 0 && 2 * most <= hashes.length + missing) return;

      this.settled = tick;
      this.#votes.delete(tick);
      if (most === 0) continue;
      this.#agreed.set(tick, hashes[counts.indexOf(most)]);
      for (const [member, hash] of votes) this.vote(member, tick, hash);
    }
  }

  /** Call it for each tick in turn. */
  forget(tick: number): void {
    this.#agreed.delete(tick);
    this.#votes.delete(tick);
    this.settled = Math.max(this.settled, tick);
  }
}

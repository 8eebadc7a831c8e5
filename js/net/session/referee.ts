import type { Member } from './member.ts';

/** @param tie whether as many players gave its hash as gave the accepted one. */
type Differs = (member: Member, tick: number, tie: boolean) => void;

/**
 * Decides which hash each tick has: that of most players, and in a tie that of the one who came
 * first. Spectators are checked, and have no say.
 */
export class Referee {
  /** Up to this tick, it has decided. */
  settled: number;
  /** A tick for which nobody gave a hash has no entry. */
  readonly #agreed = new Map<number, { readonly hash: number; readonly votes: number }>();
  readonly #votes = new Map<number, Map<Member, number>>();
  readonly #differs: Differs;

  constructor(tick: number, hash: number, differs: Differs) {
    this.settled = tick;
    this.#agreed.set(tick, { hash, votes: 1 });
    this.#differs = differs;
  }

  hashAt(tick: number): number | undefined {
    return this.#agreed.get(tick)?.hash;
  }

  vote(member: Member, tick: number, hash: number): void {
    if (tick > this.settled) {
      this.#votes.set(tick, (this.#votes.get(tick) ?? new Map<Member, number>()).set(member, hash));
    } else {
      this.#check(member, tick, hash, 1);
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
      this.#agreed.set(tick, { hash: hashes[counts.indexOf(most)], votes: most });
      for (const [member, hash] of votes) {
        this.#check(member, tick, hash, counts[hashes.indexOf(hash)] ?? 0);
      }
    }
  }

  /** Call it for each tick in turn. */
  forget(tick: number): void {
    this.#agreed.delete(tick);
    this.#votes.delete(tick);
    this.settled = Math.max(this.settled, tick);
  }

  /** @param votes how many players gave this hash. */
  #check(member: Member, tick: number, hash: number, votes: number): void {
    const agreed = this.#agreed.get(tick);
    if (agreed === undefined || agreed.hash === hash) return;
    this.#differs(member, tick, member.seat !== undefined && votes >= agreed.votes);
  }
}

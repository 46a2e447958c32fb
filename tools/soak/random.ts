import { createHash } from 'node:crypto';

/** The same seed gives the same faults in the same order. Their timing is the machine's. */
export class SeededRandom {
  #draws = 0;

  constructor(private readonly seed: number) {}

  below(limit: number): number {
    const hash = createHash('sha256').update(`${this.seed} ${this.#draws++}`).digest();
    return hash.readUInt32BE() % limit;
  }

  pick<T>(items: readonly T[]): T {
    return items[this.below(items.length)] as T;
  }

  shuffle<T>(items: readonly T[]): T[] {
    const ranked = items.map((item) => ({ item, rank: this.below(2 ** 32) }));
    return ranked.sort((a, b) => a.rank - b.rank).map(({ item }) => item);
  }
}

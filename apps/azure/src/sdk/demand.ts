import type { Clock } from '@bellwether/core/provider';

/** After this long with no question, a burst of probes is over. */
const QUIET_MS = 30_000;

interface Burst {
  names: Set<string>;
  askedAt: number;
}

/**
 * Chooses between reading a resource by name and listing its kind. Single reads go on until, in
 * one burst of probes, they have cost as much as the list would. It holds no answers.
 */
export class Demand {
  readonly #bursts = new Map<string, Burst>();
  readonly #costs = new Map<string, number>();

  constructor(private readonly clock: Pick<Clock, 'elapsed'>) {}

  /** `leastCost` is what the list is taken to cost, in calls, until it proves to cost more. */
  isWorthListing(list: string, asked: readonly string[], leastCost: number): boolean {
    const cost = Math.max(this.#costs.get(list) ?? 0, leastCost);
    const askedAt = this.clock.elapsed();
    const last = this.#bursts.get(list);
    const names = last && askedAt - last.askedAt < QUIET_MS ? last.names : new Set<string>();
    for (const name of asked) if (names.size <= cost) names.add(name);
    this.#bursts.set(list, { names, askedAt });
    return names.size > cost;
  }

  /** Infinity for a list that is not to be had. It is then left alone until the next sign-in. */
  recordCost(list: string, calls: number): void {
    this.#costs.set(list, calls);
  }

  isUnlistable(list: string): boolean {
    return this.#costs.get(list) === Infinity;
  }
}

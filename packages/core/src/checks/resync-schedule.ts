/** Checks of one account that are probed together can share calls. */
const groupSize = 20;

/**
 * Spreads routine probes over the interval. Each check joins a group of its account's checks, and
 * each group has a phase: the share of the interval after which its resync comes.
 */
export class ResyncSchedule {
  readonly #groupOf = new Map<string, ResyncGroup>();
  readonly #withRoom = new Map<string, ResyncGroup>();
  #groupsMade = 0;

  constructor(private readonly startedAt: number) {}

  /**
   * The time from `now` to the check's next resync: above zero, and at most one interval. With a
   * shorter `periodMs`, to its next retry, which its group's retries share.
   */
  delayMs(
    key: string,
    account: string,
    intervalMs: number,
    now: number,
    periodMs = intervalMs,
  ): number {
    const { phase } = this.#join(key, `${intervalMs} ${account}`);
    const sinceLast = (now - this.startedAt - phase * intervalMs) % periodMs;
    return sinceLast < 0 ? -sinceLast : periodMs - sinceLast;
  }

  leave(key: string): void {
    const group = this.#groupOf.get(key);
    if (!group) return;
    this.#groupOf.delete(key);
    group.size--;
    if (group.size > 0) this.#withRoom.set(group.scope, group);
    else if (this.#withRoom.get(group.scope) === group) this.#withRoom.delete(group.scope);
  }

  #join(key: string, scope: string): ResyncGroup {
    const current = this.#groupOf.get(key);
    if (current?.scope === scope) return current;
    this.leave(key);
    // Steps of the golden ratio lie evenly on a circle, however many are taken.
    const group = this.#withRoom.get(scope) ?? {
      scope,
      size: 0,
      phase: (this.#groupsMade++ * 0.618_033_988_75) % 1,
    };
    if (++group.size < groupSize) this.#withRoom.set(scope, group);
    else this.#withRoom.delete(scope);
    this.#groupOf.set(key, group);
    return group;
  }
}

interface ResyncGroup {
  scope: string;
  phase: number;
  size: number;
}

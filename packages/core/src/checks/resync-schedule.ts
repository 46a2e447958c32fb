/** Checks of one account that are probed together can share calls. */
const groupSize = 20;
/** Those that share a list save more the more they are. */
const listGroupSize = 100;

/** Whose checks may be probed together: an account's, or those of it that share a list. */
export type ResyncScope = string | { account: string; list: string };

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
    scope: ResyncScope,
    intervalMs: number,
    now: number,
    periodMs = intervalMs,
  ): number {
    const { phase } =
      typeof scope === 'string'
        ? this.#join(key, `${intervalMs} ${scope}`, groupSize)
        : this.#join(key, `${intervalMs} ${scope.account} ${scope.list}`, listGroupSize);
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

  #join(key: string, scope: string, maxSize: number): ResyncGroup {
    const current = this.#groupOf.get(key);
    if (current?.scope === scope) return current;
    this.leave(key);
    // Steps of the golden ratio lie evenly on a circle, however many are taken.
    const group = this.#withRoom.get(scope) ?? {
      scope,
      size: 0,
      phase: (this.#groupsMade++ * 0.618_033_988_75) % 1,
    };
    if (++group.size < maxSize) this.#withRoom.set(scope, group);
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

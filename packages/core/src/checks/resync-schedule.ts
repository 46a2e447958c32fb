/** Checks of one account that are looked at together can share calls. */
const cohortSize = 20;

/**
 * Spreads routine looks over the interval. Each check joins a cohort of its account's checks, and
 * each cohort has a phase: the share of the interval after which its turn comes.
 */
export class ResyncSchedule {
  readonly #cohortOf = new Map<string, Cohort>();
  readonly #withRoom = new Map<string, Cohort>();
  #cohortsMade = 0;

  constructor(private readonly startedAt: number) {}

  /** The time from `now` to the check's next turn: above zero, and at most one interval. */
  delayMs(key: string, account: string, intervalMs: number, now: number): number {
    const { phase } = this.#join(key, `${intervalMs} ${account}`);
    const sinceTurn = (now - this.startedAt - phase * intervalMs) % intervalMs;
    return sinceTurn < 0 ? -sinceTurn : intervalMs - sinceTurn;
  }

  leave(key: string): void {
    const cohort = this.#cohortOf.get(key);
    if (!cohort) return;
    this.#cohortOf.delete(key);
    cohort.size--;
    if (cohort.size > 0) this.#withRoom.set(cohort.group, cohort);
    else if (this.#withRoom.get(cohort.group) === cohort) this.#withRoom.delete(cohort.group);
  }

  #join(key: string, group: string): Cohort {
    const current = this.#cohortOf.get(key);
    if (current?.group === group) return current;
    this.leave(key);
    // Steps of the golden ratio lie evenly on a circle, however many are taken.
    const cohort = this.#withRoom.get(group) ?? {
      group,
      size: 0,
      phase: (this.#cohortsMade++ * 0.618_033_988_75) % 1,
    };
    if (++cohort.size < cohortSize) this.#withRoom.set(group, cohort);
    else this.#withRoom.delete(group);
    this.#cohortOf.set(key, cohort);
    return cohort;
  }
}

interface Cohort {
  group: string;
  phase: number;
  size: number;
}

/** A list of this many servers costs about as little as asking for the changes. */
const serversPerPoll = 100;
const maxPollsBetween = 120;
const soonInPolls = 12;

/** Decides which polls begin a list of all the project's servers. */
export class ListSchedule {
  #size: number | undefined;
  #pollsLeft = 0;
  #failures = 0;

  get hasListed(): boolean {
    return this.#size !== undefined;
  }

  /** Whether a poll should wait for the list, rather than go on with the changes. */
  get isAwaited(): boolean {
    return (this.#size ?? 0) <= serversPerPoll;
  }

  /** Counts a poll, and tells whether it begins a list. */
  isDue({ soon }: { soon: boolean }): boolean {
    if (soon && this.#failures === 0) this.#pollsLeft = Math.min(this.#pollsLeft, soonInPolls);
    return --this.#pollsLeft <= 0;
  }

  succeeded(size: number): void {
    this.#size = size;
    this.#failures = 0;
    this.#pollsLeft = Math.min(size / serversPerPoll, maxPollsBetween);
  }

  /** An awaited list that got no page has cost one call, as any poll does, so the next tries again. */
  failed({ gotPage }: { gotPage: boolean }): void {
    if (this.isAwaited && !gotPage) return;
    this.#pollsLeft = Math.min(2 ** ++this.#failures, maxPollsBetween);
  }
}

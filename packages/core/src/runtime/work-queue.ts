import type { Clock } from '../util/clock.ts';

/** A lane that is slow, or hangs, makes way for another after this long. */
const startingMs = 5000;

export interface Request {
  delayMs?: number;
  /** Goes ahead of routine work, and may exceed its lane's share of workers. */
  urgent?: boolean;
}

export interface WorkQueueOptions {
  clock: Clock;
  /** Must not reject. */
  work(key: string, how: { urgent: boolean; waitedMs: number }): Promise<void>;
  /** Lanes don't wait for each other, so slow work holds up only its own kind. */
  laneOf(key: string): string;
  workersPerLane: number;
  /** Bounds the work across lanes: so many may be in their first seconds of it at once. */
  maxStartingLanes?: number | undefined;
}

/** A new iterator steps over every deleted entry, so emptying a Set from its front is quadratic. */
class Keys extends Set<string> {
  readonly #front = this.values();

  shift(): string | undefined {
    // An iterator that has once reached the end stays there.
    const key = this.size > 0 ? this.#front.next().value : undefined;
    if (key !== undefined) this.delete(key);
    return key;
  }
}

interface Lane {
  name: string;
  urgent: Keys;
  routine: Keys;
  running: number;
  isAdmitted?: boolean;
}

interface QueueItem {
  dueAt: number;
  urgent: boolean;
}

type Entry =
  | { state: 'waiting'; item: QueueItem; cancel: () => void }
  | { state: 'due'; item: QueueItem; lane: Lane }
  | { state: 'running'; item?: QueueItem; done: Promise<void> };

/** One entry and at most one worker per key. Of several requests for a key, the earliest wins. */
export class WorkQueue {
  readonly #entries = new Map<string, Entry>();
  readonly #lanes = new Map<string, Lane>();
  /** Each with the function that cancels its timer. */
  readonly #starting = new Map<Lane, () => void>();
  readonly #unadmitted = { urgent: new Set<Lane>(), routine: new Set<Lane>() };
  #isStopped = false;

  constructor(private readonly options: WorkQueueOptions) {}

  /** How many keys are due and wait for a worker. */
  get depth(): number {
    return [...this.#lanes.values()].reduce((n, l) => n + l.urgent.size + l.routine.size, 0);
  }

  add(key: string, { delayMs = 0, urgent = false }: Request = {}): void {
    if (this.#isStopped) return;
    const entry = this.#entries.get(key);
    const item = {
      dueAt: Math.min(this.options.clock.elapsed() + delayMs, entry?.item?.dueAt ?? Infinity),
      urgent: urgent || entry?.item?.urgent === true,
    };
    if (entry?.state === 'running') entry.item = item;
    else if (urgent || item.dueAt !== entry?.item.dueAt) {
      this.remove(key);
      this.#schedule(key, item);
    }
  }

  /** Drops what is asked for `key`. Work that has begun goes on. */
  remove(key: string): void {
    const entry = this.#entries.get(key);
    if (entry?.state === 'running') delete entry.item;
    else this.#entries.delete(key);
    if (entry?.state === 'waiting') entry.cancel();
    if (entry?.state === 'due') {
      entry.lane.urgent.delete(key);
      entry.lane.routine.delete(key);
    }
  }

  /** Starts nothing more, and waits for the work that has begun. */
  async stop(): Promise<void> {
    this.#isStopped = true;
    for (const key of this.#entries.keys()) this.remove(key);
    await Promise.all([...this.#entries.values()].flatMap((e) => ('done' in e ? [e.done] : [])));
  }

  #schedule(key: string, item: QueueItem): void {
    const { clock } = this.options;
    const delayMs = item.dueAt - clock.elapsed();
    if (delayMs <= 0) return this.#makeDue(key, item);
    const cancel = clock.after(delayMs, () => this.#makeDue(key, item));
    this.#entries.set(key, { state: 'waiting', item, cancel });
  }

  #makeDue(key: string, item: QueueItem): void {
    const name = this.options.laneOf(key);
    const lane = this.#lanes.get(name) ?? {
      name,
      urgent: new Keys(),
      routine: new Keys(),
      running: 0,
    };
    this.#lanes.set(name, lane);
    (item.urgent ? lane.urgent : lane.routine).add(key);
    this.#entries.set(key, { state: 'due', item, lane });
    this.#dispatch(lane);
  }

  #dispatch(lane: Lane): void {
    const { workersPerLane } = this.options;
    if (!lane.isAdmitted && !this.#admit(lane)) return;
    for (const [keys, workers] of [
      [lane.urgent, workersPerLane + Math.ceil(workersPerLane / 4)],
      [lane.routine, workersPerLane],
    ] as const) {
      while (lane.running < workers) {
        const key = keys.shift();
        if (key === undefined) break;
        this.#start(key, lane, keys === lane.urgent);
      }
    }
    if (lane.running > 0) return;
    this.#lanes.delete(lane.name);
    this.#makeWay(lane);
  }

  #admit(lane: Lane): boolean {
    const { clock, maxStartingLanes } = this.options;
    const { urgent, routine } = this.#unadmitted;
    if (this.#starting.size >= (maxStartingLanes ?? Infinity)) {
      (lane.urgent.size > 0 ? urgent : routine).add(lane);
      return false;
    }
    urgent.delete(lane);
    routine.delete(lane);
    if (maxStartingLanes)
      this.#starting.set(
        lane,
        clock.after(startingMs, () => this.#makeWay(lane)),
      );
    return (lane.isAdmitted = true);
  }

  #makeWay(lane: Lane): void {
    this.#starting.get(lane)?.();
    if (!this.#starting.delete(lane) || this.#isStopped) return;
    const { urgent, routine } = this.#unadmitted;
    const [next] = urgent.size > 0 ? urgent : routine;
    if (next) this.#dispatch(next);
  }

  #start(key: string, lane: Lane, urgent: boolean): void {
    lane.running++;
    const now = this.options.clock.elapsed();
    const waitedMs = Math.max(0, now - (this.#entries.get(key)?.item?.dueAt ?? now));
    const entry: Entry = {
      state: 'running',
      // Not in this tick: the caller of `add` may be in the middle of a change.
      done: Promise.resolve()
        .then(() => this.options.work(key, { urgent, waitedMs }))
        .then(() => {
          lane.running--;
          this.#entries.delete(key);
          this.#dispatch(lane);
          if (entry.item) this.#schedule(key, entry.item);
        }),
    };
    this.#entries.set(key, entry);
  }
}

import {
  messageOf,
  pagesOf,
  SayOnce,
  timestamp,
  withTimeout,
  type Clock,
  type Context,
  type Page,
  type Position,
} from '@bellwether/core/provider';
import type { Query } from '../sdk/collection.ts';
import { Absences } from './absences.ts';
import { Inventory } from './inventory.ts';
import { ListSchedule } from './list-schedule.ts';
import type { ServerState } from './server-notices.ts';

/** Nova's conductors stamp a change before they commit it, and by clocks of their own. */
const overlapMs = 60_000;
/** After its first page, a list holds up a poll no longer than this. */
const listWaitMs = 5000;
/** The marks that a poll calls for wait no longer than this for news of the missing servers. */
const inquiryWaitMs = 750;
const askAgainAfterPolls = 12;
/** Then the list starts over, since the server that marks its place may have been purged. */
const triesOfPage = 3;

export interface Nova {
  clock: Clock;
  page(query: Query, marker: string | undefined): Promise<Page<ServerState>>;
  /** Undefined for Nova's own 404. */
  get(id: string): Promise<ServerState | undefined>;
}

export interface Poll {
  /** The servers that have a Node. */
  wanted: ReadonlySet<string>;
  signal: AbortSignal;
  /** Takes each page as it comes. */
  tell: (servers: readonly ServerState[]) => void;
}

interface Progress {
  beganAt: { tick: number; elapsed: number };
  ids: Set<string>;
  position?: Position | undefined;
  failures: number;
}

const changedSince = (time: number): Query => [['changes-since', timestamp(time)]];

/**
 * What one set of credentials shows of a project. Polls ask what has changed, and a list of all the
 * servers now and then catches what that misses. Either may outlast the poll that began it.
 */
export class ProjectView {
  readonly #inventory = new Inventory();
  readonly #schedule = new ListSchedule();
  readonly #absences;
  readonly #problems = new SayOnce();
  #latest: Pick<Poll, 'wanted' | 'tell'> = { wanted: new Set(), tell: () => undefined };
  /** Every change before this `elapsed` time is known, or will be when the first list ends. */
  #knownUntil = 0;
  #progress: Progress | undefined;
  #listing: { firstPage: Promise<void>; done: Promise<void> } | undefined;
  #changes: Promise<void> | undefined;
  #inquiry: Promise<void> | undefined;

  constructor(
    private readonly nova: Nova,
    intervalMs: number,
    private readonly context: Context,
  ) {
    this.#absences = new Absences(nova.clock, askAgainAfterPolls * intervalMs);
  }

  get hasListed(): boolean {
    return this.#schedule.hasListed;
  }

  /** From now on, only a later request gives this server a notice. */
  noteRegistered(id: string): void {
    this.#inventory.noteRegistered(id);
    this.#absences.noteRegistered(id);
  }

  /** Gives all that is known, once Nova has confirmed it. */
  async poll({ wanted, signal, tell }: Poll): Promise<ServerState[]> {
    this.#latest = { wanted, tell };
    await this.#refresh(signal);

    this.#noteMissing();
    if (!this.#inquiry) {
      const inquiry = (this.#inquiry = this.#inquire().finally(() => (this.#inquiry = undefined)));
      await this.#endsWithin(inquiryWaitMs, inquiry, signal);
    }
    return [...this.#inventory.states(), ...this.#confirmedDeleted()];
  }

  async #refresh(signal: AbortSignal): Promise<void> {
    if (!this.#listing && this.#schedule.isDue({ soon: this.#inventory.hasDoubts })) {
      this.#beginList();
    }
    if (this.#listing && this.#schedule.isAwaited) {
      const { firstPage, done } = this.#listing;
      await Promise.race([firstPage, done]);
      if (await this.#endsWithin(listWaitMs, done, signal)) return done;
    }
    await (this.#changes ??= this.#readChanges().finally(() => (this.#changes = undefined)));
  }

  #beginList(): void {
    let gotPage = false;
    let announce: () => void;
    const firstPage = new Promise<void>((resolve) => (announce = resolve));
    const done = this.#readList(() => {
      gotPage = true;
      announce();
    }).finally(() => (this.#listing = undefined));
    this.#listing = { firstPage, done };

    const problem = "Cannot list all the project's servers.";
    done.then(
      () => this.#problems.forget(problem),
      (error: unknown) => {
        this.#schedule.failed({ gotPage });
        // Else the poll fails, and says why.
        if (gotPage || !this.#schedule.isAwaited) this.#warn(problem, error);
      },
    );
  }

  /** Goes on from the page at which the last try failed. */
  async #readList(onPage: () => void): Promise<void> {
    const beganAt = { tick: this.#inventory.tick(), elapsed: this.nova.clock.elapsed() };
    const progress = (this.#progress ??= { beganAt, ids: new Set(), failures: 0 });
    try {
      for await (const { items, next } of this.#pages([], progress.position)) {
        for (const { id } of items) progress.ids.add(id);
        progress.position = next;
        progress.failures = 0;
        this.#knownUntil ||= progress.beganAt.elapsed;
        onPage();
      }
    } catch (error) {
      if (!progress.position || ++progress.failures >= triesOfPage) this.#progress = undefined;
      throw error;
    }
    this.#progress = undefined;
    this.#knownUntil = Math.max(this.#knownUntil, progress.beganAt.elapsed);
    this.#inventory.prune(progress.beganAt.tick, this.#latest.wanted);
    this.#absences.noteList(progress.ids, this.#latest.wanted);
    this.#noteMissing();
    this.#schedule.succeeded(progress.ids.size);
  }

  async #readChanges(): Promise<void> {
    const { clock } = this.nova;
    const beganAt = clock.elapsed();
    await this.#readSince(clock.now() - (beganAt - this.#knownUntil) - overlapMs);
    this.#knownUntil = Math.max(this.#knownUntil, beganAt);
  }

  async #readSince(time: number): Promise<ServerState[]> {
    const found: ServerState[] = [];
    for await (const { items } of this.#pages(changedSince(time))) found.push(...items);
    return found;
  }

  /** Each page counts at once, whatever becomes of the next. */
  #pages(query: Query, from?: Position) {
    const readPage = async (marker: string | undefined) => {
      const askedAt = this.#inventory.tick();
      const page = await this.nova.page(query, marker);
      this.#tell(this.#inventory.note(page.items, askedAt));
      return page;
    };
    return pagesOf("Nova's list", readPage, { from });
  }

  /** Never rejects. */
  async #inquire(): Promise<void> {
    const problem = 'Cannot tell whether the servers that Nova does not list are deleted.';
    // Before that, a server may only be on a later page.
    if (!this.hasListed) return;
    try {
      await this.#absences.inquire({
        changedSince: (time) => this.#readSince(time),
        get: (id) => this.nova.get(id),
      });
      this.#problems.forget(problem);
    } catch (error) {
      this.#warn(problem, error);
    }
    this.#tell(this.#confirmedDeleted());
  }

  #noteMissing(): void {
    const missing = [...this.#latest.wanted].filter((id) => !this.#inventory.has(id));
    this.#absences.noteMissing(new Set(missing));
  }

  /** What the inventory has learnt since counts for more: the server may have been restored. */
  #confirmedDeleted(): ServerState[] {
    return [...this.#absences.deleted]
      .filter((id) => !this.#inventory.has(id))
      .map((id) => ({ id, status: 'DELETED' }));
  }

  #tell(servers: readonly ServerState[]): void {
    if (servers.length > 0 && !this.context.signal.aborted) this.#latest.tell(servers);
  }

  /** Whether `work` has ended by then, well or not. */
  async #endsWithin(timeoutMs: number, work: Promise<void>, signal: AbortSignal): Promise<boolean> {
    const limit = { clock: this.context.clock, timeoutMs, signal };
    const ended = withTimeout(limit, () => Promise.allSettled([work]));
    return ended.then(
      () => true,
      () => (signal.throwIfAborted(), false),
    );
  }

  #warn(problem: string, error: unknown): void {
    const cause = messageOf(error);
    if (this.context.signal.aborted || !this.#problems.isNew(problem, cause)) return;
    this.context.log.warn(`${problem} ${cause}`);
  }
}

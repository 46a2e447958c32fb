import type { Clock } from '@bellwether/core/provider';
import { isDeleted, type ServerState } from './server-notices.ts';

/** Covers a restart, a change of leader, and clocks that differ. */
const lookBackMs = 3_600_000;
const getsAtOnce = 10;

export interface Questions {
  /** The servers that have changed since then, deleted ones too. */
  changedSince(time: number): Promise<ServerState[]>;
  /** Undefined for Nova's own 404. */
  get(id: string): Promise<ServerState | undefined>;
}

/**
 * Finds out why servers are missing from the list, for one set of credentials. Being missing proves
 * nothing: the project may be wrong, a cell may be down, or a server may have slipped between pages.
 */
export class Absences {
  readonly #seenAt = new Map<string, number>();
  readonly #askedAt = new Map<string, number>();
  readonly #deleted = new Set<string>();
  #missing: ReadonlySet<string> = new Set();
  /** Those whose Nodes have registered since the last inquiry began. */
  readonly #registered = new Set<string>();

  constructor(
    private readonly clock: Pick<Clock, 'now' | 'elapsed'>,
    private readonly askAgainAfterMs: number,
  ) {}

  /** The missing servers that Nova has said are deleted. */
  get deleted(): ReadonlySet<string> {
    return this.#deleted;
  }

  /** Takes a whole list. `wanted` are the servers that have a Node. */
  noteList(listed: ReadonlySet<string>, wanted: ReadonlySet<string>): void {
    this.noteMissing(new Set([...wanted].filter((id) => !listed.has(id))));
    // A list without one familiar server, an empty one too, may be another project's. So may a 404.
    if (![...listed].some((id) => this.#seenAt.has(id))) this.#seenAt.clear();
    for (const id of this.#seenAt.keys()) {
      if (!listed.has(id) && !wanted.has(id)) this.#seenAt.delete(id);
    }
    const now = this.clock.now();
    for (const id of listed) this.#seenAt.set(id, now);
  }

  /** Between whole lists, Nodes come and go, and changes tell of servers that were missing. */
  noteMissing(missing: ReadonlySet<string>): void {
    this.#missing = missing;
    for (const record of [this.#askedAt, this.#deleted]) {
      for (const id of record.keys()) if (!missing.has(id)) record.delete(id);
    }
  }

  /** A server whose Node registers may have been restored, so it is asked about again. */
  noteRegistered(id: string): void {
    this.#registered.add(id);
    this.#askedAt.delete(id);
    this.#deleted.delete(id);
  }

  /** One list tells of any number of deletions. Only what it leaves open is asked for by ID. */
  async inquire(nova: Questions): Promise<void> {
    this.#registered.clear();
    const now = this.clock.elapsed();
    const due = [...this.#missing]
      .map((id) => ({ id, waitedMs: now - (this.#askedAt.get(id) ?? -Number.MAX_SAFE_INTEGER) }))
      .filter(({ id, waitedMs }) => !this.#deleted.has(id) && waitedMs >= this.askAgainAfterMs)
      .sort((a, b) => b.waitedMs - a.waitedMs)
      .map(({ id }) => id);
    if (due.length === 0) return;

    const since = due.reduce(
      (at, id) => Math.min(at, this.#seenAt.get(id) ?? at),
      this.clock.now(),
    );
    try {
      for (const server of await nova.changedSince(since - lookBackMs)) {
        if (isDeleted(server)) this.#confirm(server.id);
      }
      for (const id of due) if (!this.#seenAt.has(id)) this.#askedAt.set(id, now);
    } finally {
      // A Nova that refuses that list, or times out on it, still answers for one server.
      await this.#askEach(nova, due);
    }
  }

  async #askEach(nova: Questions, due: readonly string[]): Promise<void> {
    const open = due.filter((id) => this.#seenAt.has(id) && !this.#deleted.has(id));
    while (open.length > 0) {
      const batch = open.splice(0, getsAtOnce);
      const gone = await Promise.all(batch.map((id) => this.#isGone(nova, id)));
      // A cell that is down hides many servers, and costs one batch a poll.
      if (gone.includes(false)) return;
    }
  }

  async #isGone(nova: Questions, id: string): Promise<boolean> {
    this.#askedAt.set(id, this.clock.elapsed());
    const server = await nova.get(id);
    const isGone = server ? isDeleted(server) : this.#seenAt.has(id);
    if (isGone) this.#confirm(id);
    return isGone;
  }

  #confirm(id: string): void {
    if (this.#missing.has(id) && !this.#registered.has(id)) this.#deleted.add(id);
  }
}

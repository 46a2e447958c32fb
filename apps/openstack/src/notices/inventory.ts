import { isDeleted, noticesOf, type ServerState } from './server-notices.ts';

const hasNotices = (server: ServerState) => Boolean(noticesOf(server)?.length);

/** The last known state of each server, from replies that may overtake each other. */
export class Inventory {
  readonly #servers = new Map<string, { server: ServerState; receivedAt: number }>();
  readonly #registeredAt = new Map<string, number>();
  /** Servers whose state was put aside, since it was read before their Node registered. */
  readonly #inDoubt = new Set<string>();
  #ticks = 0;

  /** Orders events, as two readings of a clock may not. Take one before each request. */
  tick(): number {
    return ++this.#ticks;
  }

  get hasDoubts(): boolean {
    return this.#inDoubt.size > 0;
  }

  has(id: string): boolean {
    return this.#servers.has(id);
  }

  states(): ServerState[] {
    return Array.from(this.#servers.values(), ({ server }) => server);
  }

  /** Takes a reply, and gives the part of it that is not outdated. */
  note(servers: readonly ServerState[], askedAt: number): ServerState[] {
    const receivedAt = this.tick();
    return servers.filter((server) => {
      const { id, updatedAt = 0 } = server;
      const known = this.#servers.get(id);
      // Of two requests that overlap, either may have been answered first. A tie is left to the
      // next list of changes, which covers both.
      const overlaps = known && known.receivedAt > askedAt;
      if (overlaps && updatedAt <= (known.server.updatedAt ?? 0)) return false;
      if (askedAt < (this.#registeredAt.get(id) ?? 0) && hasNotices(server)) {
        this.#doubt(id);
        return false;
      }
      this.#servers.set(id, { server, receivedAt });
      this.#inDoubt.delete(id);
      return true;
    });
  }

  /** Its server may have been started a moment ago, so only a later request may give it a notice. */
  noteRegistered(id: string): void {
    this.#registeredAt.set(id, this.tick());
    const known = this.#servers.get(id);
    if (known && hasNotices(known.server)) this.#doubt(id);
  }

  /** After a whole list: forgets what it left out, but for the deletions that concern a Node. */
  prune(listBeganAt: number, wanted: ReadonlySet<string>): void {
    for (const [id, { server, receivedAt }] of this.#servers) {
      const stays = receivedAt > listBeganAt || (isDeleted(server) && wanted.has(id));
      if (!stays) this.#servers.delete(id);
    }
    for (const [id, at] of this.#registeredAt) {
      if (at < listBeganAt || !wanted.has(id)) this.#inDoubt.delete(id);
      if (!wanted.has(id)) this.#registeredAt.delete(id);
    }
  }

  #doubt(id: string): void {
    this.#servers.delete(id);
    this.#inDoubt.add(id);
  }
}

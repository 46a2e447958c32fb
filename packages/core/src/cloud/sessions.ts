import { createHash } from 'node:crypto';
import type { SignedIn } from '../provider/provider.ts';
import { FindingError, type Finding } from '../status/finding.ts';
import { backoffDelay } from '../util/backoff.ts';
import type { Clock } from '../util/clock.ts';

const renewEarlyMs = 120_000;
/** Clouds lock an account after a few wrong passwords. */
const rejectionBackoff = { baseMs: 30_000, maxMs: 15 * 60_000 };
/** Long enough that a fleet's checks share one failed attempt. */
const failureHoldMs = 500;
const forgetAfterMs = 60 * 60_000;

export interface OpenSession<Session> extends SignedIn<Session> {
  /** When the sign-in began, on the clock's `elapsed`. */
  openedAt: number;
}

export interface Freshness<Session> {
  /** A session that was opened before this will not do. */
  openedSince?: number | undefined;
  /** Nor will this one, which the cloud has just refused. */
  refused?: OpenSession<Session> | undefined;
  /** When a person last changed the credentials' Secret. That earns a rejected password one more try. */
  touchedAt?: number | undefined;
}

/** One login, whose sessions are tried one at a time, so that they share a rejection. */
interface Slot<Session> {
  /** By the digest of their credentials. */
  good: Map<string, { opened: OpenSession<Session>; renewAt: number }>;
  failed?: { finding: Finding; at: number; until: number };
  opening?: { key: string; opened: Promise<OpenSession<Session>> };
  rejections: number;
  usedAt: number;
}

/** One sign-in for each set of identical credentials, shared by the checks that have them. */
export class Sessions<Credentials, Session> {
  readonly #slots = new Map<string, Slot<Session>>();

  constructor(
    /** Rejects with a FindingError. */
    private readonly signIn: (credentials: Credentials) => Promise<SignedIn<Session>>,
    private readonly clock: Clock,
    private readonly loginOf?: (credentials: Credentials) => unknown,
  ) {}

  async open(
    credentials: Credentials,
    needs: Freshness<Session> = {},
  ): Promise<OpenSession<Session>> {
    const now = this.clock.elapsed();
    const key = digestOf(credentials);
    const login = this.loginOf ? digestOf(this.loginOf(credentials)) : key;
    const slot: Slot<Session> = this.#slots.get(login) ?? {
      good: new Map(),
      rejections: 0,
      usedAt: now,
    };
    this.#slots.set(login, Object.assign(slot, { usedAt: now }));

    const { failed, opening } = slot;
    const good = slot.good.get(key);
    if (good && good.opened === needs.refused) slot.good.delete(key);
    else if (
      good &&
      now < good.renewAt &&
      good.opened.openedAt >= (needs.openedSince ?? -Infinity)
    ) {
      return good.opened;
    }
    if (failed && now < failed.until && (needs.touchedAt ?? -Infinity) <= failed.at) {
      throw new FindingError(failed.finding);
    }
    if (opening?.key === key) return opening.opened;
    if (opening) return opening.opened.then(() => this.open(credentials, needs));
    const opened = this.#signIn(slot, key, credentials).finally(() => delete slot.opening);
    slot.opening = { key, opened };
    return opened;
  }

  /** Lets go of the sessions that have run out, or that no check has asked for lately. */
  sweep(): void {
    const now = this.clock.elapsed();
    for (const [login, { usedAt, good }] of this.#slots) {
      if (now - usedAt > forgetAfterMs) this.#slots.delete(login);
      for (const [key, { renewAt }] of good) if (renewAt <= now) good.delete(key);
    }
  }

  async #signIn(
    slot: Slot<Session>,
    key: string,
    credentials: Credentials,
  ): Promise<OpenSession<Session>> {
    const { clock } = this;
    const openedAt = clock.elapsed();
    try {
      const opened = { ...(await this.signIn(credentials)), openedAt };
      slot.good.set(key, { opened, renewAt: openedAt + usableMs(opened.expiresAt, clock.now()) });
      slot.rejections = 0;
      delete slot.failed;
      return opened;
    } catch (error) {
      if (error instanceof FindingError) this.#recordFailure(slot, error.finding, openedAt);
      throw error;
    }
  }

  #recordFailure(slot: Slot<Session>, finding: Finding, at: number): void {
    let holdMs = (finding.outcome === 'unreachable' && finding.retryAfterMs) || failureHoldMs;
    if (finding.reason === 'Unauthenticated') {
      holdMs = backoffDelay(slot.rejections++, rejectionBackoff);
      // Or checks with the same credentials would disagree until the old token ran out.
      slot.good.clear();
    }
    const until = this.clock.elapsed() + Math.min(holdMs, rejectionBackoff.maxMs);
    slot.failed = { finding, at, until };
  }
}

function digestOf(value: unknown): string {
  return createHash('sha256')
    .update(JSON.stringify([value]))
    .digest('base64');
}

function usableMs(expiresAt: number | undefined, now: number): number {
  if (expiresAt === undefined) return Infinity;
  const lifeMs = expiresAt - now;
  // The floor is for a clock that is far ahead: a token that has truly run out gets a 401 instead.
  return Math.max(lifeMs - renewEarlyMs, lifeMs / 2, 5000);
}

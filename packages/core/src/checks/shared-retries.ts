import type { Clock } from '../util/clock.ts';
import { retryPeriodMs, type Trouble } from './next-probe.ts';

interface Group {
  isFailed: boolean;
  members: Set<string>;
  /** Those that are not being probed, longest waiting first. */
  waiting: Set<string>;
  retries: number;
  recoveriesInARow: number;
  cancelTimer: (() => void) | undefined;
}

/**
 * The checks of an account that have the same trouble keep to their interval, so that trouble does
 * not multiply the calls. One at a time is retried sooner, and its recovery spreads to the others.
 */
export class SharedRetries {
  readonly #groups = new Map<string, Group>();
  readonly #scopeOf = new Map<string, string>();

  constructor(
    private readonly clock: Clock,
    private readonly probeNow: (key: string) => void,
  ) {}

  /** Takes the outcome of a check's probe. */
  onProbe(
    key: string,
    trouble: Trouble | undefined,
    { account, intervalMs }: { account: string; intervalMs: number },
  ): void {
    const scope = trouble && `${intervalMs} ${trouble.reason} ${account}`;
    if (this.#scopeOf.get(key) !== scope) {
      const others = this.leave(key);
      if (!trouble && others) this.#onRecovery(others);
    }
    if (!trouble || scope === undefined) return;

    const group = this.#groups.get(scope) ?? {
      isFailed: trouble.isFailed,
      members: new Set(),
      waiting: new Set(),
      retries: 0,
      recoveriesInARow: 0,
      cancelTimer: undefined,
    };
    this.#groups.set(scope, group);
    this.#scopeOf.set(key, scope);
    group.recoveriesInARow = 0;
    group.members.add(key);
    group.waiting.add(key);
    this.#startTimer(group, trouble, intervalMs);
  }

  /** Gives the group that the check was in. */
  leave(key: string): Group | undefined {
    const scope = this.#scopeOf.get(key) ?? '';
    const group = this.#groups.get(scope);
    this.#scopeOf.delete(key);
    group?.waiting.delete(key);
    if (group?.members.delete(key) && group.members.size === 0) {
      group.cancelTimer?.();
      this.#groups.delete(scope);
    }
    return group;
  }

  stop(): void {
    for (const { cancelTimer } of this.#groups.values()) cancelTimer?.();
  }

  /** In an outage one answer may be luck, so it takes several in a row to have many probed. */
  #onRecovery(group: Group): void {
    let left = group.isFailed ? Infinity : ++group.recoveriesInARow;
    for (const key of group.waiting) {
      if (left-- === 0) return;
      this.#retry(group, key);
    }
  }

  #retry(group: Group, key: string): void {
    group.waiting.delete(key);
    this.probeNow(key);
  }

  #startTimer(group: Group, trouble: Trouble, intervalMs: number): void {
    if (group.cancelTimer) return;
    const periodMs = retryPeriodMs(group.retries++, trouble.isFailed, intervalMs);
    group.cancelTimer = this.clock.after(Math.max(periodMs, trouble.retryAfterMs), () => {
      group.cancelTimer = undefined;
      const [key] = group.waiting;
      if (key !== undefined) this.#retry(group, key);
      if (group.waiting.size > 0) this.#startTimer(group, trouble, intervalMs);
    });
  }
}

import type { CheckSpec } from '../provider/kind.ts';
import type { Call, ProbeContext, Provider } from '../provider/provider.ts';
import type { Metrics } from '../runtime/metrics.ts';
import { FindingError, throttled, unreachable, type Finding } from '../status/finding.ts';
import { formatFinding, redact } from '../status/format.ts';
import type { Context } from '../util/context.ts';
import { messageOf, truncate } from '../util/text.ts';
import { abortable, TimeoutError, withTimeout } from '../util/timeout.ts';
import { Batcher } from './batches.ts';
import { Limiter, PausedError } from './limiter.ts';
import { Sessions, type Freshness, type OpenSession } from './sessions.ts';

const sweepEveryMs = 60_000;

export interface CloudOptions {
  cloudQps: number;
  cloudTimeout: number;
}

export type Cloud<Credentials, Session> = Pick<
  Provider<CheckSpec, Credentials, Session>,
  'signIn' | 'secretsIn' | 'loginOf' | 'classify'
>;

export interface SessionUse<Session> {
  signal: AbortSignal;
  log?: Context['log'];
  needs?: Freshness<Session>;
  /** A refusal that a fresh session would only repeat. */
  isSettled?: (finding: Finding) => boolean;
  /** Puts a failure in the caller's words. */
  reword?: (finding: Finding, secrets: readonly string[]) => Finding;
}

/** Every way out to a cloud: shared sign-ins, and calls that are limited, timed and counted. */
export class CloudAccess<Credentials, Session> {
  readonly #sessions: Sessions<Credentials, Session>;
  readonly #limiters = new Map<string, Limiter>();
  /** By session, so that only identical credentials share a call; then by batch, and by account. */
  readonly #batchers = new WeakMap<
    OpenSession<Session>,
    Map<object, Map<string, Batcher<unknown>>>
  >();
  readonly #calls;
  #sweptAt: number;

  constructor(
    private readonly cloud: Cloud<Credentials, Session>,
    private readonly flags: CloudOptions,
    metrics: Metrics,
    private readonly context: Context,
  ) {
    this.#sessions = new Sessions(
      (credentials) => this.#signIn(credentials),
      context.clock,
      cloud.loginOf,
    );
    this.#sweptAt = context.clock.elapsed();
    this.#calls = metrics.counter('cloud_calls_total', 'Calls to the cloud, by result.', [
      'operation',
      'result',
    ]);
  }

  /**
   * Runs `work` in a session, and once more in a fresh one if the session may be why it failed.
   * Unless it is called off, it rejects with a FindingError that is fit to show and has the `cause`.
   */
  async inSession<T>(
    credentials: Credentials,
    { signal, log, needs = {}, isSettled, reword = (finding) => finding }: SessionUse<Session>,
    work: (opened: OpenSession<Session>) => Promise<T>,
  ): Promise<T> {
    const beganAt = this.context.clock.elapsed();
    const attempt = async (refused?: OpenSession<Session>): Promise<T> => {
      let opened;
      try {
        opened = await this.open(credentials, { ...needs, refused }, signal);
        return await work(opened);
      } catch (cause) {
        signal.throwIfAborted();
        const secrets = this.secretsOf(credentials, opened);
        const finding = this.explain(cause, secrets, log);
        const isInDoubt = opened && mayBeStale(finding, opened, beganAt) && !isSettled?.(finding);
        if (isInDoubt && !refused) return attempt(opened);
        throw new FindingError(formatFinding(reword(finding, secrets), secrets), { cause });
      }
    };
    return attempt();
  }

  /** Rejects with a FindingError. A sign-in is shared, so `signal` ends only the wait for it. */
  open(credentials: Credentials, needs: Freshness<Session>, signal: AbortSignal) {
    this.#sweep();
    return abortable(this.#sessions.open(credentials, needs), signal);
  }

  /** `limits` are for a service that the flags do not suit, such as a queue with long polls. */
  callsTo(
    account: string,
    { signal, urgent }: { signal: AbortSignal; urgent: boolean },
    limits = this.flags,
  ): Call {
    return async (operation, request) => {
      const limiter = () => this.#limiterOf(account, limits);
      await limiter().acquire(signal, { urgent, operation });
      const send = (limit: AbortSignal) =>
        request(limit, (gapMs) => limiter().spaceOut(operation, gapMs));
      try {
        const answer = await this.#send(operation, signal, send, limits.cloudTimeout);
        limiter().onAnswered(operation);
        return answer;
      } catch (error) {
        const finding = this.#classify(error);
        const pauseMs = finding?.outcome === 'unreachable' && finding.retryAfterMs;
        if (pauseMs) limiter().pause(pauseMs);
        else if (finding?.reason === 'Throttled') limiter().onThrottled(operation);
        throw error;
      }
    };
  }

  /** A shared call belongs to no one probe, so `signal` ends only the wait for it. */
  togetherIn<Spec>(
    { opened, account, spec }: { opened: OpenSession<Session>; account: string; spec: Spec },
    { signal, urgent, freshSince }: { signal: AbortSignal; urgent: boolean; freshSince: number },
  ): ProbeContext<Spec, Session>['together'] {
    const { clock, signal: shutdown } = this.context;
    return (batch, ids) => {
      const byBatch = entryOf(this.#batchers, opened, () => new Map<object, never>());
      const byAccount = entryOf(byBatch, batch, () => new Map<string, never>());
      const batcher = entryOf(
        byAccount,
        account,
        () => new Batcher(batch.maxIds, this.flags.cloudQps, clock),
      );
      const answers = batcher.ask(ids, {
        urgent,
        freshSince,
        fetch: (all, { urgent }) => {
          const call = this.callsTo(account, { signal: shutdown, urgent });
          return batch.fetch(all, { spec, session: opened.session, call });
        },
      });
      // A batcher holds the values of its own batch alone.
      return abortable(answers as ReturnType<typeof batch.fetch>, signal);
    };
  }

  secretsOf(credentials: Credentials, opened?: OpenSession<Session>): string[] {
    return [...this.cloud.secretsIn(credentials), ...(opened?.secrets ?? [])];
  }

  /** What an error means. One that nobody foresaw is unreachable, and its text goes to the log. */
  explain(error: unknown, secrets: readonly string[], log = this.context.log): Finding {
    const known = this.#classify(error);
    if (known) return known;
    const code = systemCode(error);
    if (code) return unreachable(`the connection failed (${code})`);
    log.warn(`A call to the cloud failed: ${truncate(redact(messageOf(error), secrets), 300)}`);
    return unreachable("the cloud's answer was not understood");
  }

  #classify(error: unknown): Finding | undefined {
    if (error instanceof FindingError) return error.finding;
    if (error instanceof PausedError) return throttled(error.remainingMs);
    if (error instanceof TimeoutError) return unreachable(error.message);
    try {
      return this.cloud.classify(error);
    } catch {
      // A table that trips over a strange error has not recognised it.
      return undefined;
    }
  }

  async #signIn(credentials: Credentials) {
    const { clock, signal: shutdown } = this.context;
    try {
      return await this.#send('signIn', shutdown, (signal) =>
        this.cloud.signIn(credentials, { signal, clock }),
      );
    } catch (error) {
      shutdown.throwIfAborted();
      throw new FindingError(this.explain(error, this.secretsOf(credentials)));
    }
  }

  async #send<T>(
    operation: string,
    signal: AbortSignal,
    request: (signal: AbortSignal) => Promise<T>,
    timeoutMs = this.flags.cloudTimeout,
  ): Promise<T> {
    const limits = { clock: this.context.clock, timeoutMs, signal };
    try {
      const answer = await withTimeout(limits, request);
      this.#calls.inc({ operation, result: 'ok' });
      return answer;
    } catch (error) {
      if (!signal.aborted) this.#calls.inc({ operation, result: resultOf(this.#classify(error)) });
      throw error;
    }
  }

  #limiterOf(account: string, { cloudQps }: CloudOptions): Limiter {
    return entryOf(this.#limiters, account, () => new Limiter(cloudQps, this.context.clock));
  }

  #sweep(): void {
    const now = this.context.clock.elapsed();
    if (now - this.#sweptAt < sweepEveryMs) return;
    this.#sweptAt = now;
    this.#sessions.sweep();
    for (const [account, { isIdle }] of this.#limiters) if (isIdle) this.#limiters.delete(account);
  }
}

/** A token may be revoked or predate a new role, and what a sign-in told may be out of date. */
function mayBeStale(
  { reason, confirmBySignIn }: Finding,
  { openedAt }: OpenSession<unknown>,
  beganAt: number,
): boolean {
  const isRefusal = reason === 'Unauthenticated' || reason === 'Unauthorized';
  const when = confirmBySignIn ?? (isRefusal ? 'always' : 'never');
  return when === 'always' || (when === 'ifSessionReused' && openedAt < beganAt);
}

function entryOf<Key, Value>(
  map: { get(key: Key): Value | undefined; set(key: Key, value: Value): unknown },
  key: Key,
  create: () => NoInfer<Value>,
): Value {
  const value = map.get(key) ?? create();
  map.set(key, value);
  return value;
}

function resultOf(finding: Finding | undefined): string {
  if (finding?.reason === 'Throttled') return 'throttled';
  if (!finding || finding.outcome === 'unreachable') return 'unreachable';
  return finding.outcome === 'terminal' ? 'refused' : 'ok';
}

/** The code of a failed socket, look-up or TLS handshake, wherever a library has wrapped it. */
function systemCode(error: unknown, depth = 0): string | undefined {
  if (!(error instanceof Error) || depth > 5) return undefined;
  const code = 'code' in error ? String(error.code) : '';
  const isSystemCode =
    /^(E[A-Z]{3,15}|EAI_\w+|UND_ERR_\w+|[A-Z_]*(CERT|TLS|SSL|UNABLE_TO)[A-Z_]*)$/;
  return isSystemCode.test(code) ? code : systemCode(error.cause, depth + 1);
}

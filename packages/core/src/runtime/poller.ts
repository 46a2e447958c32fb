import type { Metrics } from './metrics.ts';
import { backoffDelay, type Backoff } from '../util/backoff.ts';
import { sleep } from '../util/clock.ts';
import type { Context } from '../util/context.ts';
import { SayOnce } from '../util/say-once.ts';
import { messageOf } from '../util/text.ts';
import { withTimeout } from '../util/timeout.ts';

const repeatWarningAfterMs = 60_000;
const minIntervalMs = 1000;

/** One question that is asked again and again. */
export interface Polled<Answer> {
  /** A metric label. */
  name: string;
  intervalMs: number;
  timeoutMs: number;
  poll(signal: AbortSignal): Promise<Answer>;
  /** Its answers do not show that notices would be seen. */
  isAuxiliary?: boolean;
  /** Asked after each poll. The signal aborts on shutdown, or when the next poll is wanted early. */
  pollEarly?(): AbortSignal;
  /** Spaces out the polls while they fail, for an API that throttles. */
  backoff?: Backoff | undefined;
}

/** Polls sources for as long as the process runs. No failure ends a loop. */
export class Poller {
  /** Whether any source has ever given an answer that was understood. */
  hasBeenAnswered = false;
  readonly #polls;
  readonly #lastSuccess;

  constructor(metrics: Metrics) {
    this.#polls = metrics.counter('polls_total', 'Polls for notices.', ['source', 'result']);
    this.#lastSuccess = metrics.gauge(
      'last_successful_poll_timestamp_seconds',
      'When each source last gave an answer that was understood; 0 if it never has.',
      ['source'],
    );
  }

  async run<Answer>(
    polled: Polled<Answer>,
    onAnswer: (answer: Answer) => void,
    { clock, log, signal }: Context,
    onError?: (error: unknown) => void,
  ): Promise<void> {
    const { name: source, intervalMs, timeoutMs } = polled;
    const warnings = new SayOnce({ clock, afterMs: repeatWarningAfterMs });
    const warn = (error: unknown) => {
      if (signal.aborted) return;
      this.#polls.inc({ source, result: 'error' });
      if (!warnings.isNew(source)) return;
      log.warn({ source }, `Cannot poll for notices: ${messageOf(error)}`);
    };

    this.#lastSuccess.set({ source }, 0);
    let failures = 0;
    while (!signal.aborted) {
      const startedAt = clock.elapsed();
      try {
        onAnswer(await withTimeout({ clock, timeoutMs, signal }, (limit) => polled.poll(limit)));
        this.hasBeenAnswered ||= !polled.isAuxiliary;
        this.#polls.inc({ source, result: 'ok' });
        this.#lastSuccess.set({ source }, clock.now() / 1000);
        if (warnings.forget(source)) log.info({ source }, 'Polls are answered again');
        failures = 0;
      } catch (error) {
        onError?.(error);
        warn(error);
        if (polled.backoff) await sleep(clock, backoffDelay(failures++, polled.backoff), signal);
      }
      const pause = (ms: number, cut = signal) =>
        sleep(clock, startedAt + ms - clock.elapsed(), cut);
      if (polled.pollEarly) await pause(Math.min(intervalMs, minIntervalMs));
      await pause(intervalMs, polled.pollEarly?.());
    }
    // A leader that has stepped down would look as if it had stopped polling.
    this.#lastSuccess.remove({ source });
  }
}

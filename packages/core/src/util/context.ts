import type { Clock } from './clock.ts';
import type { Logger } from './logger.ts';

export interface Context {
  clock: Clock;
  log: Logger;
  /** Aborts on SIGTERM or SIGINT. */
  signal: AbortSignal;
}

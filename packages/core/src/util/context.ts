import type { Clock } from './clock.ts';
import type { Logger } from './logger.ts';

export interface Context {
  clock: Clock;
  log: Logger;
  /** Aborts on SIGTERM or SIGINT. */
  signal: AbortSignal;
  /** Ends a message with the Helm chart's values for the flags that it names. The log does so itself. */
  nameChartValues?: (message: string) => string;
}

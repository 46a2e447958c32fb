import { pino, type Logger } from 'pino';

export type { Logger };

/** JSON on standard error, or readable lines where that is a terminal. */
export async function createLogger(level: string): Promise<Logger> {
  const options = { level, base: null, timestamp: pino.stdTimeFunctions.isoTime };
  if (!process.stderr.isTTY) return pino(options, process.stderr);
  const { default: pretty } = await import('pino-pretty');
  return pino(options, pretty({ destination: 2, sync: true, singleLine: true }));
}

import { pino, type Logger, type LoggerOptions } from 'pino';

export type { Logger };

/** JSON on standard error, or readable lines where that is a terminal. */
export async function createLogger(
  level: string,
  reword = (message: string) => message,
): Promise<Logger> {
  const options: LoggerOptions = {
    level,
    base: null,
    timestamp: pino.stdTimeFunctions.isoTime,
    serializers: {
      msg: (message: unknown) => (typeof message === 'string' ? reword(message) : message),
    },
  };
  if (!process.stderr.isTTY) return pino(options, process.stderr);
  const { default: pretty } = await import('pino-pretty');
  return pino(options, pretty({ destination: 2, sync: true, singleLine: true }));
}

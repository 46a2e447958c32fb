import { pino, type Logger, type LoggerOptions } from 'pino';
import { escapeControls } from './text.ts';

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
  const format = process.stderr.isTTY
    ? (await import('pino-pretty')).default.prettyFactory({ singleLine: true })
    : String;
  return pino(options, { write: (line) => process.stderr.write(escapeControls(format(line))) });
}

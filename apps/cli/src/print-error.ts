import { messageOf, oneLine } from '@bellwether/core/internal';

/** One line on standard error. What could be read is still printed. */
export function printError(what: string, error: unknown): void {
  process.stderr.write(`bellwether: ${oneLine(`${what}: ${messageOf(error)}`)}.\n`);
}

import { messageOf, oneLine } from '@bellwether/core/internal';

/** One line on standard error. What could be read is still printed. */
export function printWarning(text: string): void {
  process.stderr.write(`bellwether: ${oneLine(text)}.\n`);
}

export function printError(what: string, error: unknown): void {
  printWarning(`${what}: ${messageOf(error)}`);
}

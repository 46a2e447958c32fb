import { messageOf, oneLine, UsageError } from '@bellwether/core/internal';

/** One line on standard error. What could be read is still printed. */
export function printWarning(text: string): void {
  process.stderr.write(`bellwether: ${oneLine(text)}.\n`);
}

export function printError(what: string, error: unknown): void {
  printWarning(`${what}: ${messageOf(error)}`);
}

export function say(line: string): void {
  process.stdout.write(`${oneLine(line)}\n`);
}

/** For a command's `catch`: a failure is one line and the exit code 1. */
export const failedTo = (what: string) => (error: unknown) => {
  if (error instanceof UsageError) throw error;
  printError(`Cannot ${what}`, error);
  return 1;
};

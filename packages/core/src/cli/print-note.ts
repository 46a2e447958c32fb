import { oneLine } from '../util/text.ts';

/** One line on standard error, beside a command's result on standard output. */
export function printNote(text: string): void {
  process.stderr.write(`${oneLine(text)}\n`);
}

import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { capped, TooLargeError } from '../../util/capped.ts';
import { messageOf } from '../../util/text.ts';
import { UsageError } from '../../util/usage-error.ts';

const problems: Record<string, string> = {
  ENOENT: 'there is no such file',
  EISDIR: 'it is a directory, not a file',
  EACCES: 'permission is denied',
  ERR_ENCODING_INVALID_ENCODED_DATA: 'it is not UTF-8 text; save it as UTF-8',
};

const maxMiBInAll = 64;

/** The files of one command, whose texts are all held at once. Throws a UsageError. */
export async function readTexts(files: readonly string[]) {
  const texts = [];
  let length = 0;
  for (const file of files) {
    const text = await readText(file);
    length += text.length;
    if (length > maxMiBInAll * 2 ** 20) {
      throw new UsageError(`Cannot read ${file}: the files pass ${maxMiBInAll} MiB in all.`);
    }
    texts.push({ source: file === '-' ? 'stdin' : file, text });
  }
  return texts;
}

/** Reads a file, or standard input for `-`. Throws a UsageError. */
export async function readText(file: string, { maxMiB = 16, advice = '' } = {}): Promise<string> {
  try {
    const input = file === '-' ? process.stdin : createReadStream(file);
    const bytes = await buffer(capped(input, maxMiB));
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch (error) {
    const problem = problems[(error as NodeJS.ErrnoException).code ?? ''] ?? messageOf(error);
    const more = error instanceof TooLargeError ? advice : '';
    throw new UsageError(
      `Cannot read ${file === '-' ? 'standard input' : file}: ${problem}${more}.`,
    );
  }
}

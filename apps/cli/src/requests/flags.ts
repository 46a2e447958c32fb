// What the commands that act on Nodes ask of their user.
import { createInterface } from 'node:readline';
import { switchFlag, UsageError } from '@bellwether/core/internal';
import * as z from 'zod';
import { printWarning } from '../print.ts';

export const reasonFlag = {
  help: 'why, for whoever reads the status',
  value: 'text',
  schema: z.string().max(200, 'must be at most 200 characters').optional(),
};

export const requestFlags = {
  force: switchFlag('also evict pods that have no controller, which nothing makes again'),
  yes: { ...switchFlag('do not ask first'), short: 'y' },
  wait: {
    help: 'follow the drain and report on it; on unless --wait=false',
    schema: z.stringbool({ error: 'must be true or false' }).default(true),
  },
};

export async function confirm(warning: string, signal: AbortSignal): Promise<boolean> {
  process.stderr.write(`${warning}. Go on? [y/N] `);
  for await (const answer of createInterface({ input: process.stdin, signal })) {
    if (/^y(es)?$/i.test(answer.trim())) return true;
    printWarning('Nothing was done');
    return false;
  }
  process.stderr.write('\n');
  if (signal.aborted) return false;
  throw new UsageError('No answer came. Give --yes to go on without one.');
}

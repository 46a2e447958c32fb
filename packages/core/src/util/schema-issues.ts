import type * as z from 'zod';
// Not `z.core.toDotPath`: the bundler would keep all of `z.core`, with every locale.
import { toDotPath } from 'zod/v4/core';

const typeWords: Partial<Record<string, string>> = {
  string: 'text',
  boolean: 'true or false',
  number: 'a number',
  int: 'a whole number',
  array: 'a list',
  object: 'a mapping of fields',
  record: 'a mapping',
};

/** An error map, for the errors that a schema has no words of its own for. */
export const plainWords: z.core.$ZodErrorMap = (issue) => {
  if (issue.code === 'unrecognized_keys') {
    const shape = issue.inst && 'shape' in issue.inst ? (issue.inst.shape as object) : {};
    return `is not a known field; the fields here are ${Object.keys(shape).join(', ')}`;
  }
  if (issue.code !== 'invalid_type' || !typeWords[issue.expected]) return undefined;
  if (issue.input === undefined) return 'is required';
  const needsQuotes = issue.expected === 'string' && typeof issue.input !== 'object';
  return `must be ${typeWords[issue.expected] ?? ''}${needsQuotes ? '; put it in quotes' : ''}`;
};

/** One of a schema's errors as a phrase, and the path that it is about. */
export function describeIssue(
  issue: z.core.$ZodIssue,
  prefix: readonly PropertyKey[] = [],
): { path: PropertyKey[]; text: string } {
  const isUnknown = issue.code === 'unrecognized_keys';
  const path = [...prefix, ...issue.path, ...(isUnknown ? issue.keys.slice(0, 1) : [])];
  const field = toDotPath(path) || 'the document';
  if (issue.message.endsWith('received undefined')) return { path, text: `${field} is required` };
  const isPredicate = /^(must|needs|is) /.test(issue.message);
  if (isUnknown && !isPredicate) return { path, text: `${field} is not a known field` };
  const problem = issue.message.replace(/^Invalid input: /, '');
  return { path, text: `${field}${isPredicate ? '' : ':'} ${problem}` };
}

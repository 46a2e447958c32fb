import { Composer, isMap, isNode, isScalar, type Document } from 'yaml';
import type * as z from 'zod';
import { describeIssue, plainWords } from '../../util/schema-issues.ts';
import { messageOf } from '../../util/text.ts';
import { withoutEmptyDocuments } from './yaml-blanks.ts';
import { tokensWithinLimits, yamlLimits } from './yaml-limits.ts';

/** As the library counts them: uses of an anchor, times the aliases within it. */
const maxAliasCount = yamlLimits.aliases;

/** Names a line and column and what is wrong there. It never quotes the text, which holds secrets. */
export class YamlError extends Error {}

export interface YamlDocument {
  value: unknown;
  /** Parses `value`, which stands at `path` in the document. Throws a YamlError. */
  parse<T>(schema: z.ZodType<T>, value: unknown, path?: readonly PropertyKey[]): T;
  errorAt(path: readonly PropertyKey[], problem: string): YamlError;
}

export interface PlacedDocument extends YamlDocument {
  /** As `file:line:column`. */
  placeOf(path: readonly PropertyKey[]): string;
}

/**
 * The documents in `text`, less the empty ones. With `allText`, every scalar is a string, so that a
 * password of `007` stays as it was typed.
 */
export function readYaml(source: string, text: string, { allText = false } = {}): YamlDocument[] {
  return [...documentsIn(source, text, { allText })];
}

/** The same, one at a time. */
export function* documentsIn(
  source: string,
  text: string,
  { allText = false } = {},
): Generator<PlacedDocument> {
  // UTF-16 passes for UTF-8 in a Secret, or without its byte order mark.
  if (text.includes('\0')) throw new YamlError(`${source} is not UTF-8 text; save it as UTF-8`);
  const lines = withoutLoneReturns(text);
  const placeAt = (offset: number) => `${source}:${lineAndColumn(lines, offset)}`;
  const fail = (offset: number, problem: string) => new YamlError(`${placeAt(offset)}: ${problem}`);
  const schema = allText ? 'failsafe' : 'core';
  const composer = new Composer({ schema, merge: true, logLevel: 'silent' });
  const tokens = withoutEmptyDocuments(tokensWithinLimits(lines, fail));

  for (const document of composer.compose(tokens, true)) {
    const [error] = document.errors;
    if (error) {
      const [offset] = error.pos;
      const cause = hasNoBreakSpace(lines, offset)
        ? 'this line has a no-break space, as text copied from a web page may; retype it'
        : withoutQuote(error.message);
      throw fail(offset, `not valid YAML: ${cause}`);
    }
    const errorAt: YamlDocument['errorAt'] = (path, problem) =>
      fail(offsetOf(document, path), problem);
    const whole = toValue(document, errorAt);
    if (whole === null || whole === '') continue;
    yield {
      value: whole,
      placeOf: (path) => placeAt(offsetOf(document, path)),
      errorAt,
      parse(schema, value, path = []) {
        const result = schema.safeParse(value, { error: plainWords });
        if (result.success) return result.data;
        // A mistyped field is also a missing one; its own name is the more helpful.
        const { issues } = result.error;
        const issue = issues.find(({ code }) => code === 'unrecognized_keys') ?? issues[0];
        const described = issue ? describeIssue(issue, path) : { path, text: 'not valid' };
        throw errorAt(described.path, described.text);
      },
    };
  }
}

/**
 * YAML takes a lone carriage return for a line end, but the library does not. Done on bytes, since
 * `replace` keeps a record of every match.
 */
function withoutLoneReturns(text: string): string {
  if (!/\r(?!\n)/.test(text)) return text;
  const [cr, lf] = [0x0d, 0x0a];
  const bytes = Buffer.from(text);
  for (let at = bytes.indexOf(cr); at >= 0; at = bytes.indexOf(cr, at + 1)) {
    if (bytes[at + 1] !== lf) bytes[at] = lf;
  }
  return bytes.toString();
}

/** Counted only for an error, since an index of the lines can outweigh the text. */
function lineAndColumn(text: string, offset: number): string {
  let [line, start] = [1, 0];
  for (let end = text.indexOf('\n'); end >= 0 && end < offset; end = text.indexOf('\n', start)) {
    line++;
    start = end + 1;
  }
  return `${line}:${offset - start + 1}`;
}

function toValue(document: Document, errorAt: YamlDocument['errorAt']): unknown {
  try {
    return document.toJS({ maxAliasCount });
  } catch (error) {
    const problem = messageOf(error).startsWith('Excessive alias')
      ? `YAML aliases expand more than ${maxAliasCount} times`
      : `not valid YAML: ${withoutQuote(messageOf(error))}`;
    throw errorAt([], problem);
  }
}

/** It looks like a space, and YAML takes it for a letter. */
function hasNoBreakSpace(text: string, offset: number): boolean {
  const [line = ''] = text.slice(text.lastIndexOf('\n', offset) + 1).split('\n', 1);
  return line.includes('\u00A0');
}

/** The library puts the offending text after a colon or in quotes. */
function withoutQuote(message: string): string {
  return message.replace(/(: |"|(?<=escape sequence|reserved character) ).*/s, '').trim();
}

/** Where the key at `path` stands or, if it is missing, the nearest one above it. */
function offsetOf(document: Document, path: readonly PropertyKey[]): number {
  if (path.length === 0) return document.contents?.range?.[0] ?? 0;
  const above = path.slice(0, -1);
  const parent = document.getIn(above, true);
  const node: unknown = isMap(parent)
    ? parent.items.find(({ key }) => isScalar(key) && key.value === path.at(-1))?.key
    : document.getIn(path, true);
  return isNode(node) && node.range ? node.range[0] : offsetOf(document, above);
}

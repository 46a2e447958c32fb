import { Composer, isMap, isNode, isScalar, type Document } from 'yaml';
import type * as z from 'zod';
import { describeIssue, plainWords } from '../../util/schema-issues.ts';
import { messageOf } from '../../util/text.ts';
import { binaryAsText } from '../../util/yaml.ts';
import { withoutEmptyDocuments } from './yaml-blanks.ts';
import { checkAliases, newTally, tokensWithinLimits, type Tally } from './yaml-limits.ts';

/** Names a line and column and what is wrong there. It never quotes the text, which holds secrets. */
export class YamlError extends Error {}

export type YamlDocument = Omit<PlacedDocument, 'placeOf'>;

export class PlacedDocument {
  constructor(
    readonly value: unknown,
    /** As `file:line:column`. */
    readonly placeOf: (path: readonly PropertyKey[]) => string,
  ) {}

  /** Parses `value`, which stands at `path` in the document. Throws a YamlError. */
  parse<T>(schema: z.ZodType<T>, value: unknown, path: readonly PropertyKey[] = []): T {
    const result = schema.safeParse(value, { error: plainWords });
    if (result.success) return result.data;
    // A mistyped field is also a missing one; its own name is the more helpful.
    const { issues } = result.error;
    const issue = issues.find(({ code }) => code === 'unrecognized_keys') ?? issues[0];
    const described = issue ? describeIssue(issue, path) : { path, text: 'not valid' };
    throw this.errorAt(described.path, described.text);
  }

  errorAt(path: readonly PropertyKey[], problem: string): YamlError {
    return new YamlError(`${this.placeOf(path)}: ${problem}`);
  }
}

/**
 * The documents in `text`, less the empty ones. With `allText`, every scalar is a string, so that a
 * password of `007` stays as it was typed.
 */
export function readYaml(source: string, text: string, { allText = false } = {}): YamlDocument[] {
  return [...documentsIn(source, text, { allText })];
}

/** The same, one at a time. Files that are held together share a `tally`. */
export function* documentsIn(
  source: string,
  text: string,
  { allText = false, tally = newTally() } = {},
): Generator<PlacedDocument> {
  // UTF-16 passes for UTF-8 in a Secret, or without its byte order mark.
  if (text.includes('\0')) throw new YamlError(`${source} is not UTF-8 text; save it as UTF-8`);
  const lines = withoutLoneReturns(text);
  const placeAt = (offset: number) => `${source}:${lineAndColumn(lines, offset)}`;
  const fail = (offset: number, problem: string) => new YamlError(`${placeAt(offset)}: ${problem}`);

  for (const document of compose(lines, allText, fail, tally)) {
    const [error] = document.errors;
    if (error) {
      const [offset] = error.pos;
      const cause = hasNoBreakSpace(lines, offset)
        ? 'this line has a no-break space, as text copied from a web page may; retype it'
        : withoutQuote(error.message);
      throw fail(offset, `not valid YAML: ${cause}`);
    }
    checkAliases(document, fail, tally);
    const value = toValue(document, fail);
    if (value === null || value === '') continue;
    // The library's tree is many times the size of the value, so it is made again for an error.
    const [start, end] = [lines.lastIndexOf('\n', document.range[0]) + 1, document.range[2]];
    yield new PlacedDocument(value, (path) => {
      const [again] = compose(lines.slice(start, end), allText, fail, newTally());
      return placeAt(start + (again ? offsetOf(again, path) : 0));
    });
  }
}

type Fail = (offset: number, problem: string) => YamlError;

function compose(text: string, allText: boolean, fail: Fail, tally: Tally) {
  const schema = allText ? 'failsafe' : 'core';
  const composer = new Composer({
    schema,
    merge: true,
    customTags: [binaryAsText],
    logLevel: 'silent',
  });
  keepFirstErrorOnly(composer);
  return composer.compose(withoutEmptyDocuments(tokensWithinLimits(text, fail, tally)), true);
}

/** The library has no option for it, and a row of commas would fill the heap with errors. */
function keepFirstErrorOnly(composer: Composer): void {
  type Report = (source: unknown, code: unknown, message: unknown, isWarning?: boolean) => void;
  const inner = composer as unknown as { onError: Report };
  let report: Report | undefined = inner.onError;
  inner.onError = (source, code, message, isWarning) => {
    if (isWarning) return;
    report?.(source, code, message);
    report = undefined;
  };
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

function toValue(document: Document, fail: Fail): unknown {
  try {
    // `checkAliases` has weighed them.
    return document.toJS({ maxAliasCount: -1 });
  } catch (error) {
    throw fail(offsetOf(document, []), `not valid YAML: ${withoutQuote(messageOf(error))}`);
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

import { CST, isAlias, isCollection, isNode, isPair, Parser, type Document } from 'yaml';
import { heapOf } from './heap.ts';
import { lexemesOf } from './yaml-blanks.ts';

const limits = { entries: 10_000, depth: 64, aliases: 10_000, aliasedMiB: 8 };

/** The library holds 900 bytes for an entry, and two documents at once. A value alone takes 100. */
const entriesPerMiB = { document: 500, all: 2000 };

/** What has been read so far, in all the files that are held together. */
export const newTally = (heap = heapOf()) => ({ heap, entries: 0, aliasedLength: 0 });
export type Tally = ReturnType<typeof newTally>;

type Fail = (offset: number, problem: string) => Error;

const entryMarks = new Set([
  'seq-item-ind',
  'explicit-key-ind',
  'comma',
  'flow-map-start',
  'flow-seq-start',
]);

/** In entries. All else that the library holds, such as a line of a long text, is a part of one. */
function weightOf(lexeme: string, type: string | null, within: CST.Token | undefined): number {
  const isKey = type === 'map-value-ind' && within?.type !== 'flow-collection';
  if (isKey || entryMarks.has(type ?? '')) return 1;
  let lines = 0;
  for (let at = lexeme.indexOf('\n', 2); at >= 0; at = lexeme.indexOf('\n', at + 1)) lines++;
  return 1 / 20 + lines / 4;
}

/**
 * The library's tokens for `text`, cut short at the first limit that it breaks. The library alone
 * would take a minute over a list of a million entries, and its time for keys and aliases is quadratic.
 */
export function* tokensWithinLimits(
  text: string,
  fail: Fail,
  tally = newTally(),
): Generator<CST.Token> {
  const { entries, depth, aliases } = limits;
  const { MiB, advice } = tally.heap;
  const [inDocument, inAll] = [MiB * entriesPerMiB.document, MiB * entriesPerMiB.all];
  const parser = new Parser();
  const refuse = (problem: string) => fail(parser.offset, problem);
  const counts = { alias: 0, anchor: 0 };
  let documentStart = tally.entries;
  for (const lexeme of lexemesOf(text, (length) => (parser.offset += length))) {
    const type = CST.tokenType(lexeme);
    if ((type === 'alias' || type === 'anchor') && ++counts[type] > aliases) {
      throw refuse(`there are more than ${aliases} YAML aliases or anchors`);
    }
    for (const token of parser.next(lexeme)) {
      yield token;
      // Only the first error is told, and each one is large.
      if (token.type === 'error') return;
      if (token.type !== 'document') continue;
      if (token.value) tally.entries++;
      documentStart = tally.entries;
    }
    const { stack } = parser;
    if (stack.length > depth) throw refuse(`nested more than ${depth} deep`);
    const innermost = stack.findLast(CST.isCollection);
    if (innermost && innermost.items.length > entries) {
      const name = keyAbove(stack[stack.indexOf(innermost) - 1]) ?? 'this';
      throw fail(innermost.offset, `${name} has more than ${entries} entries; split it`);
    }
    tally.entries += weightOf(lexeme, type, innermost);
    if (tally.entries - documentStart > inDocument) {
      throw refuse(`this document is over the limit of ${inDocument} entries${advice}; split it`);
    }
    if (tally.entries > inAll) {
      throw refuse(`the input is over the limit of ${inAll} entries in all${advice}`);
    }
  }
  yield* parser.end();
}

function keyAbove(parent: CST.Token | undefined): string | undefined {
  const key = CST.isCollection(parent) ? parent.items.at(-1)?.key : undefined;
  return CST.isScalar(key) ? key.source.slice(0, 64) : undefined;
}

/** Holds a document to the limits as it would be with each alias written out. */
export function checkAliases(document: Document, fail: Fail, tally: Tally): void {
  const anchored = new Map<string, { length: number; depth: number }>();

  function depthOf(node: unknown): number {
    if (isPair(node)) return Math.max(depthOf(node.key), depthOf(node.value));
    if (!isNode(node)) return 0;
    const [start = 0, end = 0] = node.range ?? [];
    if (isAlias(node)) {
      const { length = 0, depth = 0 } = anchored.get(node.source) ?? {};
      tally.aliasedLength += length;
      if (tally.aliasedLength <= limits.aliasedMiB * 2 ** 20) return depth;
      throw fail(start, `YAML aliases expand to more than ${limits.aliasedMiB} MiB`);
    }
    // An alias that comes before its anchor's end stands for something endless.
    const extent = { length: Infinity, depth: 0 };
    if (node.anchor) anchored.set(node.anchor, extent);
    const before = tally.aliasedLength;
    if (isCollection(node)) extent.depth = 1 + Math.max(0, ...node.items.map(depthOf));
    if (extent.depth > limits.depth) throw fail(start, `nested more than ${limits.depth} deep`);
    extent.length = end - start + tally.aliasedLength - before;
    return extent.depth;
  }
  depthOf(document.contents);
}

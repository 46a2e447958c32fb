import { CST, Parser } from 'yaml';
import { lexemesOf } from './yaml-blanks.ts';

export const yamlLimits = { entries: 10_000, depth: 64, aliases: 10_000 };

/**
 * The library's tokens for `text`, cut short at the first limit that it breaks. The library alone
 * would take a minute over a list of a million entries, and its time for keys and aliases is quadratic.
 */
export function* tokensWithinLimits(
  text: string,
  fail: (offset: number, problem: string) => Error,
): Generator<CST.Token> {
  const { entries, depth, aliases } = yamlLimits;
  const parser = new Parser();
  let aliasCount = 0;
  for (const lexeme of lexemesOf(text, (length) => (parser.offset += length))) {
    if (CST.tokenType(lexeme) === 'alias' && ++aliasCount > aliases) {
      throw fail(parser.offset, `there are more than ${aliases} YAML aliases`);
    }
    yield* parser.next(lexeme);
    const { stack } = parser;
    if (stack.length > depth) throw fail(parser.offset, `nested more than ${depth} deep`);
    const innermost = stack.findLast(CST.isCollection);
    if (innermost && innermost.items.length > entries) {
      const name = keyAbove(stack[stack.indexOf(innermost) - 1]) ?? 'this';
      throw fail(innermost.offset, `${name} has more than ${entries} entries; split it`);
    }
  }
  yield* parser.end();
}

function keyAbove(parent: CST.Token | undefined): string | undefined {
  const key = CST.isCollection(parent) ? parent.items.at(-1)?.key : undefined;
  return CST.isScalar(key) ? key.source.slice(0, 64) : undefined;
}

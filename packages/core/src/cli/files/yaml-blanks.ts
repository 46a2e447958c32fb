// The library keeps an object for each blank line, comment and empty document. These leave them out.
import { CST, Lexer } from 'yaml';

/**
 * The lexemes of `text`, with a run of blank and comment lines cut to its first. `skip` is told the
 * length of what is left out, so that offsets stay true.
 */
export function* lexemesOf(text: string, skip: (length: number) => void): Generator<string> {
  let blankLines = 0;
  /** The line so far, while it has only spaces and a comment. */
  let held: string[] | undefined = [];
  let isScalar = false;
  for (const lexeme of new Lexer().lex(text)) {
    // The text of a scalar follows its marker, and may look like anything.
    const type: CST.TokenType | null = isScalar ? null : CST.tokenType(lexeme);
    isScalar = type === 'scalar';
    if (held && (type === 'space' || type === 'comment')) {
      held.push(lexeme);
      continue;
    }
    blankLines = held && type === 'newline' ? blankLines + 1 : 0;
    if (blankLines > 1) skip((held?.join('').length ?? 0) + lexeme.length);
    else {
      if (held) yield* held;
      yield lexeme;
    }
    held = type === 'newline' ? [] : undefined;
  }
  if (held) yield* held;
}

const blankTypes = new Set(['doc-start', 'space', 'newline', 'comment']);
const isBlank = ({ type }: CST.Token) => blankTypes.has(type);

/** The tokens of a stream, less those of its empty documents. */
export function* withoutEmptyDocuments(tokens: Iterable<CST.Token>): Generator<CST.Token> {
  // A directive needs the document after it, and an end marker the one before it.
  let last: CST.Token['type'] | undefined;
  for (const token of tokens) {
    const isNeeded =
      token.type === 'document'
        ? last === 'directive' || !!token.value || !token.start.every(isBlank)
        : token.type === 'doc-end'
          ? last === 'document' || last === 'directive' || !(token.end ?? []).every(isBlank)
          : !isBlank(token);
    if (!isNeeded) continue;
    last = token.type;
    yield token;
  }
}

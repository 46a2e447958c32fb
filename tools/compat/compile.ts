import { dirname, join } from 'node:path';
import ts from 'typescript';

/** A strict user's settings. Core is read from its source, so it need not be built. */
const options: ts.CompilerOptions = {
  strict: true,
  module: ts.ModuleKind.NodeNext,
  target: ts.ScriptTarget.ES2023,
  lib: ['lib.es2023.d.ts'],
  types: ['node'],
  customConditions: ['@bellwether/source'],
  allowImportingTsExtensions: true,
  noEmit: true,
};

/** Type-checks `text` as if it stood at `path`, with `siblings` beside it. */
export function compile(path: string, text: string, siblings: Record<string, string> = {}) {
  const texts = new Map(
    Object.entries(siblings).map(([name, content]) => [join(dirname(path), name), content]),
  ).set(path, text);
  const host = ts.createCompilerHost(options);
  host.fileExists = (name) => texts.has(name) || ts.sys.fileExists(name);
  host.readFile = (name) => texts.get(name) ?? ts.sys.readFile(name);

  const program = ts.createProgram([path], options, host);
  const file = program.getSourceFile(path);
  if (!file) throw new Error(`The compiler did not read ${path}`);
  const errors = [
    ...program.getSyntacticDiagnostics(file),
    ...program.getSemanticDiagnostics(file),
  ].map(({ start = 0, messageText }) => ({
    line: file.getLineAndCharacterOfPosition(start).line,
    message: ts.flattenDiagnosticMessageText(messageText, '\n'),
  }));
  return { program, file, errors };
}

// Reads which source file imports which.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import ts from 'typescript';

/** Each node, with the nodes that it points to. */
export type Graph = Map<string, string[]>;

export const sourceFiles = (root: string) =>
  readdirSync(root, { recursive: true, encoding: 'utf8' }).filter(
    (file) => file.endsWith('.ts') && !file.endsWith('.test.ts'),
  );

/** The relative imports and re-exports, type-only and dynamic ones too. Paths are from `root`. */
export function readImports(root: string): Graph {
  const importsOf = (file: string) =>
    ts
      .preProcessFile(readFileSync(join(root, file), 'utf8'))
      .importedFiles.filter(({ fileName }) => fileName.startsWith('.'))
      .map(({ fileName }) => join(dirname(file), fileName));
  return new Map(sourceFiles(root).map((file) => [file, importsOf(file)]));
}

/** At least one cycle from each group of nodes that reach each other. */
export function findCycles(graph: Graph): string[] {
  const cycles: string[] = [];
  const done = new Set<string>();
  function visit(node: string, path: string[]) {
    if (path.includes(node)) {
      cycles.push([...path.slice(path.indexOf(node)), node].join(' -> '));
    } else if (!done.has(node)) {
      for (const next of new Set(graph.get(node))) visit(next, [...path, node]);
      done.add(node);
    }
  }
  for (const node of graph.keys()) visit(node, []);
  return cycles;
}

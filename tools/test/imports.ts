// Reads which source file imports which, and reduces that to a graph of folders.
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

/** The imports between top-level folders. Files in the root belong to none. */
export function byFolder(files: Graph): Graph {
  const folderOf = (file: string) => file.split('/').slice(0, -1).slice(0, 1);
  const folders: Graph = new Map();
  for (const [file, imports] of files) {
    for (const folder of folderOf(file)) {
      const others = imports.flatMap(folderOf).filter((other) => other !== folder);
      folders.set(folder, [...new Set([...(folders.get(folder) ?? []), ...others])]);
    }
  }
  return folders;
}

/** The edges that no longer path implies, as Mermaid writes them. */
export function transitiveReduction(graph: Graph): string[] {
  return [...graph].flatMap(([from, targets]) => {
    const implied = new Set(targets.flatMap((target) => graph.get(target) ?? []));
    for (const node of implied) for (const next of graph.get(node) ?? []) implied.add(next);
    return targets.filter((to) => !implied.has(to)).map((to) => `${from} --> ${to}`);
  });
}

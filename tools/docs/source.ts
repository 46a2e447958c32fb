import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import ts from 'typescript';
import { ROOT } from '../setup/shell.js';
import { clouds } from './markdown.ts';

export const projects = ['packages/core', ...clouds.map((cloud) => `apps/${cloud}`)];

/** Every node of a project's source, but for its tests. */
export function syntaxOf(project: string): ts.Node[] {
  const folder = join(ROOT, project, 'src');
  const nodes: ts.Node[] = [];
  const visit = (node: ts.Node) => {
    nodes.push(node);
    node.forEachChild(visit);
  };
  for (const name of readdirSync(folder, { recursive: true, encoding: 'utf8' }).sort()) {
    if (!name.endsWith('.ts') || name.endsWith('.test.ts')) continue;
    const text = readFileSync(join(folder, name), 'utf8');
    visit(ts.createSourceFile(name, text, ts.ScriptTarget.Latest, true));
  }
  return nodes;
}

/** The name of the function or method that is called. */
export const calleeOf = ({ expression }: ts.CallExpression): string =>
  (ts.isPropertyAccessExpression(expression) ? expression.name : expression).getText();

/** The value of a constant of that name, in the same file if `near` is given. */
export function constantNamed(nodes: readonly ts.Node[], name: string, near?: ts.Node) {
  return nodes
    .filter(ts.isVariableDeclaration)
    .find(
      (one) =>
        one.name.getText() === name && (!near || one.getSourceFile() === near.getSourceFile()),
    )?.initializer;
}

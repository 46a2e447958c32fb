// Turns the declaration files of a package into one, with only what its users can reach.
import ts from 'typescript';

const isPrivate = (node: ts.Node) =>
  ts.isClassElement(node) &&
  !ts.isConstructorDeclaration(node) &&
  ((node.name !== undefined && ts.isPrivateIdentifier(node.name)) ||
    (ts.getCombinedModifierFlags(node) & ts.ModifierFlags.Private) !== 0);

const statementOf = (node: ts.Node) => (ts.isVariableDeclaration(node) ? node.parent.parent : node);

export function flattenTypes(entry: string): string {
  const program = ts.createProgram([entry], { module: ts.ModuleKind.NodeNext, types: ['node'] });
  const checker = program.getTypeChecker();
  const resolve = (symbol: ts.Symbol) =>
    symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;
  const isOwn = (node: ts.Node) => !node.getSourceFile().fileName.includes('/node_modules/');
  const statementsOf = ({ declarations = [] }: ts.Symbol) =>
    declarations
      .map(statementOf)
      .filter((node) => isOwn(node) && node.parent === node.getSourceFile());

  const file = program.getSourceFile(entry);
  const root = file && checker.getSymbolAtLocation(file);
  if (!root) throw new Error(`${entry} is not a module. Build core first.`);
  const exported = new Map(checker.getExportsOfModule(root).map((s) => [resolve(s), s.name]));
  const names = new Map(exported);
  const imports = new Map<string, string>();

  function nameOf(node: ts.Node | undefined): string | undefined {
    const local = node && checker.getSymbolAtLocation(node);
    if (!local) return undefined;
    const symbol = resolve(local);
    if (statementsOf(symbol).length === 0) {
      const from = ts.findAncestor(local.declarations?.[0], ts.isImportDeclaration);
      if (from && isOwn(from) && !exported.has(symbol)) {
        imports.set(from.moduleSpecifier.getText(), from.getText());
      }
      return undefined;
    }
    if (!names.has(symbol)) {
      let { name } = symbol;
      while ([...names.values()].includes(name)) name += '_';
      names.set(symbol, name);
    }
    return names.get(symbol);
  }

  function print(node: ts.Node): string {
    if (isPrivate(node)) return '';
    if (ts.isIdentifier(node)) return nameOf(node) ?? node.text;
    const inlined = ts.isImportTypeNode(node) && nameOf(node.qualifier);
    if (inlined) {
      const given = node.typeArguments ? `<${node.typeArguments.map(print).join(', ')}>` : '';
      return `${node.isTypeOf ? 'typeof ' : ''}${inlined}${given}`;
    }
    return rewriteChildren(node, print);
  }

  // The map grows while it is walked, until nothing more is referred to.
  const statements = [];
  for (const [symbol, name] of names) {
    const home = symbol.declarations?.[0]?.getSourceFile().fileName ?? '';
    const library = /.*\/node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(home)?.[1];
    if (library) statements.push(`export type ${name} = import('${library}').${name};`);
    for (const text of statementsOf(symbol).map(print)) {
      statements.push(text.replace(/^(export )?/, exported.has(symbol) ? 'export ' : ''));
    }
  }
  return [...imports.values(), ...statements, 'export {};'].join('\n').replace(/\n\s*\n/g, '\n');
}

/** A node's text, with each child replaced. */
export function rewriteChildren(node: ts.Node, print: (child: ts.Node) => string): string {
  const { text } = node.getSourceFile();
  let [result, at] = ['', node.getStart()];
  node.forEachChild((child) => {
    result += text.slice(at, child.getStart()) + print(child);
    at = child.end;
  });
  return result + text.slice(at, node.end);
}

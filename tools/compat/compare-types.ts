// Has the compiler judge whether code written against the released declarations still compiles.
import { join } from 'node:path';
import ts from 'typescript';
import { compile } from './compile.ts';
import { rewriteChildren } from './flatten-types.ts';

export interface Comparison {
  /** The text of the released declarations. */
  released: string;
  /** What to import today's from. */
  today: string;
  /** Types that users are handed and never write out, so they may gain required members. */
  madeByCore?: readonly string[];
  /** Further files that exist only for the compiler, by name. */
  files?: Record<string, string>;
}

type Declaration =
  | ts.ClassDeclaration
  | ts.FunctionDeclaration
  | ts.InterfaceDeclaration
  | ts.TypeAliasDeclaration
  | ts.VariableDeclaration;

const parse = (text: string) => ts.createSourceFile('r.d.ts', text, ts.ScriptTarget.Latest, true);
const has = (node: ts.Declaration, flag: ts.ModifierFlags) =>
  (ts.getCombinedModifierFlags(node) & flag) !== 0;
const nameOf = ({ name }: Declaration) => name?.getText() ?? '';

export function exportsOf(text: string): Declaration[] {
  return parse(text)
    .statements.flatMap((node): readonly Declaration[] => {
      if (ts.isVariableStatement(node)) return node.declarationList.declarations;
      const isType = ts.isInterfaceDeclaration(node) || ts.isTypeAliasDeclaration(node);
      return isType || ts.isClassDeclaration(node) || ts.isFunctionDeclaration(node) ? [node] : [];
    })
    .filter((node) => has(node, ts.ModifierFlags.Export));
}

const isEnum = (node: Declaration) =>
  ts.isTypeAliasDeclaration(node) &&
  ts.isUnionTypeNode(node.type) &&
  node.type.types.every(ts.isLiteralTypeNode);

/**
 * Wherever the record mentions a type that may grow, it comes to mean today's, as it would in a
 * user's code. Methods become properties, since the compiler lets a method's parameters narrow.
 */
function prepare(released: string, mayGrow: ReadonlySet<string>): string {
  function print(node: ts.Node): string {
    if (ts.isIdentifier(node) && ts.isTypeReferenceNode(node.parent) && mayGrow.has(node.text)) {
      return `Today.${node.text}`;
    }
    if (!ts.isMethodSignature(node) && !ts.isMethodDeclaration(node)) {
      return rewriteChildren(node, print);
    }
    const member = `${node.name.getText()}${node.questionToken ? '?' : ''}`;
    const generics = angled(node.typeParameters?.map(print) ?? []);
    const signature = `(${node.parameters.map(print).join()}) => ${node.type ? print(node.type) : 'void'}`;
    return `${has(node, ts.ModifierFlags.Static) ? 'static ' : ''}${member}: ${generics}${signature};`;
  }
  return parse(released).statements.map(print).join('\n');
}

const angled = (list: readonly string[]) => (list.length > 0 ? `<${list.join()}>` : '');

/** A type within each constraint that no other type parameter's sample can stand in for. */
function sampleOf({ name, constraint }: ts.TypeParameterDeclaration): string {
  const [bound, own] = [constraint?.getText(), `sample${name.text}`];
  if (bound === 'string') return `'${own}'`;
  if (bound === 'Flags') return `{ ${own}: Flag<'${own}'> }`;
  return `${bound ? `(${bound}) & ` : ''}{ ${own}: { id: '${own}' } }`;
}

/** Samples show a parameter that is swapped or dropped; the bounds, a tightened constraint. */
function typeArgumentsOf(node: Declaration): string[] {
  const parameters = ts.isVariableDeclaration(node) ? [] : (node.typeParameters ?? []);
  const required = parameters.filter((parameter) => !parameter.default);
  const bounds = parameters.map(({ constraint }) => constraint?.getText() ?? 'unknown');
  const fewest = ts.isFunctionDeclaration(node) ? parameters : required;
  return [...new Set([parameters.map(sampleOf), bounds, fewest.map(sampleOf)].map(angled))];
}

/** Functions that compile only while the export is kept. Each takes the two types as `was` and `is`. */
function probesOf(node: Declaration, madeByCore: readonly string[]): string[] {
  const name = nameOf(node);
  const probe = (was: string, is: string, body: string) =>
    `(was: ${was}, is: ${is}) => { ${body} };`;
  const [reads, writes] = ['const read: typeof was = is;', 'const written: typeof is = was;'];
  return typeArgumentsOf(node).flatMap((given) => {
    const [was, is] = [name + given, `Today.${name}${given}`];
    if (ts.isInterfaceDeclaration(node) || ts.isTypeAliasDeclaration(node)) {
      if (isEnum(node)) return probe(was, is, writes);
      return probe(was, is, madeByCore.includes(name) ? reads : reads + writes);
    }
    // The bare name shows that it is exported as a value, and not only as a type.
    if (!ts.isClassDeclaration(node)) {
      return probe(`typeof ${was}`, `typeof ${is}`, `${reads} Today.${name};`);
    }
    const isSealed = node.members.some((member) => has(member, ts.ModifierFlags.Private));
    const statics = `Omit<typeof ${name}, 'prototype'>`;
    return [
      probe(was, is, reads),
      probe(statics, `typeof Today.${name}`, `${reads} Today.${name};`),
      ...(isSealed
        ? []
        : [
            probe(
              `ConstructorParameters<typeof ${was}>`,
              `ConstructorParameters<typeof ${is}>`,
              `new ${is}(...was);`,
            ),
          ]),
    ];
  });
}

/** An optional member that is gone leaves two types assignable both ways, so it is looked for. */
function lostMembers(checker: ts.TypeChecker, was: ts.Type, is: ts.Type, name: string): string[] {
  const seen = new Set<ts.Type>();
  const branches = (type: ts.Type) => (type.isUnion() ? type.types : [type]);
  const isReference = (type: ts.Type): type is ts.TypeReference =>
    'target' in type && 'resolvedTypeArguments' in type;
  const isLibrary = (type: ts.Type) =>
    checker.isTupleType(type) ||
    type
      .getSymbol()
      ?.declarations?.some((node) => node.getSourceFile().fileName.includes('/node_modules/'));

  function partsOf(type: ts.Type): [step: string, type: ts.Type][] {
    if (!(type.flags & (ts.TypeFlags.Object | ts.TypeFlags.Intersection))) return [];
    if (isReference(type) && isLibrary(type)) {
      return checker.getTypeArguments(type).map((argument, at) => [`<${at}>`, argument]);
    }
    const typed = (step: string, symbol: ts.Symbol): [string, ts.Type] => [
      step,
      checker.getTypeOfSymbol(symbol),
    ];
    return [
      ...type.getProperties().map((member) => typed(`.${member.name}`, member)),
      ...type
        .getCallSignatures()
        .flatMap((signature): [string, ts.Type][] => [
          ...signature.parameters.map((parameter, at) => typed(`(${at})`, parameter)),
          ['()', signature.getReturnType()],
        ]),
    ];
  }

  function walk(before: ts.Type, after: ts.Type[], path: string): string[] {
    const candidates = after.flatMap(branches);
    return branches(before).flatMap((branch) => {
      if (candidates.includes(branch) || seen.has(branch)) return [];
      seen.add(branch);
      const parts = candidates.flatMap(partsOf);
      return partsOf(branch).flatMap(([step, type]) => {
        const matches = parts.filter(([other]) => other === step).map(([, match]) => match);
        if (matches.length > 0) return walk(type, matches, path + step);
        // The names of members keyed by a symbol differ from one declaration to the next.
        return /^\.(?!__@)/.test(step) ? `${path}${step} is lost` : [];
      });
    });
  }
  return walk(was, [is], name);
}

/** What is lost or narrowed, one line for each finding. */
export function compareTypes({ released, today, madeByCore = [], files }: Comparison): string[] {
  const declarations = exportsOf(released);
  const growing = declarations.filter((node) => ts.isClassDeclaration(node) || isEnum(node));
  const probes = declarations.flatMap((node) =>
    probesOf(node, madeByCore).map((text) => ({
      name: nameOf(node),
      text: text.replaceAll('\n', ' '),
    })),
  );
  const text = [
    ...probes.map((probe) => probe.text),
    `import * as Today from '${today}';`,
    prepare(released, new Set([...growing.map(nameOf), ...madeByCore])),
  ].join('\n');

  const { program, file, errors } = compile(join(import.meta.dirname, 'probes.ts'), text, files);
  const checker = program.getTypeChecker();
  const problems = errors.map(
    ({ line, message }) => `${probes[line]?.name ?? 'The record'}: ${message}`,
  );
  const lost = probes.flatMap(({ name }, line) => {
    if (errors.some((error) => error.line === line)) return [];
    const { expression } = file.statements[line] as ts.ExpressionStatement;
    const [was, is] = (expression as ts.ArrowFunction).parameters.map((parameter) =>
      checker.getTypeAtLocation(parameter),
    );
    return was && is ? lostMembers(checker, was, is, name) : `${name} was not compared`;
  });
  return [...new Set([...problems, ...lost])];
}

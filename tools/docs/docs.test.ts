import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import ts from 'typescript';
import { expect, test } from 'vitest';
import { readWords } from '../compat/facts.ts';
import { ROOT } from '../setup/shell.js';
import { otherEvents, reasonsOf } from './reasons.ts';
import { referencePages } from './reference.ts';
import { calleeOf, constantNamed, projects, syntaxOf } from './source.ts';

const read = (page) => readFileSync(join(ROOT, page), 'utf8');
const matchesIn = (text, pattern) => [...text.matchAll(pattern)].map(([, found]) => found);
const pages = readdirSync(join(ROOT, 'docs'), { recursive: true })
  .filter((name) => name.endsWith('.md'))
  .map((name) => `docs/${name}`);

test.for(referencePages)(
  '$name is what `npm run docs` writes',
  { timeout: 180_000 },
  async (page) => {
    expect(readFileSync(page.filepath, 'utf8')).toBe(await page.text());
  },
);

test.for(projects)("%s's reasons.yaml agrees with its source", (project) => {
  const listed = reasonsOf(project).flatMap(({ reasons }) => reasons);
  // The source puts many reasons together, as from `Vpc` and `NotFound`.
  const source = (project === projects[0] ? projects : [projects[0], project])
    .flatMap(readWords)
    .join(' ');
  const parts = listed.flatMap((reason) =>
    reason.replace(/<\w+>/g, '').match(/[A-Z][a-z]+|[A-Z]+(?![a-z])/g),
  );
  expect(parts.filter((part) => !source.toLowerCase().includes(part.toLowerCase()))).toEqual([]);

  const patterns = [...listed, ...reasonsOf(projects[0]).flatMap(({ reasons }) => reasons)].map(
    (reason) => new RegExp(`^${reason.replace(/<\w+>/g, '\\w+')}$`),
  );
  const given = syntaxOf(project)
    .filter(ts.isCallExpression)
    .filter((call) => /^(pending|changing|degraded|terminal)$/.test(calleeOf(call)))
    .flatMap(({ arguments: [reason] }) =>
      reason && ts.isStringLiteral(reason) ? reason.text : [],
    );
  expect(given).not.toEqual([]);
  expect(given.filter((reason) => !patterns.some((pattern) => pattern.test(reason)))).toEqual([]);
});

test('events.yaml has the Events that the source spells out, and no other', () => {
  const nodes = projects.flatMap((project) => syntaxOf(project));
  const spelt = nodes
    .filter(ts.isObjectLiteralExpression)
    .filter(({ properties }) =>
      properties.some((one) => /^type: '(Normal|Warning)'/.test(one.getText())),
    )
    .flatMap((event) => matchesIn(event.getText(), /reason: '(\w+)'/g));
  const warnings = constantNamed(nodes, 'warnings').getText();
  expect(new Set(otherEvents.map(({ reason }) => reason))).toEqual(
    new Set([...spelt, ...matchesIn(warnings, /'(\w+)'/g)]),
  );
});

test.for(['README.md', 'CONTRIBUTING.md', 'CHANGELOG.md', ...pages])(
  'every link in %s leads somewhere',
  (page) => {
    const anchorsOf = (file) =>
      matchesIn(read(file), /^#+ (.*)$/gm).map((heading) =>
        heading
          .toLowerCase()
          .replace(/[^\w -]/g, '')
          .replaceAll(' ', '-'),
      );
    const isBroken = (link) => {
      const [path, anchor] = link.split('#');
      const file = path ? join(dirname(page), path) : page;
      return !existsSync(join(ROOT, file)) || (anchor && !anchorsOf(file).includes(anchor));
    };
    expect(matchesIn(read(page), /\]\((?!https?:)([^)]+)\)/g).filter(isBroken)).toEqual([]);
  },
);

test('every chart value that a page names is in a chart', () => {
  const known = matchesIn(read('docs/reference/chart-values.md'), /^\| `([\w.]+)`/gm);
  const named = ['README.md', ...pages].flatMap((page) => {
    // In the tables of that page, only the last column is ours.
    const text = page.endsWith('migrating.md')
      ? read(page).replace(/^\|.*\|(?=[^|\n]*\|$)/gm, '')
      : read(page);
    return matchesIn(
      text,
      /`((?:agent|coordinator|controller|image|notify|monitoring)\.[\w.]+)[`=]/g,
    );
  });
  const isKnown = (name) =>
    known.some((value) => `${value}.`.startsWith(`${name}.`) || name.startsWith(`${value}.`));
  expect(named).toContain('agent.action');
  expect(named.filter((name) => !isKnown(name))).toEqual([]);
});

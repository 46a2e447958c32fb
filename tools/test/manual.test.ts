import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { runProgram } from '@bellwether/testkit';
import { expect, test } from 'vitest';
import { mainOf } from '../setup/apps.js';
import { ROOT } from '../setup/shell.js';

const read = (page) => readFileSync(join(ROOT, page), 'utf8');
const docs = readdirSync(join(ROOT, 'docs')).map((name) => `docs/${name}`);
const matchesIn = (text, pattern) => [...text.matchAll(pattern)].map(([, found]) => found);

test('the page of commands names exactly the flags that exist', async () => {
  const commands = [
    ...['aws', 'azure', 'openstack'].flatMap((app) =>
      ['controller', 'agent', 'coordinator', 'check'].map((command) => [app, command]),
    ),
    ['aws', 'discover'],
    ['azure', 'discover'],
    ['openstack', 'discover'],
    ['cli', 'status'],
    ['cli', 'drill'],
    ['cli', 'cleanup'],
  ];
  const helps = await Promise.all(
    commands.map(([app, command]) => runProgram(mainOf(app), [command, '--help'])),
  );
  const real = helps.flatMap(({ stdout }) => matchesIn(stdout, /^ {2}(?:-\w, )?(--[\w-]+)/gm));
  const documented = matchesIn(read('docs/commands.md'), /`(--[\w-]+)`/g);
  expect(new Set([...documented, '--help'])).toEqual(new Set(real));
});

test('the README lists every page', () => {
  expect(docs.filter((page) => !read('README.md').includes(`(${page})`))).toEqual([]);
});

test.each(['README.md', 'CONTRIBUTING.md', ...docs])('every link in %s leads somewhere', (page) => {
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
});

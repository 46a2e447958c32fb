import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { afterAll, expect, it } from 'vitest';
import { findFiles } from './find-files.ts';

const root = mkdtempSync(join(tmpdir(), 'find-files-'));
afterAll(() => rmSync(root, { recursive: true }));
for (const file of 'd/b.yml d/a.yaml d/c.json d/README.md d/e/f.yaml x,y.txt o/p/q.yaml'.split(
  ' ',
)) {
  mkdirSync(dirname(join(root, file)), { recursive: true });
  writeFileSync(join(root, file), '');
}
symlinkSync(join(root, 'd'), join(root, 'd/e/loop'));
symlinkSync(join(root, 'd/a.yaml'), join(root, 'link'));

async function find(values, recursive = false) {
  const paths = values.map((value) => value.replaceAll('~', root));
  const files = await findFiles(paths, { recursive });
  return files.map((file) => (file === '-' ? file : relative(root, file))).join(' ');
}

it.each([
  [['~/d'], 'd/a.yaml d/b.yml d/c.json'],
  [['~/d/c.json', '~/d/', '~/link'], 'd/c.json d/a.yaml d/b.yml'],
  [['~/d/README.md', '-', '-'], 'd/README.md -'],
  [['~/d/b.yml,~/d/e'], 'd/b.yml d/e/f.yaml'],
  [['~/x,y.txt'], 'x,y.txt'],
  [['~/missing.yaml', '~/link'], 'missing.yaml link'],
])('finds %j', async (values, files) => {
  expect(await find(values)).toBe(files);
});

it('goes into the folders of a folder only when asked to', async () => {
  expect(await find(['~/d'], true)).toBe('d/a.yaml d/b.yml d/c.json d/e/f.yaml');
  await expect(find(['~/d', '~/o'])).rejects.toThrow(/o has no file that ends in .*--recursive/);
});

import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { serveOnLoopback } from '@bellwether/testkit';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { findControlPlane, findWholeCluster } from './control-plane.js';

const PROGRAMS = ['etcd', 'kube-apiserver', 'kubectl'];

let dir, assets, cache, archive, server, downloads, said;

function writeProgram(folder, name, script = '') {
  fs.mkdirSync(folder, { recursive: true });
  fs.writeFileSync(join(folder, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
}

beforeEach(async () => {
  dir = fs.mkdtempSync(join(tmpdir(), 'set up '));
  cache = join(dir, 'cache');
  assets = join(dir, 'controller-tools/envtest');
  for (const name of PROGRAMS) writeProgram(assets, name);
  const bytes = execFileSync('tar', ['-czf', '-', '-C', dir, 'controller-tools']);
  downloads = 0;
  server = await serveOnLoopback(
    createServer((request, response) => {
      downloads += 1;
      if (request.url === '/release') response.writeHead(302, { location: '/blob' }).end();
      else if (request.url === '/blob') response.end(bytes);
      else response.writeHead(404).end();
    }),
  );
  const sha512 = createHash('sha512').update(bytes).digest('hex');
  archive = { url: `${server.url}/release`, sha512 };
  said = vi.spyOn(console, 'error').mockImplementation(() => {});
});

afterEach(async () => {
  said.mockRestore();
  await server.close();
  fs.rmSync(dir, { recursive: true });
});

const find = (env = {}, source = archive) => findControlPlane({ env, cache }, source);

test('takes KUBEBUILDER_ASSETS, or PATH, and installs nothing', async () => {
  expect(await find({ KUBEBUILDER_ASSETS: assets })).toBe(assets);
  expect(await find({ PATH: assets })).toBeUndefined();
  expect(fs.existsSync(cache)).toBe(false);
});

test('names what KUBEBUILDER_ASSETS lacks', async () => {
  fs.chmodSync(join(assets, 'etcd'), 0o644);
  await expect(find({ KUBEBUILDER_ASSETS: assets })).rejects.toThrow('no executable etcd.');
});

test('without conda, downloads the archive once', async () => {
  const bin = await find();
  expect(fs.readdirSync(bin).sort()).toEqual(PROGRAMS);
  downloads = 0;
  expect(await find()).toBe(bin);
  expect(downloads).toBe(0);
});

test('two at once end with the same, single install', async () => {
  const [first, second] = await Promise.all([find(), find()]);
  expect(first).toBe(second);
  expect(fs.readdirSync(cache).filter((name) => name.startsWith('.'))).toHaveLength(1);
});

test.each([
  ['a wrong checksum', () => ({ sha512: '00' }), 'It was not unpacked'],
  ['a missing archive', () => ({ url: `${server.url}/gone` }), 'HTTP 404'],
])('%s leaves nothing, and says what to install', async (_, change, cause) => {
  await expect(find({}, { ...archive, ...change() })).rejects.toThrow('install micromamba');
  expect(said).toHaveBeenCalledWith(expect.stringContaining(cause));
  expect(fs.readdirSync(cache)).toEqual([]);
});

test.each(['micromamba', 'conda'])('prefers %s, confined to conda-forge', async (name) => {
  writeProgram(
    join(dir, 'path'),
    name,
    `PATH=/usr/bin:/bin; echo "$*" > '${dir}/args'
     until [ "$1" = --prefix ]; do shift; done; mkdir "$2"; cp -R '${assets}' "$2/bin"`,
  );
  expect(await find({ PATH: join(dir, 'path') })).toContain('control-plane-');
  expect(fs.readFileSync(join(dir, 'args'), 'utf8')).toContain(
    '--override-channels --channel conda-forge --prefix',
  );
  expect(downloads).toBe(0);
});

test("a whole cluster comes from conda where there are only envtest's programs", async () => {
  const whole = join(dir, 'whole');
  const all = [...PROGRAMS, 'kube-controller-manager', 'kube-scheduler', 'kubelet'];
  for (const name of all) writeProgram(whole, name);
  writeProgram(
    join(dir, 'path'),
    'micromamba',
    `PATH=/usr/bin:/bin; until [ "$1" = --prefix ]; do shift; done; mkdir "$2"; cp -R '${whole}' "$2/bin"`,
  );
  const findWith = (KUBEBUILDER_ASSETS) =>
    findWholeCluster({ env: { KUBEBUILDER_ASSETS, PATH: join(dir, 'path') }, cache });
  expect(await findWith(whole)).toBe(whole);
  expect(fs.readdirSync(await findWith(assets)).sort()).toEqual(all.sort());
});

test('falls back to the archive when conda fails', async () => {
  writeProgram(join(dir, 'path'), 'micromamba', 'exit 1');
  expect(await find({ PATH: join(dir, 'path') })).toContain('envtest-');
});

// Follows docs/development/library.md: its commands run as they stand, in folders outside the checkout.
import { existsSync, readFileSync } from 'node:fs';
import { mkdtemp, readdir, readFile, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { awsAdapter } from '@bellwether/aws/contract-adapter';
import { azureAdapter } from '@bellwether/azure/contract-adapter';
import { openStackAdapter } from '@bellwether/openstack/contract-adapter';
import {
  scratchDirectory,
  serveOnLoopback,
  startControlPlane,
  startProgram,
} from '@bellwether/testkit';
import { runCheck, scenario } from '@bellwether/testkit/contract';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { ROOT } from '../setup/shell.js';
import { cloneCheckout } from './clone.ts';
import { sh } from './shell.ts';

const page = readFileSync(join(ROOT, 'docs/development/library.md'), 'utf8');
const blocks = [...page.matchAll(/^```\w+\n([^]*?)^```$/gm)].map(([, code]) => code);
const blockWith = (text) => blocks.find((code) => code.includes(text));
const scratch = scratchDirectory();

let checkout;
beforeAll(async () => {
  checkout = await cloneCheckout(scratch.path);
});
afterAll(scratch.remove);

const emptyFolder = () => mkdtemp(join(scratch.path, 'user-'));
const follow = (block, cwd, env) =>
  sh(['sh', '-ec', block.replace(/(~|\$HOME)\/bellwether/, checkout)], { cwd, env });
const commandsIn = (cwd) => readdir(join(cwd, 'node_modules/.bin'));

async function expectWorking(cwd, name, usual) {
  const main = join(cwd, 'node_modules/.bin', name);
  expect(parse(await sh([main, 'crds'])).spec.names.kind).toBe(usual.kind);
  const fixture = { adapter: { ...usual, main }, cloud: await usual.start() };
  onTestFinished(() => fixture.cloud.stop());
  const { code, checks } = await runCheck(fixture, scenario(fixture, 'front').objects);
  expect([code, checks.front.status.phase]).toEqual([0, 'Provisioned']);
}

test("one app's tarball, from a checkout with nothing installed or built", async () => {
  const cwd = await emptyFolder();
  expect(existsSync(join(checkout, 'node_modules'))).toBe(false);
  await follow(blockWith('apps/aws'), cwd);

  expect(await commandsIn(cwd)).toEqual(['bellwether-aws']);
  await expectWorking(cwd, 'bellwether-aws', awsAdapter);
  const installed = join(cwd, 'node_modules/@bellwether/aws');
  expect(await readdir(installed)).toEqual(['dist', 'package.json']);
  expect(await readFile(join(installed, 'dist/THIRD-PARTY-LICENSES.txt'), 'utf8')).toContain(
    '==== @aws-sdk/client-ec2 ',
  );
});

test('an install in the checkout builds nothing', async () => {
  await sh(['npm', 'install'], { cwd: checkout });
  expect(existsSync(join(checkout, 'apps/azure/dist'))).toBe(false);
});

test("the CLI's tarball installs offline and globally", async () => {
  const cwd = await emptyFolder();
  const tarball = await sh(['npm', 'pack', '--silent', join(checkout, 'apps/cli')], { cwd });
  await sh(['npm', 'install', '--global', '--offline', `--prefix=${cwd}`, `./${tarball}`], { cwd });
  for (const command of ['bellwether', 'kubectl-bellwether']) {
    expect(await sh([join(cwd, 'bin', command), '--help'])).toContain('cleanup');
  }
});

test('a Git dependency gives every command', async () => {
  const cwd = await emptyFolder();
  await follow(blockWith('git+file'), cwd);

  await expectWorking(cwd, 'bellwether-aws', awsAdapter);
  await expectWorking(cwd, 'bellwether-azure', azureAdapter);
  await expectWorking(cwd, 'bellwether-openstack', openStackAdapter);
  for (const command of ['bellwether', 'kubectl-bellwether']) {
    expect(await sh([join(cwd, 'node_modules/.bin', command), '--help'])).toContain('cleanup');
  }
  expect(await commandsIn(cwd)).toHaveLength(5);
});

test("the example controller compiles against core's tarball, and works", async () => {
  const cwd = await emptyFolder();
  // Nested, so that core finds no package that only one of its dependencies declares.
  const env = { npm_config_install_strategy: 'nested' };
  await follow(blockWith('packages/core'), cwd, env);
  await writeFile(join(cwd, 'sites.mts'), blockWith('new StatusUpdater'));
  await follow(blockWith('npx tsc'), cwd, env);

  const plane = await startControlPlane({ audit: false });
  onTestFinished(plane.stop);
  await plane.apply(blockWith('kind: CustomResourceDefinition'));
  let answer = 503;
  const site = await serveOnLoopback(createServer((_, reply) => reply.writeHead(answer).end()));
  onTestFinished(site.close);
  const sites = '/apis/example.com/v1/namespaces/default/sites';
  const kind = { apiVersion: 'example.com/v1', kind: 'Site' };
  await plane.create(sites, { ...kind, metadata: { name: 'shop' }, spec: { url: site.url } });

  const program = startProgram(join(cwd, 'sites.mjs'), ['run', '--kubeconfig', plane.kubeconfig]);
  onTestFinished(() => program.kill('SIGKILL'));
  const status = async () => (await plane.get(`${sites}/shop`)).status ?? program.stderr();
  await expect.poll(status).toMatchObject({ lastError: { description: 'Asking: HTTP 503' } });
  answer = 200;
  await expect.poll(status).toEqual({
    lastOperation: expect.objectContaining({ state: 'Succeeded' }),
    observedGeneration: 1,
  });
  expect(await program.stop()).toMatchObject({ code: 0 });
});

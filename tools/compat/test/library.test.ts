import { createServer } from 'node:http';
import { join } from 'node:path';
import { serveOnLoopback, startControlPlane, startProgram } from '@bellwether/testkit';
import { build } from 'esbuild';
import { expect, onTestFinished, test, vi } from 'vitest';
import { compareTypes, exportsOf } from '../compare-types.ts';
import { compile } from '../compile.ts';
import { releasedText } from './released.ts';

vi.setConfig({ testTimeout: 180_000 });
const example = join(import.meta.dirname, '../released/sites.mts');

test("core's root keeps its 164 exports, and their types", () => {
  const released = releasedText('core.d.ts');
  expect(new Set(exportsOf(released).map(({ name }) => name.text)).size).toBe(164);
  // What a schema or the command line gives grows with every field and flag that is added.
  const madeByCore = ['Node', 'NodeAgentFlags', 'FleetAgentFlags'];
  expect(compareTypes({ released, today: '@bellwether/core', madeByCore })).toEqual([]);
});

test('the released example compiles', () => {
  expect(compile(example, releasedText('sites.mts')).errors).toEqual([]);
});

test('the released example runs', async () => {
  const plane = await startControlPlane({ audit: false });
  onTestFinished(plane.stop);
  const main = join(plane.dir, 'sites.mjs');
  await build({
    entryPoints: [example],
    outfile: main,
    bundle: true,
    platform: 'node',
    format: 'esm',
    conditions: ['@bellwether/source'],
    banner: {
      js: "const require = (await import('node:module')).createRequire(import.meta.url);",
    },
  });

  const openAPIV3Schema = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };
  const version = { name: 'v1', served: true, storage: true, subresources: { status: {} } };
  await plane.apply({
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: 'sites.example.com' },
    spec: {
      group: 'example.com',
      scope: 'Namespaced',
      names: { kind: 'Site', plural: 'sites' },
      versions: [{ ...version, schema: { openAPIV3Schema } }],
    },
  });
  let answer = 503;
  const site = await serveOnLoopback(createServer((_, reply) => reply.writeHead(answer).end()));
  onTestFinished(site.close);
  const sites = '/apis/example.com/v1/namespaces/default/sites';
  const kind = { apiVersion: 'example.com/v1', kind: 'Site' };
  await plane.create(sites, { ...kind, metadata: { name: 'shop' }, spec: { url: site.url } });

  const program = startProgram(main, ['run', '--kubeconfig', plane.kubeconfig]);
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

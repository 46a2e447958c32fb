import { existsSync, readFileSync } from 'node:fs';
import { startControlPlane, upstreamCrdPath } from '@bellwether/testkit';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { CodedError, KubeClient, pathOf, StatusUpdater } from '../src/index.ts';
import { testContext } from './context.ts';

const group = 'extensions.gardener.cloud';
const resource = { group, version: 'v1alpha1', plural: 'infrastructures' };

const standIn = {
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: `${resource.plural}.${group}` },
  spec: {
    group,
    scope: 'Namespaced',
    names: { kind: 'Infrastructure', plural: resource.plural },
    versions: [
      {
        name: resource.version,
        served: true,
        storage: true,
        subresources: { status: {} },
        schema: {
          openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true },
        },
      },
    ],
  },
};

let plane;
beforeAll(async () => {
  // Gardener's own CRD, where UPSTREAM_CRDS has it.
  const folder = process.env.UPSTREAM_CRDS;
  const upstream = folder && upstreamCrdPath(folder, group, resource.plural);
  plane = await startControlPlane();
  await plane.apply(upstream && existsSync(upstream) ? readFileSync(upstream, 'utf8') : standIn);
});
afterAll(() => plane.stop());

async function setUp(options) {
  const namespace = await plane.createNamespace();
  const manifest = {
    apiVersion: `${group}/${resource.version}`,
    kind: 'Infrastructure',
    metadata: { name: 'w' },
    spec: { type: 'local', region: 'north', secretRef: { name: 'cloud' } },
  };
  const create = () => plane.create(pathOf(resource, { namespace }), manifest);
  const object = await create();
  const { log, logs } = testContext();
  const identity = { user: 'updater', groups: ['system:masters'] };
  const client = await KubeClient.connect(await plane.kubeconfigFor(identity));
  const updater = new StatusUpdater({ client, resource, log, ...options });
  const path = pathOf(resource, object.metadata);
  const status = async () => (await plane.get(path)).status;
  const writes = () => plane.writes({ user: 'updater', namespace });
  return { updater, object, path, status, logs, writes, create };
}

const lastUpdateTime = expect.stringMatching(/^\d{4}-.*Z$/);

it('goes through processing, error, processing and success', async () => {
  const { updater, object, status, logs } = await setUp();
  await updater.processing(object, 'Create', 'Working');
  const working = { state: 'Processing', progress: 1, description: 'Working', lastUpdateTime };
  expect(await status()).toEqual({ lastOperation: { type: 'Create', ...working } });

  await updater.error(object, new Error('Quota exceeded'), 'Create', 'making a VM');
  const description = 'Making a VM: Quota exceeded';
  const lastError = { description, codes: ['ERR_INFRA_QUOTA_EXCEEDED'], lastUpdateTime };
  expect(await status()).toEqual({
    lastOperation: { type: 'Create', state: 'Error', progress: 50, description, lastUpdateTime },
    lastError,
    observedGeneration: 1,
  });

  await updater.processing(object, 'Reconcile', 'Working');
  expect(await status()).toMatchObject({ lastOperation: working, lastError });

  await updater.success(object, 'Reconcile', 'Done');
  const succeeded = { state: 'Succeeded', progress: 100, description: 'Done', lastUpdateTime };
  expect(await status()).toEqual({
    lastOperation: { type: 'Reconcile', ...succeeded },
    observedGeneration: 1,
  });
  const { namespace } = object.metadata;
  expect(logs).toMatchObject(Array(4).fill({ namespace, name: 'w' }));
});

const coded = new CodedError('quota', ['ERR_CONFIGURATION_PROBLEM']);

it.each([
  [coded, ['ERR_CONFIGURATION_PROBLEM']],
  [new Error('forbidden', { cause: coded }), ['ERR_CONFIGURATION_PROBLEM']],
  [new Error('the webhook is down'), ['ERR_PROBLEMATIC_WEBHOOK']],
  ['nothing known', undefined],
])('takes the codes of %s from the cause, else from the table', async (cause, codes) => {
  const errorCodes = [{ code: 'ERR_PROBLEMATIC_WEBHOOK', pattern: /webhook/g }];
  const { updater, object, status } = await setUp({ errorCodes });
  await updater.error(object, cause, 'Reconcile', 'Failed');
  expect((await status()).lastError.codes).toEqual(codes);
});

it('writes the same thing once', async () => {
  const { updater, object, writes } = await setUp();
  for (let i = 0; i < 3; i++) await updater.error(object, new Error('no'), 'Create', 'Failed');
  expect(await writes()).toHaveLength(1);
});

it('records the generation that the caller saw, not a newer one', async () => {
  const { updater, object, path, status } = await setUp();
  await plane.patch(path, { spec: { region: 'south' } });
  await updater.success(object, 'Reconcile', 'Done');
  expect((await status()).observedGeneration).toBe(1);
});

it('does not write on another object of the same name', async () => {
  const { updater, object, path, create } = await setUp();
  await plane.delete(path);
  await create();
  await expect(updater.success(object, 'Create', 'Done')).rejects.toThrow('made again');
});

it('loses nothing, its own or the other, under a competing writer', async () => {
  const { updater, object, path, status, writes } = await setUp();
  const rival = async () => {
    for (let n = 0; n < 100; n++)
      await plane.patch(`${path}/status`, { status: { providerStatus: { [`r${n}`]: n } } });
  };
  const ours = async () => {
    for (let n = 0; n < 20; n++) await updater.success(object, 'Reconcile', `Reconcile ${n}`);
  };
  await Promise.all([rival(), ours()]);
  const final = await status();
  expect(Object.keys(final.providerStatus)).toHaveLength(100);
  expect(final.lastOperation.description).toBe('Reconcile 19');
  expect((await writes()).map(({ code }) => code)).toContain(409);
});

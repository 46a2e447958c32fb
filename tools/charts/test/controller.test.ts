import { cp, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { ClusterApiObjects, copiedFailure, owned, scrape, waitFor } from '@bellwether/testkit';
import { beforeAll, describe, test } from 'vitest';
import { becomes, startCloud } from './clouds.ts';
import { providers } from './cluster-api.ts';
import { newRelease, usePlane } from './cluster.ts';
import { APPS, chartOf, readChartFile } from './helm.ts';

const suite = usePlane();
let objects;
beforeAll(async () => {
  objects = new ClusterApiObjects(suite.plane);
  const kinds = Object.values(providers).flatMap(({ kinds }) => kinds);
  await objects.install(['Cluster', 'MachinePool', ...kinds]);
});

const longWait = { timeoutMs: 60_000 };
const isLeading = async (program) => (await scrape(program)).bellwether_leader === 1;
const crdPath = (app) =>
  `/apis/apiextensions.k8s.io/v1/customresourcedefinitions/${app}checks.${app}.bellwether.dev`;

/** A copy of the chart whose CRD has one more short name. */
async function laterChart(plane, app) {
  const chart = join(plane.dir, `later-${app}`);
  await cp(chartOf(app), chart, { recursive: true });
  const file = join(chart, 'generated/crd.yaml');
  const crd = await readFile(file, 'utf8');
  await writeFile(file, crd.replace('  names:\n', `  names:\n    shortNames: [later-${app}]\n`));
  return chart;
}

// A cloud's first test leaves the CRD that its others use.
describe.for(APPS)('the %s controller', (app) => {
  test('is installed, fails over, is upgraded, and leaves the checks behind', async (context) => {
    const { expect } = context;
    const { plane } = suite;
    const cloud = await startCloud(app, context);
    const release = await newRelease(plane, app, context);
    const values = { controller: cloud.values };
    await release.install(values);
    expect((await plane.get(crdPath(app))).spec).toMatchObject(
      readChartFile(app, 'generated/crd.yaml').spec,
    );

    const leader = await release.start('controller', cloud);
    const home = await plane.createNamespace();
    const first = await cloud.addCheck(plane, home);
    await plane.kubectl([
      'wait',
      `${app}checks`,
      '--all',
      `--namespace=${home}`,
      '--for=condition=Ready',
      '--timeout=60s',
    ]);
    const standby = await release.start('controller', cloud);
    expect([await isLeading(leader), await isLeading(standby)]).toEqual([true, false]);

    await leader.stop();
    const namespace = await plane.createNamespace();
    const second = await cloud.addCheck(plane, namespace, { spec: { interval: '1s' } });
    await becomes(plane, second.path, 'Ready');
    second.account.put('degraded');
    const events = `/api/v1/namespaces/${namespace}/events`;
    await waitFor('an Event', async () => (await plane.get(events)).items.length, longWait);
    await standby.stop();
    expect(await release.refusals('controller')).toEqual([]);

    await release.install(values, await laterChart(plane, app));
    expect((await plane.get(crdPath(app))).spec.names.shortNames).toEqual([`later-${app}`]);
    await release.uninstall('--no-hooks');
    expect((await plane.get(crdPath(app))).metadata.deletionTimestamp).toBeUndefined();
    await becomes(plane, first.path, 'Ready');
    await Promise.all([first, second].map(({ path }) => plane.delete(path)));
  });

  test.concurrent.for(['one namespace', 'all'])(
    'owns and recovers clusters in %s',
    async (scope, context) => {
      const { expect } = context;
      const { plane } = suite;
      const provider = providers[app];
      const cloud = await startCloud(app, context);
      const release = await newRelease(plane, app, context);
      const [namespace, secrets] = [await plane.createNamespace(), await plane.createNamespace()];
      await release.install({
        controller: {
          ...cloud.values,
          ...provider.values(secrets),
          ...(scope !== 'all' && { namespace, identitySecretNamespaces: [secrets] }),
          installCrd: false,
          clusterApi: true,
          selector: `team in (${namespace}),tier!=test`,
        },
      });
      await release.start('controller', cloud);

      const account = cloud.simulator.addAccount();
      const spec = await provider.arrange({ plane, objects, account, namespace, secrets });
      const metadata = { namespace, labels: { team: namespace }, ...owned };
      const controlPlaneEndpoint = { host: 'api.example.invalid', port: 6443 };
      const [clusterKind, poolKind] = provider.kinds;
      const named = (name) => ({ ...metadata, name });
      const infra = await objects.put(clusterKind, named('prod'), {
        ...spec,
        controlPlaneEndpoint,
      });
      const pairs = [[infra, await objects.putCluster('prod', infra)]];
      if (provider.ownedPool) {
        const pool = await objects.put(poolKind, named('pool'), provider.ownedPool);
        pairs.push([pool, await objects.putMachinePool('pool', pool, 'prod')]);
      }
      for (const [object, parent] of pairs) {
        await objects.plantFailure(parent, copiedFailure(object));
        await waitFor('the mirror', async () => (await objects.get(object)).status.ready, longWait);
        await expect.poll(() => objects.failureOf(parent)).toEqual({});
      }

      // The check is put right after an edit, and goes when it is no longer asked for.
      const checks = `/apis/${app}.bellwether.dev/v1alpha1/namespaces/${namespace}/${app}checks`;
      const check = `${checks}/prod-${clusterKind.toLowerCase()}`;
      await plane.patch(check, { spec: { credentialsRef: { name: 'other' } } });
      await expect
        .poll(async () => (await plane.get(check)).spec.credentialsRef.name)
        .not.toBe('other');
      await objects.patch(infra, { metadata: { annotations: null } });
      await expect.poll(() => plane.get(check).catch(({ status }) => status)).toBe(404);
      expect(await release.refusals('controller')).toEqual([]);
    },
  );
});

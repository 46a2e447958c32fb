// What the admission policies let the agent and the coordinator do to pods. Nothing is run.
import { createPod } from '@bellwether/testkit';
import { describe, test } from 'vitest';
import { attemptsOf, newRelease, uniqueName, usePlane } from './cluster.ts';
import { agentOn } from './helm.ts';

const suite = usePlane();
const HASH = 'pod-template-hash';
const DETACHED = 'bellwether.dev/detached';
const slowly = { interval: 250 };

/** Installs a release, with the pods `here` and `there` on two Nodes. The component runs on the first. */
async function arrange(app, component, values, context) {
  const { plane } = suite;
  const release = await newRelease(plane, app, context);
  await release.install({ controller: { enabled: false }, ...values });
  const namespace = await plane.createNamespace();
  const nodes = { here: uniqueName('node'), there: uniqueName('node') };
  for (const [name, nodeName] of Object.entries(nodes)) {
    await plane.createNode(nodeName);
    const labels = { [HASH]: '5d8f' };
    await createPod(plane, name, { namespace, nodeName, owner: 'ReplicaSet', labels });
  }
  return {
    attempt: await attemptsOf(plane, await release.createPod(component, nodes.here)),
    pathOf: (pod) => `/api/v1/namespaces/${namespace}/pods/${pod}`,
    cordon: (unschedulable) =>
      plane.patch(`/api/v1/nodes/${nodes.here}`, { spec: { unschedulable } }),
  };
}

test.concurrent("an agent may evict and delete only its own node's pods", async (context) => {
  const { expect } = context;
  const agent = { enabled: true, action: 'drain', deleteAtDeadline: true };
  const { attempt, pathOf } = await arrange('azure', 'agent', { agent }, context);
  const evict = (name, labels = { 'bellwether.dev/eviction': 'true' }) =>
    attempt('POST', `${pathOf(name)}/eviction`, {
      apiVersion: 'policy/v1',
      kind: 'Eviction',
      metadata: { name, labels },
    });

  await expect.poll(() => evict('there'), slowly).toMatch('may evict only the pods of the Node');
  await expect.poll(() => evict('there', {}), slowly).toMatch('must give each Eviction the label');
  expect(await evict('here')).toBe('allowed');
  expect(await evict('gone')).toMatch('not found');
  expect(await attempt('DELETE', pathOf('here'))).toBe('allowed');
  expect(await attempt('DELETE', pathOf('there'))).toMatch('may delete only the pods of the Node');
  expect(await attempt('PATCH', pathOf('here'), {})).toMatch('cannot patch resource');
});

describe.concurrent('a coordinator', () => {
  const owner = (kind, more) => ({ apiVersion: 'apps/v1', kind, name: 'web', uid: kind, ...more });
  const [replicaSet, deployment] = [owner('ReplicaSet', { controller: true }), owner('Deployment')];
  const detach = {
    labels: { [HASH]: null },
    annotations: { [DETACHED]: '{}' },
    ownerReferences: [deployment],
  };
  const attach = {
    labels: { [HASH]: '5d8f' },
    annotations: { [DETACHED]: null },
    ownerReferences: [replicaSet],
  };
  const refusal = 'may change a pod only to';

  async function arrangeCoordinator(app, values, context) {
    const component = app === 'openstack' ? 'agent' : 'coordinator';
    const all = { ...values, agent: agentOn(app, values.agent) };
    const { attempt, ...rest } = await arrange(app, component, all, context);
    const patch = (pod, metadata, spec?) =>
      attempt('PATCH', rest.pathOf(pod), { metadata, spec }, 'merge');
    await context.expect.poll(() => patch('here', { labels: { a: 'b' } }), slowly).toMatch(refusal);
    return { ...rest, attempt, patch };
  }

  test.for(['azure', 'openstack'])(
    'on %s may detach a pod of a cordoned Node, attach it anywhere, and do no more',
    async (app, context) => {
      const { expect } = context;
      const values = { coordinator: { enabled: true } };
      const { attempt, patch, pathOf, cordon } = await arrangeCoordinator(app, values, context);
      await expect.poll(() => patch('here', detach), slowly).toMatch('of a cordoned Node');
      await cordon(true);
      await expect.poll(() => patch('here', detach)).toBe('allowed');
      expect(await patch('there', detach)).toMatch('of a cordoned Node');
      expect(await attempt('DELETE', pathOf('here'))).toMatch('only with deleteAtDeadline');

      async function expectNothingBeside(change) {
        for (const more of [
          { labels: { ...change.labels, app: 'other' } },
          { labels: {} },
          { annotations: { ...change.annotations, note: 'hello' } },
          { annotations: {} },
          { ownerReferences: [] },
          { ownerReferences: [replicaSet, deployment] },
          { ownerReferences: [...change.ownerReferences, owner('StatefulSet')] },
          { ownerReferences: [owner('Deployment', { controller: true })] },
          { finalizers: ['example.com/hold'] },
        ]) {
          expect(await patch('here', { ...change, ...more }), JSON.stringify(more)).toMatch(
            refusal,
          );
        }
        const containers = [{ name: 'main', image: 'example.invalid/other' }];
        expect(await patch('here', change, { containers })).toMatch(refusal);
      }
      await expectNothingBeside(detach);
      expect(await patch('here', { labels: { [HASH]: 'other' } })).toMatch(refusal);

      await suite.plane.patch(pathOf('here'), { metadata: detach });
      await cordon(false);
      await expectNothingBeside(attach);
      expect(await patch('here', attach)).toBe('allowed');
    },
  );

  test("without replacePods only attaches, and deletes for the agents' deleteAtDeadline", async (context) => {
    const { expect } = context;
    const values = {
      agent: { deleteAtDeadline: true },
      coordinator: { enabled: true, replacePods: false, deleteAtDeadline: false },
    };
    const { attempt, patch, pathOf, cordon } = await arrangeCoordinator('azure', values, context);
    await cordon(true);
    expect(await patch('here', detach)).toMatch('only to attach it again');
    await suite.plane.patch(pathOf('here'), { metadata: detach });
    expect(await patch('here', attach)).toBe('allowed');
    expect(await attempt('DELETE', pathOf('there'))).toBe('allowed');
  });
});

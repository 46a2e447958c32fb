import { randomBytes } from 'node:crypto';
import type { TestContext } from 'vitest';
import type { ControlPlane } from '../../control-plane/control-plane.ts';
import type { Identity } from '../../control-plane/credentials.ts';
import { nodeUnderTest } from '../../node-under-test.ts';
import type { NoticeAdapter } from './adapter.ts';

const fleetGroup = 'fleet-agents';

/** Grants what a cluster's agent needs, and gives a new user who has that. */
export async function fleetAgentIdentity(plane: ControlPlane): Promise<Identity> {
  const apiGroup = 'rbac.authorization.k8s.io';
  const common = { apiVersion: `${apiGroup}/v1`, metadata: { name: fleetGroup } };
  const rule = (resource: string, verbs: string[], group = '') => ({
    apiGroups: [group],
    resources: [resource],
    verbs,
  });
  const rules = [
    rule('nodes', ['get', 'list', 'watch', 'patch']),
    rule('nodes/status', ['patch']),
    rule('events', ['create']),
    rule('pods', ['list', 'watch', 'patch']),
    rule('services', ['list', 'watch']),
    rule('persistentvolumeclaims', ['get', 'list', 'watch']),
    rule('persistentvolumes', ['get']),
    rule('deployments', ['list', 'watch'], 'apps'),
    rule('statefulsets', ['list', 'watch'], 'apps'),
    rule('poddisruptionbudgets', ['list', 'watch'], 'policy'),
    rule('configmaps', ['list', 'watch']),
    rule('pods/eviction', ['create']),
    rule('leases', ['get', 'create', 'patch'], 'coordination.k8s.io'),
  ];
  await plane.apply([
    { ...common, kind: 'ClusterRole', rules },
    {
      ...common,
      kind: 'ClusterRoleBinding',
      roleRef: { apiGroup, kind: 'ClusterRole', name: fleetGroup },
      subjects: [{ apiGroup, kind: 'Group', name: fleetGroup }],
    },
  ]);
  return { user: `agent-${randomBytes(4).toString('hex')}`, groups: [fleetGroup] };
}

/** A Node under test, with one of the adapter's machines behind it. */
export async function agentNode<Fault>(
  { plane, adapter }: { plane: ControlPlane; adapter: NoticeAdapter<Fault> },
  context: TestContext,
  { register = true } = {},
) {
  const machine = await adapter.startMachine();
  context.onTestFinished(machine.close);
  const { flags, env, polls, providerID } = machine;
  const identity = adapter.agentOf === 'node' ? undefined : await fleetAgentIdentity(plane);
  const options = { main: adapter.main, flags, env, polls, providerID, identity, register };
  return { ...(await nodeUnderTest(plane, context, options)), machine };
}

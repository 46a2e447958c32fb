import type { KubeObject } from '../objects.ts';
import type { ApiClient } from './api-client.ts';

export interface NodeOptions {
  providerID?: string;
  labels?: Record<string, string>;
}

const KUBELET_CONDITIONS = [
  ['MemoryPressure', 'False', 'KubeletHasSufficientMemory', 'has sufficient memory available'],
  ['DiskPressure', 'False', 'KubeletHasNoDiskPressure', 'has no disk pressure'],
  ['PIDPressure', 'False', 'KubeletHasSufficientPID', 'has sufficient PID available'],
  ['Ready', 'True', 'KubeletReady', 'is posting ready status'],
] as const;

export async function createNamespace(api: ApiClient, name?: string): Promise<string> {
  const { metadata } = await api.create('/api/v1/namespaces', {
    metadata: name ? { name } : { generateName: 'test-' },
  });
  return metadata.name;
}

export function createNode(
  api: ApiClient,
  name: string,
  { providerID, labels }: NodeOptions = {},
): Promise<KubeObject> {
  const now = new Date().toISOString();
  return api.create('/api/v1/nodes?fieldManager=kubelet', {
    // With no field of the kubelet's, the API server would keep no `managedFields` from then on.
    metadata: { name, labels: { 'kubernetes.io/hostname': name.slice(0, 63), ...labels } },
    spec: { providerID },
    status: {
      conditions: KUBELET_CONDITIONS.map(([type, status, reason, message]) => ({
        type,
        status,
        reason,
        message: `kubelet ${message}`,
        lastHeartbeatTime: now,
        lastTransitionTime: now,
      })),
    },
  });
}

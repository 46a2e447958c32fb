// Pods and disruption budgets, with the parts that a kubelet and the controller manager would play.
import { waitFor } from '../wait.ts';
import { ApiError, type ApiClient } from './api-client.ts';
import type { StoredPod } from './kubelet.ts';

export interface PodOptions {
  namespace: string;
  nodeName: string;
  phase?: 'Running' | 'Succeeded' | 'Failed';
  /** The kind of its controller. */
  owner?: string;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  spec?: object;
}

export interface TestPod {
  /** `running`, `stopping` or `gone`. */
  state: () => Promise<string>;
  /** Waits until it is told to stop, and gives its grace period in seconds. */
  stopping: () => Promise<number>;
  /** Removes it, as its kubelet does when the containers have ended. */
  finish: () => Promise<void>;
}

/** A ready pod with the label `app: <name>`, unless `labels` has another. */
export async function createPod(
  api: ApiClient,
  name: string,
  { namespace, nodeName, phase = 'Running', owner, labels, annotations, spec }: PodOptions,
): Promise<TestPod> {
  const pods = `/api/v1/namespaces/${namespace}/pods`;
  const path = `${pods}/${name}`;
  const controller = { apiVersion: 'apps/v1', kind: owner, name, uid: name, controller: true };
  await api.create(pods, {
    metadata: {
      name,
      labels: { app: name, ...labels },
      annotations,
      ownerReferences: owner && [controller],
    },
    spec: { nodeName, containers: [{ name: 'main', image: 'example.invalid/app' }], ...spec },
  });
  const conditions = [{ type: 'Ready', status: phase === 'Running' ? 'True' : 'False' }];
  await api.patch(`${path}/status`, { status: { phase, conditions } });

  const grace = async () => (await api.get<StoredPod>(path)).metadata.deletionGracePeriodSeconds;
  return {
    state: () =>
      grace().then(
        (seconds) => (seconds === undefined ? 'running' : 'stopping'),
        (error: unknown) => {
          if (error instanceof ApiError && error.status === 404) return 'gone';
          throw error;
        },
      ),
    stopping: () => waitFor(`pod ${name} to be told to stop`, grace, { timeoutMs: 40_000 }),
    async finish() {
      await api.delete(path, { gracePeriodSeconds: 0 });
    },
  };
}

/** A budget over the pod `app`, which allows no disruption until it is told to. */
export async function createBudget(
  api: ApiClient,
  { namespace, app }: { namespace: string; app: string },
): Promise<{ allow: (disruptions: number) => Promise<void> }> {
  const budgets = `/apis/policy/v1/namespaces/${namespace}/poddisruptionbudgets`;
  const { metadata } = await api.create(budgets, {
    metadata: { generateName: `${app}-` },
    spec: { minAvailable: 1, selector: { matchLabels: { app } } },
  });
  async function allow(disruptionsAllowed: number) {
    const healthy = 1 + disruptionsAllowed;
    const counts = { desiredHealthy: 1, currentHealthy: healthy, expectedPods: healthy };
    const status = { observedGeneration: metadata.generation, disruptionsAllowed, ...counts };
    await api.patch(`${budgets}/${metadata.name}/status`, { status });
  }
  await allow(0);
  return { allow };
}

export interface NodeEvent {
  type: string;
  reason: string;
  message: string;
  involvedObject: { uid: string };
}

/** In no particular order. */
export async function eventsOfNode(api: ApiClient, name: string): Promise<NodeEvent[]> {
  const selector = `involvedObject.kind=Node,involvedObject.name=${name}`;
  return (await api.get<{ items: NodeEvent[] }>(`/api/v1/events?fieldSelector=${selector}`)).items;
}

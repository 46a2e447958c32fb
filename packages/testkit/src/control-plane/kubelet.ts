// What kubelets do for pods, with no containers: the rest is the real scheduler's and controllers'.
import { setTimeout as sleep } from 'node:timers/promises';
import type { KubeObject } from '../objects.ts';
import { ApiError, type ApiClient } from './api-client.ts';
import { keepWatching } from './keep-watching.ts';

const PACE_ANNOTATION = 'testkit.example.com/pace';

export interface Pace {
  /** From its binding until it is Ready. */
  startMs: number;
  /** From SIGTERM until it exits, if its grace period lasts that long. */
  stopMs?: number;
  /** From Ready until it succeeds. Without this it runs until it is stopped. */
  runMs?: number;
}

/** The annotations by which a pod keeps a pace of its own. */
export const paced = (pace: Partial<Pace>) => ({ [PACE_ANNOTATION]: JSON.stringify(pace) });

export type StoredPod = KubeObject & {
  metadata: { deletionTimestamp?: string; deletionGracePeriodSeconds?: number };
};

const pathOf = ({ metadata }: KubeObject) =>
  `/api/v1/namespaces/${metadata.namespace ?? ''}/pods/${metadata.name}`;

const hasEnded = ({ status }: KubeObject) =>
  status?.phase === 'Succeeded' || status?.phase === 'Failed';

/** The pod has gone, or another has its name. */
const isGone = (error: unknown) =>
  error instanceof ApiError &&
  ([404, 409].includes(error.status) || error.message.includes('metadata.uid'));

const remove = (api: ApiClient, pod: KubeObject) =>
  api.delete(pathOf(pod), { gracePeriodSeconds: 0, preconditions: { uid: pod.metadata.uid } });

function report(api: ApiClient, pod: KubeObject, phase: string, more: object = {}) {
  const ready = phase === 'Running' ? 'True' : 'False';
  const conditions = [{ type: 'Ready', status: ready, lastTransitionTime: new Date() }];
  const patch = { metadata: { uid: pod.metadata.uid }, status: { phase, conditions, ...more } };
  return api.patch(`${pathOf(pod)}/status`, patch, 'strategic');
}

/** Gives a Node the room that the scheduler looks for. */
export async function giveCapacity(api: ApiClient, nodeName: string, cpu = '4'): Promise<void> {
  const capacity = { cpu, memory: '16Gi', pods: '110' };
  const status = { capacity, allocatable: capacity };
  await api.patch(`/api/v1/nodes/${nodeName}/status`, { status });
}

/**
 * Starts, ends and removes the pods of a namespace, or all, on whichever node. Resolves with the way
 * to stop it, which throws if a write has failed.
 */
export async function startStandInKubelet(
  api: ApiClient,
  { namespace, ...usual }: Pace & { namespace?: string },
): Promise<() => Promise<void>> {
  /** What each pod is about to do. A later step calls off the one before. */
  const steps = new Map<string | undefined, { name: string; timer: AbortController }>();
  const busy = new Set<Promise<unknown>>();
  const failures: unknown[] = [];
  let addresses = 0;

  function take(pod: KubeObject, name: string, step: (signal: AbortSignal) => Promise<unknown>) {
    const before = steps.get(pod.metadata.uid);
    if (before?.name === name) return;
    before?.timer.abort();
    const timer = new AbortController();
    steps.set(pod.metadata.uid, { name, timer });
    const work = step(timer.signal)
      .catch((error: unknown) => timer.signal.aborted || isGone(error) || failures.push(error))
      .finally(() => busy.delete(work));
    busy.add(work);
  }

  async function run(pod: KubeObject, { startMs, runMs }: Pace, signal: AbortSignal) {
    const startTime = new Date();
    await sleep(startMs, undefined, { signal });
    addresses += 1;
    const podIP = `10.244.${(addresses >> 8) % 256}.${addresses % 256}`;
    await report(api, pod, 'Running', { startTime, podIP, podIPs: [{ ip: podIP }] });
    if (runMs === undefined) return;
    await sleep(runMs, undefined, { signal });
    await report(api, pod, 'Succeeded');
  }

  async function stop(pod: StoredPod, { stopMs = 0 }: Pace, signal: AbortSignal) {
    const graceMs = (pod.metadata.deletionGracePeriodSeconds ?? 0) * 1000;
    if (!hasEnded(pod)) {
      await sleep(Math.min(stopMs, graceMs), undefined, { signal });
      // A Job goes by the phase.
      if (pod.spec?.restartPolicy !== 'Always') await report(api, pod, 'Failed');
    }
    await remove(api, pod);
  }

  const pods = namespace ? `/api/v1/namespaces/${namespace}/pods` : '/api/v1/pods';
  const stopWatching = await keepWatching(api, pods, ({ type, object }) => {
    const pod = object as StoredPod;
    const { uid, annotations, deletionTimestamp } = pod.metadata;
    const pace = { ...usual, ...(JSON.parse(annotations?.[PACE_ANNOTATION] ?? '{}') as object) };
    if (type === 'DELETED') {
      steps.get(uid)?.timer.abort();
      steps.delete(uid);
    } else if (pod.spec?.nodeName && deletionTimestamp) {
      take(pod, `stop by ${deletionTimestamp}`, (signal) => stop(pod, pace, signal));
    } else if (pod.spec?.nodeName && pod.status?.phase === 'Pending') {
      take(pod, 'run', (signal) => run(pod, pace, signal));
    }
  });
  return async () => {
    stopWatching();
    for (const { timer } of steps.values()) timer.abort();
    await Promise.all(busy);
    if (failures.length > 0) throw new AggregateError(failures, 'The stand-in kubelet failed');
  };
}

/**
 * Removes a Node and its pods at once, which a cluster takes about a minute for when a machine dies.
 * Gives the pods that still ran.
 */
export async function killMachine(api: ApiClient, nodeName: string): Promise<StoredPod[]> {
  await api.delete(`/api/v1/nodes/${nodeName}`);
  const { items } = await api.get<{ items: StoredPod[] }>(
    `/api/v1/pods?fieldSelector=spec.nodeName=${nodeName}`,
  );
  const end = async (pod: StoredPod) => {
    try {
      if (!hasEnded(pod)) await report(api, pod, 'Failed');
      await remove(api, pod);
    } catch (error) {
      if (!isGone(error)) throw error;
    }
  };
  await Promise.all(items.map(end));
  return items.filter((pod) => !hasEnded(pod));
}

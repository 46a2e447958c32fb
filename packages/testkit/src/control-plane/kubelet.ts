// What kubelets do for pods, with no containers: the rest is the real scheduler's and controllers'.
import { setTimeout as sleep } from 'node:timers/promises';
import type { KubeObject } from '../objects.ts';
import { ApiError, type ApiClient } from './api-client.ts';
import { keepWatching } from './keep-watching.ts';

/** Gives a Node the room that the scheduler looks for. */
export async function giveCapacity(api: ApiClient, nodeName: string): Promise<void> {
  const capacity = { cpu: '4', memory: '16Gi', pods: '110' };
  const status = { capacity, allocatable: capacity };
  await api.patch(`/api/v1/nodes/${nodeName}/status`, { status });
}

/**
 * Reports each of a namespace's pods as running and ready, `startMs` after it is bound, and removes
 * each that is deleted. Resolves with the way to stop it, which throws if a write has failed.
 */
export async function startStandInKubelet(
  api: ApiClient,
  { namespace, startMs }: { namespace: string; startMs: number },
): Promise<() => Promise<void>> {
  const pods = `/api/v1/namespaces/${namespace}/pods`;
  const begun = new Map<string, Promise<unknown>>();
  const failures: unknown[] = [];
  const once = (key: string, work: () => Promise<unknown>) => {
    if (begun.has(key)) return;
    const note = (error: unknown) => {
      if (!(error instanceof ApiError && error.status === 404)) failures.push(error);
    };
    begun.set(key, work().catch(note));
  };

  const stopWatching = await keepWatching(api, pods, ({ type, object }) => {
    const { metadata, spec } = object as KubeObject & { metadata: { deletionTimestamp?: string } };
    if (type === 'DELETED' || !spec?.nodeName) return;
    const path = `${pods}/${metadata.name}`;
    if (metadata.deletionTimestamp) {
      once(`stop ${metadata.uid}`, () => api.delete(path, { gracePeriodSeconds: 0 }));
      return;
    }
    once(`start ${metadata.uid}`, async () => {
      await sleep(startMs);
      const status = { phase: 'Running', conditions: [{ type: 'Ready', status: 'True' }] };
      await api.patch(`${path}/status`, { status }, 'strategic');
    });
  });
  return async () => {
    stopWatching();
    await Promise.all(begun.values());
    if (failures.length > 0) throw new AggregateError(failures, 'The stand-in kubelet failed');
  };
}

// Judges a drain as a client would: by whether a Service has anywhere to send a request.
import type { KubeObject } from '../objects.ts';
import type { ApiClient } from './api-client.ts';
import { keepWatching } from './keep-watching.ts';

interface Endpoint {
  conditions: { ready?: boolean };
  nodeName?: string;
  targetRef?: { uid: string };
}

type EndpointSlice = KubeObject & { endpoints?: Endpoint[] | null };

interface Service {
  /** The ready endpoints in each of its EndpointSlices. */
  slices: Map<string, Endpoint[]>;
  darkMs: number;
  darkSince?: number | undefined;
}

export interface EndpointJudge {
  /** How many ready endpoints a Service has now. */
  ready: (service: string) => number;
  /** The node of each. */
  nodesOf: (service: string) => (string | undefined)[];
  /** Whether a pod is among the ready endpoints of any. */
  lists: (podUid: string | undefined) => boolean;
  /** The Services that have been without a ready endpoint since their first, and for how long. */
  darkSeconds: () => Record<string, number>;
  stop: () => void;
}

const readyIn = (service: Service | undefined) => [...(service?.slices.values() ?? [])].flat();

/** Follows the EndpointSlices that the real controller manager writes in a namespace. */
export async function judgeEndpoints(api: ApiClient, namespace: string): Promise<EndpointJudge> {
  const services = new Map<string, Service>();
  const path = `/apis/discovery.k8s.io/v1/namespaces/${namespace}/endpointslices`;
  const stop = await keepWatching(api, path, ({ type, object }) => {
    const { metadata, endpoints } = object as EndpointSlice;
    const name = metadata.labels?.['kubernetes.io/service-name'] ?? '';
    const service = services.get(name) ?? { slices: new Map<string, Endpoint[]>(), darkMs: 0 };
    services.set(name, service);
    const wasUp = readyIn(service).length > 0;
    const ready = type === 'DELETED' ? [] : endpoints?.filter(({ conditions }) => conditions.ready);
    service.slices.set(metadata.name, ready ?? []);

    const isUp = readyIn(service).length > 0;
    if (wasUp && !isUp) service.darkSince = performance.now();
    if (isUp && service.darkSince !== undefined) {
      service.darkMs += performance.now() - service.darkSince;
      service.darkSince = undefined;
    }
  });

  const secondsOf = ({ darkMs, darkSince }: Service) =>
    (darkMs + (darkSince === undefined ? 0 : performance.now() - darkSince)) / 1000;
  return {
    stop,
    ready: (name) => readyIn(services.get(name)).length,
    nodesOf: (name) => readyIn(services.get(name)).map(({ nodeName }) => nodeName),
    lists: (uid) =>
      [...services.values()].flatMap(readyIn).some(({ targetRef }) => targetRef?.uid === uid),
    darkSeconds: () =>
      Object.fromEntries(
        [...services]
          .map(([name, service]) => [name, secondsOf(service)] as const)
          .filter(([, seconds]) => seconds > 0),
      ),
  };
}

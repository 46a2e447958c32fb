// Workloads for the real controller manager to run, as manifests.
import { paced, type Pace } from './kubelet.ts';

export interface WorkloadOptions extends Partial<Pace> {
  namespace: string;
  name: string;
  /** Added to the pod's spec. */
  pod?: object;
  /** What each pod requests. */
  cpu?: string;
}

export interface ServiceOptions extends WorkloadOptions {
  kind?: 'Deployment' | 'StatefulSet';
  replicas?: number;
  /** Added to the workload's spec. */
  spec?: object;
  budget?: { minAvailable: number | string } | { maxUnavailable: number | string };
}

function templateOf({ name, pod, cpu = '100m', startMs, stopMs, runMs }: WorkloadOptions) {
  const main = { name: 'main', image: `example.invalid/${name}`, resources: { requests: { cpu } } };
  return {
    metadata: { labels: { app: name }, annotations: paced({ startMs, stopMs, runMs }) },
    spec: { containers: [main], ...pod },
  };
}

/** A workload, its Service and its budget, all of one name. Its pods have the label `app: <name>`. */
export function serviceManifests(options: ServiceOptions): object[] {
  const { namespace, name, kind = 'Deployment', replicas = 1, spec, budget } = options;
  const metadata = { namespace, name };
  const selector = { matchLabels: { app: name } };
  const template = templateOf(options);
  const service = { clusterIP: 'None', selector: selector.matchLabels, ports: [{ port: 80 }] };
  const disruptions = { apiVersion: 'policy/v1', kind: 'PodDisruptionBudget', metadata };
  return [
    { apiVersion: 'apps/v1', kind, metadata, spec: { replicas, selector, template, ...spec } },
    { apiVersion: 'v1', kind: 'Service', metadata, spec: service },
    ...(budget ? [{ ...disruptions, spec: { selector, ...budget } }] : []),
  ];
}

/** A Job of one pod that is not tried again, so that it fails if its pod is killed. */
export function jobManifest(options: WorkloadOptions & { runMs: number }): object {
  const { namespace, name, pod } = options;
  const template = templateOf({ ...options, pod: { restartPolicy: 'Never', ...pod } });
  return {
    apiVersion: 'batch/v1',
    kind: 'Job',
    metadata: { namespace, name },
    spec: { backoffLimit: 0, template },
  };
}

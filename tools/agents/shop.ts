// Six ordinary services and a Job, and what the loss of their machines costs them.
import {
  conditionOf,
  jobManifest,
  judgeEndpoints,
  killMachine,
  serviceManifests,
  startStandInKubelet,
  waitFor,
  type KubeObject,
  type ServiceOptions,
} from '@bellwether/testkit';
import type { Pool } from './pool.ts';

type Service = Omit<ServiceOptions, 'namespace'> & { startMs: number };

const SERVICES: Service[] = [
  { name: 'web', startMs: 15_000 },
  { name: 'cart', replicas: 3, startMs: 10_000 },
  {
    name: 'dns',
    replicas: 2,
    startMs: 5000,
    spec: { strategy: { rollingUpdate: { maxUnavailable: 1 } } },
  },
  { name: 'api', startMs: 15_000, budget: { minAvailable: 1 } },
  { name: 'checkout', startMs: 10_000, budget: { maxUnavailable: 0 } },
  { name: 'db', kind: 'StatefulSet', replicas: 2, startMs: 10_000 },
];
const STOP_MS = 2000;
const GRACE_SECONDS = 30;
const JOB_MS = 60_000;
const longWait = { timeoutMs: 300_000 };

export interface Cost {
  /** The Services that had no ready endpoint, and for how long. */
  darkSeconds: Record<string, number>;
  /** Its pods that still ran when their machine went. */
  died: string[];
  jobsKilled: string[];
}

export const total = (seconds: Record<string, number>): number =>
  Object.values(seconds).reduce((sum, each) => sum + each, 0);

/** With no metrics it only holds the count, which a drain that raised `replicas` would fight. */
const autoscaler = (namespace: string, name: string) => ({
  apiVersion: 'autoscaling/v2',
  kind: 'HorizontalPodAutoscaler',
  metadata: { namespace, name },
  spec: { scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name }, maxReplicas: 1 },
});

const endOf = (job: KubeObject) =>
  ['Complete', 'Failed'].find((type) => conditionOf(job, type)?.status === 'True');

/**
 * Resolves once all run on the nodes that the pool has now, and the Jobs have just begun. `speed`
 * divides every time that a pod takes.
 */
export async function openShop(
  { plane, where, onCleanup }: Pick<Pool, 'plane' | 'where' | 'onCleanup'>,
  { speed = 1, copies = 1 } = {},
) {
  const { namespace } = where;
  const pod = { ...where.pod, terminationGracePeriodSeconds: Math.ceil(GRACE_SECONDS / speed) };
  const suffixes = Array.from({ length: copies }, (_, copy) => (copies > 1 ? `-${copy}` : ''));
  const services = suffixes.flatMap((suffix) =>
    SERVICES.map(({ name, startMs, ...rest }) => ({
      ...rest,
      name: name + suffix,
      startMs: startMs / speed,
    })),
  );
  onCleanup(await startStandInKubelet(plane, { namespace, startMs: 0, stopMs: STOP_MS / speed }));
  const judge = await judgeEndpoints(plane, namespace);
  onCleanup(judge.stop);
  const whole = () =>
    waitFor(
      'every Service to have all its endpoints',
      () => services.every(({ name, replicas = 1 }) => judge.ready(name) === replicas),
      longWait,
    );
  const jobsAre = (what: string, test: (job: KubeObject) => unknown) =>
    waitFor(
      `the Jobs to ${what}`,
      async () => {
        const { items = [] } = await plane.get(`/apis/batch/v1/namespaces/${namespace}/jobs`);
        return items.every(test) && items;
      },
      longWait,
    );

  await plane.apply([
    ...services.flatMap((service) => serviceManifests({ ...service, namespace, pod })),
    ...suffixes.map((suffix) => autoscaler(namespace, `api${suffix}`)),
  ]);
  await whole();
  const runMs = JOB_MS / speed;
  await plane.apply(
    suffixes.map((suffix) => jobManifest({ namespace, pod, name: `report${suffix}`, runMs })),
  );
  await jobsAre('run', (job) => job.status?.ready === 1 || endOf(job));

  return {
    judge,
    /** Takes the machines away, and waits until the shop has recovered. */
    async lose(nodes: readonly { name: string }[]): Promise<Cost> {
      const killed = await Promise.all(nodes.map(({ name }) => killMachine(plane, name)));
      const died = killed.flat().filter(({ metadata }) => metadata.namespace === namespace);
      const jobs = await jobsAre('end', endOf);
      // The EndpointSlices may not yet show the loss.
      const gone = died.map(({ metadata }) => metadata.uid);
      await waitFor(
        'the dead pods to leave their Services',
        () => !gone.some(judge.lists),
        longWait,
      );
      await whole();
      const nameOf = ({ metadata }: KubeObject) => metadata.name;
      return {
        darkSeconds: judge.darkSeconds(),
        died: died.map(nameOf),
        jobsKilled: jobs.filter((job) => endOf(job) === 'Failed').map(nameOf),
      };
    },
  };
}

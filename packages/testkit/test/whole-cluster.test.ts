// The stand-in kubelet and the judge, with the real scheduler and controller manager.
import { afterAll, beforeAll, describe, test } from 'vitest';
import {
  conditionOf,
  giveCapacity,
  jobManifest,
  judgeEndpoints,
  killMachine,
  serviceManifests,
  startControlPlane,
  startStandInKubelet,
} from '../src/index.ts';

let plane, stopKubelet;
beforeAll(async () => {
  plane = await startControlPlane({ controllers: true, audit: false });
  stopKubelet = await startStandInKubelet(plane, { startMs: 0 });
});
afterAll(async () => {
  await stopKubelet?.();
  await plane?.stop();
});

/** A namespace whose pods run on the one Node of its name. */
async function site({ onTestFinished }) {
  const namespace = await plane.createNamespace();
  await plane.createNode(namespace);
  await giveCapacity(plane, namespace);
  const judge = await judgeEndpoints(plane, namespace);
  onTestFinished(judge.stop);
  const pod = { nodeSelector: { 'kubernetes.io/hostname': namespace } };
  const pods = `/api/v1/namespaces/${namespace}/pods`;
  async function outcome(name) {
    const job = await plane.get(`/apis/batch/v1/namespaces/${namespace}/jobs/${name}`);
    return ['Complete', 'Failed'].find((type) => conditionOf(job, type)?.status === 'True');
  }
  return { where: { namespace, pod }, judge, pods, outcome };
}

describe.concurrent('a whole cluster', () => {
  test('is dark from the end of a sole pod until its replacement has started', async (context) => {
    const { expect } = context;
    const { where, judge, pods } = await site(context);
    await plane.apply([
      ...serviceManifests({ ...where, name: 'web', startMs: 1000, stopMs: 25_000 }),
      ...serviceManifests({ ...where, name: 'bystander' }),
    ]);
    await expect.poll(() => [judge.ready('web'), judge.ready('bystander')]).toEqual([1, 1]);
    expect(judge.darkSeconds()).toEqual({});

    await plane.delete(`${pods}?labelSelector=app=web`);
    await expect.poll(() => judge.ready('web')).toBe(0);
    await expect.poll(() => judge.ready('web')).toBe(1);
    const dark = judge.darkSeconds();
    expect(Object.keys(dark)).toEqual(['web']);
    expect(dark.web).toBeGreaterThan(0.5);
    // The old pod is still stopping.
    expect((await plane.get(`${pods}?labelSelector=app=web`)).items).toHaveLength(2);
    expect(judge.darkSeconds()).toEqual(dark);
  });

  test('lets a Job end, and fails one whose machine dies', async (context) => {
    const { expect } = context;
    const { where, outcome } = await site(context);
    await plane.apply([
      jobManifest({ ...where, name: 'long', runMs: 600_000 }),
      jobManifest({ ...where, name: 'short', runMs: 500 }),
    ]);
    await expect.poll(() => outcome('short')).toBe('Complete');
    const died = await killMachine(plane, where.namespace);
    expect(died.map(({ metadata }) => metadata.labels.app)).toEqual(['long']);
    await expect.poll(() => outcome('long')).toBe('Failed');
  });
});

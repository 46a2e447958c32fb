// The mirror in an owned object's status.
import { it } from 'vitest';
import { copiedFailure, observed, owned } from '../../../cluster-api/objects.ts';
import { conditionOf, type KubeObject } from '../../../objects.ts';
import { createTenant } from '../../tenant.ts';
import { reading } from '../../watched-check.ts';
import { CLUSTER_NAME, placeCluster, placePool, putCredentials, type Placed } from '../placed.ts';
import { isReady, settle, upstreamWrites, type Subject } from '../subject.ts';

const paused = { metadata: { annotations: { 'cluster.x-k8s.io/paused': '' } } };

export function ownerClauses({ fixture, bound, place }: Subject): void {
  const has = (field: string) => fixture.objects.statusHas(bound.kind, field);
  const isCluster = () => bound === fixture.bindings.cluster;

  it('the status mirrors the check, and a second reconcile writes nothing', async ({ expect }) => {
    const placed = await place(owned);
    const since = expect.any(String) as unknown;
    const conditions = ['Ready', ...bound.conditions].map((type) => ({
      type,
      status: 'True',
      lastTransitionTime: since,
    }));
    expect((await placed.until(isReady)).status).toEqual({
      ready: true,
      ...(has('initialization') && { initialization: { provisioned: true } }),
      ...(has('conditions') && { conditions }),
      ...(!isCluster() && { replicas: 0 }),
    });

    await placed.hurry();
    await settle(placed, bound);
    const before = (await placed.writes()).length;
    await fixture.objects.patch(placed.object, { metadata: { annotations: { touched: 'yes' } } });
    await settle(placed, bound);
    expect((await placed.writes()).slice(before)).toEqual([]);
    expect(await upstreamWrites(placed)).toHaveLength(1);
  });

  it('a status that another keeps reverting is written ever more slowly', async ({ expect }) => {
    const { object, until, eventsOf } = await place(owned);
    const [path, startedAt] = [`${fixture.objects.pathOf(object)}/status`, Date.now()];
    const reverts: number[] = [];
    while ((await eventsOf(object, 'StatusContested')).length === 0) {
      const last = reverts.at(-1) ?? 0;
      await until((latest) => isReady(latest) && Number(latest.metadata.resourceVersion) > last);
      const { metadata } = await fixture.plane.patch(path, { status: { ready: false } });
      reverts.push(Number(metadata.resourceVersion));
    }
    expect(reverts.length).toBeLessThanOrEqual(6);
    expect(Date.now() - startedAt).toBeGreaterThan(2000);
  });

  it('a broken resource lowers Ready, but not `ready`, and is no failure', async ({ expect }) => {
    const placed = await place(owned);
    await placed.until(isReady);
    await placed.hurry();
    placed.put('degraded');
    const check = await placed.check.until(({ status }) => status?.phase === 'Degraded');
    await settle(placed, bound);

    const object = await fixture.objects.get(placed.object);
    expect(object.status?.ready).toBe(true);
    expect(object.status).not.toHaveProperty('failureReason');
    const shown = (it: KubeObject) => [
      reading(it).split(' @ ')[0],
      conditionOf(it, 'Ready')?.message,
    ];
    expect(shown(object)).toEqual(has('conditions') ? shown(check) : ['', undefined]);
    expect(await upstreamWrites(placed)).toHaveLength(has('conditions') ? 2 : 1);
  });

  it('once ready, trouble with credentials or reach shows on the check alone', async ({
    expect,
  }) => {
    const placed = await place(owned);
    const { tenant, check } = placed;
    await placed.until(isReady);
    await placed.hurry();

    const heal = tenant.failReads({ kind: 'status', status: 500 });
    await check.until('Unknown/CloudUnreachable');
    heal();
    await putCredentials(fixture, tenant, { data: tenant.secretDataWith('mistaken') });
    await check.until('False/Error/Unauthenticated');
    await expect.poll(() => placed.eventsOf(placed.object, 'Unauthenticated')).not.toEqual([]);
    await putCredentials(fixture, tenant);
    await check.until('True');
    await settle(placed, bound);
    expect(await upstreamWrites(placed)).toHaveLength(1);
  });

  it('a failure is set, cleared when fixed, and cleared from the parent', async ({ expect }) => {
    const tenant = await createTenant(fixture);
    await putCredentials(fixture, tenant, { data: tenant.secretDataWith('mistaken') });
    const cluster = await placeCluster(fixture, tenant, isCluster() ? owned : {});
    const placed = isCluster() ? cluster : await placePool(fixture, tenant, owned);
    const check = await placed.check.until('False/Error/Unauthenticated');
    const failed = await placed.until(
      (object) => object.status?.failureReason ?? reading(object).startsWith('False/Error'),
    );
    const { ready, failureReason, failureMessage } = failed.status ?? {};
    const mayFail = isCluster() || placed.parent.apiVersion.endsWith('/v1beta1');
    expect([ready, failureReason, failureMessage]).toEqual(
      has('failureReason') && mayFail
        ? [false, 'InvalidConfiguration', check.status?.failureMessage]
        : [false, undefined, undefined],
    );

    const copy = copiedFailure(placed.object);
    await fixture.objects.plantFailure(placed.parent, copy);
    await putCredentials(fixture, tenant);
    const { status = {} } = await placed.until(isReady);
    expect(Object.keys(status).filter((field) => field.startsWith('failure'))).toEqual([]);
    await expect.poll(() => fixture.objects.failureOf(placed.parent)).toEqual({});
  });

  const clusterOf = ({ tenant: { namespace } }: Placed) =>
    fixture.objects.pathOf({ kind: 'Cluster', metadata: { namespace, name: CLUSTER_NAME } });

  const holds: Record<string, (placed: Placed) => Promise<unknown>> = {
    'is paused': ({ object }) => fixture.objects.patch(object, paused),
    'has a paused parent': ({ parent }) => fixture.objects.patch(parent, paused),
    'is of a paused Cluster': (placed) =>
      fixture.plane.patch(clusterOf(placed), { spec: { paused: true } }),
    async 'is being deleted'({ object }) {
      await fixture.objects.patch(object, { metadata: { finalizers: ['test.example/hold'] } });
      await fixture.plane.delete(fixture.objects.pathOf(object));
    },
    'is observed too': ({ object }) => fixture.objects.patch(object, { metadata: observed }),
  };

  for (const [state, hold] of Object.entries(holds)) {
    it(`an owned object that ${state} is never written`, async ({ expect }) => {
      const placed = await place(owned);
      await placed.until(isReady);
      await hold(placed);
      await placed.hurry();
      await settle(placed, bound);
      // An owner would undo both at once.
      await fixture.objects.patchStatus(placed.object, { ready: false });
      await fixture.objects.plantFailure(placed.parent, copiedFailure(placed.object));
      await settle(placed, bound);
      expect(await upstreamWrites(placed)).toHaveLength(1);
    });
  }

  it('the mirror catches up when a pause ends', async ({ expect }) => {
    const placed = await place(owned);
    await placed.until(isReady);
    await fixture.plane.patch(clusterOf(placed), { spec: { paused: true } });
    await placed.hurry();
    await settle(placed, bound);
    expect(isReady(await fixture.objects.patchStatus(placed.object, { ready: false }))).toBe(false);
    await fixture.plane.patch(clusterOf(placed), { spec: { paused: false } });
    await expect.poll(async () => isReady(await fixture.objects.get(placed.object))).toBe(true);
  });
}

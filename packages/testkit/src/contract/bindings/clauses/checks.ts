// The check that an object owns, and the objects that are only read.
import { it } from 'vitest';
import { observed, owned } from '../../../cluster-api/objects.ts';
import type { KubeObject } from '../../../objects.ts';
import { CLUSTER_NAME } from '../placed.ts';
import { RECOVERING } from '../fixture.ts';
import { isReady, settle, upstreamWrites, type Subject } from '../subject.ts';

export function checkClauses({ fixture, bound, place }: Subject): void {
  const patched = (object: KubeObject): KubeObject => {
    const metadata = { namespace: object.metadata.namespace, name: CLUSTER_NAME };
    const { kind } = fixture.bindings.cluster;
    return bound.patchesCluster ? { ...object, kind, metadata } : object;
  };

  it('its check is made, follows its spec, and goes with the label', async ({ expect }) => {
    const { object, check, hurry } = await place(observed);
    const made = await check.until('True');
    const { apiVersion, kind, metadata } = object;
    expect(made.metadata).toMatchObject({
      ownerReferences: [
        { apiVersion, kind, name: metadata.name, uid: metadata.uid, controller: true },
      ],
    });
    expect(made.status?.conditions?.map(({ type }) => type)).toEqual([
      'Ready',
      ...bound.conditions,
    ]);

    await hurry();
    await fixture.objects.patch(patched(object), bound.edit.patch);
    await expect
      .poll(async () => (await fixture.plane.get(check.path)).spec)
      .toMatchObject({ ...bound.edit.checkSpec, interval: '1s' });

    await fixture.objects.patch(object, { metadata: { labels: null } });
    await expect.poll(() => fixture.plane.get(check.path).catch(String)).toContain('answered 404');
  });

  it('a check goes with the label, also when that takes its object out of the selector', async ({
    expect,
  }) => {
    const { object, check } = await place({ labels: { ...observed.labels, ...RECOVERING } });
    await check.until('True');
    await fixture.objects.patch(object, { metadata: { labels: null } });
    await expect.poll(() => fixture.plane.get(check.path).catch(String)).toContain('answered 404');
  });

  it('a check that another keeps deleting is made ever more slowly, with a warning', async ({
    expect,
  }) => {
    const { object, check, eventsOf } = await place(observed);
    const deletedAt: number[] = [];
    for (let uid: string | undefined; deletedAt.length < 4; deletedAt.push(Date.now())) {
      const last = uid;
      ({ uid } = (await check.until(({ metadata }) => metadata.uid !== last)).metadata);
      await fixture.plane.delete(check.path);
    }
    await expect.poll(() => eventsOf(object, 'CheckContested')).toHaveLength(1);
    expect(Math.max(...deletedAt) - Math.min(...deletedAt)).toBeGreaterThan(2000);
  });

  it('a check that is deleted, or an earlier namesake’s, is made anew', async ({ expect }) => {
    const { object, check } = await place(observed);
    const { uid } = (await check.until('True')).metadata;
    await fixture.plane.delete(check.path);
    await check.until(({ metadata }) => metadata.uid !== uid);

    // No garbage collector runs here, so the old object's check is still there.
    await fixture.plane.delete(fixture.objects.pathOf(object));
    const { namespace, name } = object.metadata;
    const again = { namespace, name, ...observed };
    const { metadata } = await fixture.objects.put(bound.kind, again, object.spec ?? {});
    await expect
      .poll(async () => (await fixture.plane.get(check.path)).metadata)
      .toMatchObject({ ownerReferences: [{ uid: metadata.uid }] });
  });

  it('an observed object gets Events, and is never written', async ({ expect }) => {
    const placed = await place(observed);
    await placed.hurry();
    placed.put('degraded');
    await placed.check.until(({ status }) => status?.phase === 'Degraded');
    placed.put('ready');
    await expect.poll(() => placed.eventsOf(placed.object, 'Ready')).toHaveLength(1);
    await settle(placed, bound);
    expect(await upstreamWrites(placed)).toEqual([]);
  });

  it('an object that asks for nothing, or for another manager, is ignored', async ({ expect }) => {
    const ignored = await Promise.all([
      place({}),
      place({ labels: { 'bellwether.dev/observe': 'false' } }),
      place({ annotations: { 'cluster.x-k8s.io/managed-by': 'terraform' } }),
    ]);
    // One watch tells of them all, in order.
    await (await place(observed)).check.until('True');
    for (const { writes, tenant } of ignored)
      expect([await writes(), tenant.reads()]).toEqual([[], 0]);
  });

  it('an object that cannot be bound is told why, once', async ({ expect }) => {
    const { object, check, eventsOf } = await place(observed);
    await check.until('True');
    const complaints = async () =>
      (await eventsOf(object, 'CannotBind')).filter(({ message }) =>
        message.includes(bound.spoil.says),
      );
    await fixture.objects.patch(patched(object), bound.spoil.patch);
    await expect.poll(complaints).toMatchObject([{ type: 'Warning' }]);
    await expect.poll(() => fixture.plane.get(check.path).catch(String)).toContain('answered 404');

    await fixture.objects.patch(object, { metadata: { annotations: { touched: 'yes' } } });
    await (await place(observed)).check.until('True');
    expect(await complaints()).toHaveLength(1);
  });
}

export function neverOwnedClauses({ bound, place }: Subject): void {
  it('an object that asks for an owner is only observed, and told so', async ({ expect }) => {
    const placed = await place(owned);
    await placed.hurry();
    await settle(placed, bound);
    expect(await placed.eventsOf(placed.object, 'OnlyObserved')).toHaveLength(1);
    expect(await upstreamWrites(placed)).toEqual([]);
    expect(placed.history().filter(isReady)).toEqual([]);
  });
}

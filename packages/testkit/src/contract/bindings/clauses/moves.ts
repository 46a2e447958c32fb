// An owned object that goes to another management cluster, or to another shard.
import { it } from 'vitest';
import { owned } from '../../../cluster-api/objects.ts';
import type { KubeObject } from '../../../objects.ts';
import { RECOVERING } from '../fixture.ts';
import { CLUSTER_NAME, putCredentials, type Placed } from '../placed.ts';
import { isReady, settle, type Subject } from '../subject.ts';

const PROVISIONED = 'bellwether.dev/provisioned';

export function moveClauses({ fixture, bound, place }: Subject): void {
  const ofCluster = ({ tenant: { namespace } }: Placed, kind: string) =>
    fixture.objects.pathOf({ kind, metadata: { namespace, name: CLUSTER_NAME } });

  /** Gives the object once it is ready again. `meanwhile` runs while the Cluster is paused. */
  async function move(placed: Placed, meanwhile: () => Promise<unknown>): Promise<KubeObject> {
    const pause = (paused: boolean) =>
      fixture.plane.patch(ofCluster(placed, 'Cluster'), { spec: { paused } });
    await placed.check.until(({ metadata }) => metadata.labels?.[PROVISIONED] === 'true');
    await pause(true);
    await placed.hurry();
    await settle(placed, bound);
    await meanwhile();
    await fixture.objects.move(placed.object, placed.check.path);
    await pause(false);
    return placed.until(
      (moved) => moved.metadata.uid !== placed.object.metadata.uid && isReady(moved),
    );
  }

  it('a move keeps interval and suspend, and the object ready', async ({ expect }) => {
    const placed = await place(owned);
    const { path } = placed.check;
    const { uid } = (
      await move(placed, () => fixture.plane.patch(path, { spec: { suspend: true } }))
    ).metadata;
    expect(await fixture.plane.get(path)).toMatchObject({
      metadata: { ownerReferences: [{ uid }] },
      spec: { interval: '1s', suspend: true },
    });
  });

  it('after a move, trouble with credentials still shows on the check alone', async ({
    expect,
  }) => {
    const placed = await place(owned);
    const { tenant, check } = placed;
    await move(placed, () =>
      putCredentials(fixture, tenant, { data: tenant.secretDataWith('mistaken') }),
    );
    await check.until('False/Error/Unauthenticated');
    await putCredentials(fixture, tenant);
    await check.until('True');
    await settle(placed, bound);
    const isLowered = ({ status }: KubeObject) =>
      Boolean(status?.failureReason) ||
      status?.conditions?.some((condition) => condition.status !== 'True');
    const moved = placed
      .history()
      .filter(({ metadata }) => metadata.uid !== placed.object.metadata.uid);
    expect(moved.filter(isLowered)).toEqual([]);
  });

  it('a check that does not say that its object has been ready learns it', async ({ expect }) => {
    const { check } = await place(owned);
    const { uid } = (await check.until(({ metadata }) => PROVISIONED in (metadata.labels ?? {})))
      .metadata;
    await fixture.plane.patch(check.path, { metadata: { labels: { [PROVISIONED]: null } } });
    await expect
      .poll(async () => (await fixture.plane.get(check.path)).metadata)
      .toMatchObject({ uid, labels: { [PROVISIONED]: 'true' } });
  });

  it('a check follows its object from shard to shard', async ({ expect }) => {
    const placed = await place({ ...owned, labels: RECOVERING });
    await placed.until(isReady);
    await placed.hurry();
    const { uid } = (await fixture.plane.get(placed.check.path)).metadata;
    // The first is no controller's, so only the shard that it leaves can tell the check.
    for (const shard of ['unserved', undefined]) {
      const patch = { metadata: { labels: { shard: shard ?? null } } };
      await fixture.objects.patch(placed.object, patch);
      await fixture.plane.patch(ofCluster(placed, fixture.bindings.cluster.kind), patch);
      await placed.check.until(({ metadata }) => metadata.labels?.shard === shard);
    }
    await fixture.objects.patchStatus(placed.object, { ready: false });
    await expect.poll(async () => isReady(await fixture.objects.get(placed.object))).toBe(true);
    expect(await fixture.plane.get(placed.check.path)).toMatchObject({
      metadata: { uid },
      spec: { interval: '1s' },
    });
  });
}

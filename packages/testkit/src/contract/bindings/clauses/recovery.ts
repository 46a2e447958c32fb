// The copy of a failure that Cluster API leaves on a Cluster or MachinePool.
import { it } from 'vitest';
import { copiedFailure, observed } from '../../../cluster-api/objects.ts';
import { RECOVERING } from '../fixture.ts';
import { settle, upstreamWrites, type Subject } from '../subject.ts';

const recovering = { labels: { ...observed.labels, ...RECOVERING } };

export function recoveryClauses({ fixture, bound, place }: Subject): void {
  it("an observed object's parent stays failed without --recover-clusters", async ({ expect }) => {
    const placed = await place(observed);
    await fixture.objects.plantFailure(placed.parent, copiedFailure(placed.object));
    await placed.hurry();
    await settle(placed, bound);
    expect(await fixture.objects.failureOf(placed.parent)).toEqual(copiedFailure(placed.object));
  });

  it('--recover-clusters clears the copy once all is well, and keeps its text', async ({
    expect,
  }) => {
    const placed = await place(recovering);
    const { object, parent, check } = placed;
    const copy = copiedFailure(object, 'no quota left');
    const expectToStay = async () => {
      await settle(placed, bound);
      expect(await fixture.objects.failureOf(parent)).toEqual(copy);
    };
    await placed.hurry();
    placed.put('degraded');
    await check.until(({ status }) => status?.phase === 'Degraded');
    await fixture.objects.plantFailure(parent, copy);
    await expectToStay();

    // The provider of a kind with failure fields still reports it, though the cloud is fixed.
    const isReported = fixture.objects.statusHas(bound.kind, 'failureMessage');
    if (isReported) {
      await fixture.objects.patchStatus(object, { ready: false, failureMessage: 'no quota left' });
    }
    placed.put('ready');
    await check.until('True');
    if (isReported) {
      await expectToStay();
      await fixture.objects.patchStatus(object, { failureMessage: null });
    }

    await expect.poll(() => fixture.objects.failureOf(parent)).toEqual({});
    await expect.poll(() => placed.eventsOf(parent, 'FailureCleared')).toHaveLength(1);
    const [event] = await placed.eventsOf(parent, 'FailureCleared');
    expect(event?.message).toContain(copy.failureMessage);
    expect(await upstreamWrites(placed)).toEqual([`${fixture.objects.pathOf(parent)}/status`]);
  });

  it('a failure from anywhere else stays', async ({ expect }) => {
    const placed = await place(recovering);
    const { object, parent } = placed;
    await placed.hurry();
    const controlPlane = {
      apiVersion: 'controlplane.cluster.x-k8s.io/v1beta1',
      kind: 'KubeadmControlPlane',
    };
    for (const failure of [
      copiedFailure({ ...object, ...controlPlane }),
      copiedFailure({ ...object, metadata: { name: `${object.metadata.name}-2` } }),
    ]) {
      await fixture.objects.plantFailure(parent, failure);
      await settle(placed, bound);
      expect(await fixture.objects.failureOf(parent)).toEqual(failure);
    }
    // So it was the text that kept them.
    await fixture.objects.plantFailure(parent, copiedFailure(object));
    await expect.poll(() => fixture.objects.failureOf(parent)).toEqual({});
  });
}

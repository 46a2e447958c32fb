// What Cluster API's MachinePool controller needs of an owned pool.
import { it } from 'vitest';
import { owned } from '../../../cluster-api/objects.ts';
import type { KubeObject } from '../../../objects.ts';
import { createTenant } from '../../tenant.ts';
import { reading } from '../../watched-check.ts';
import { placeCluster, placePool, putCredentials } from '../placed.ts';
import { isReady, type Subject } from '../subject.ts';

export function poolClauses({ fixture, place }: Subject): void {
  const outcome = (pool: KubeObject) => fixture.objects.machinePoolOutcome(pool);

  it('its MachinePool runs, and follows the list of provider IDs', async ({ expect }) => {
    const placed = await place(owned);
    await placed.until(isReady);
    for (const providerIDList of [['toy:///1', 'toy:///2'], ['toy:///2'], []]) {
      await fixture.objects.patch(placed.object, { spec: { providerIDList } });
      const pool = await placed.until(({ status }) => status?.replicas === providerIDList.length);
      expect(outcome(pool)).toBe('Running');
      // That takes no verdict.
      await fixture.plane.patch(placed.check.path, { spec: { suspend: true } });
    }
  });

  it("a failure never makes the MachinePool's controller panic", async ({ expect }) => {
    const tenant = await createTenant(fixture);
    await putCredentials(fixture, tenant, { data: tenant.secretDataWith('mistaken') });
    await placeCluster(fixture, tenant, {});
    const placed = await placePool(fixture, tenant, owned);
    await placed.until((pool) => reading(pool).startsWith('False/Error/Unauthenticated'));
    expect(placed.history().map(outcome)).not.toContain('panic');

    // Nor does one that was written before Cluster API was upgraded, whatever the check does.
    await fixture.plane.patch(placed.check.path, { spec: { suspend: true } });
    await fixture.objects.patchStatus(placed.object, { failureReason: 'InvalidConfiguration' });
    await expect
      .poll(async () => outcome(await fixture.objects.get(placed.object)))
      .not.toBe('panic');
  });
}

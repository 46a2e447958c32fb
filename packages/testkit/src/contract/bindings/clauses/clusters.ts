// What holds for a cluster's infrastructure alone.
import { it } from 'vitest';
import { owned } from '../../../cluster-api/objects.ts';
import { ApiError } from '../../../control-plane/api-client.ts';
import { conditionOf, type KubeObject } from '../../../objects.ts';
import { reading } from '../../watched-check.ts';
import { createTenantWithCredentials, ENDPOINT, placeCluster, putCredentials } from '../placed.ts';
import { isReady, settle, upstreamWrites, type Subject } from '../subject.ts';

const WARN_LEVEL = 40;
/** Hundreds of calls, one after another, take long on a busy machine. */
const slow = { timeout: 240_000 };

export function clusterClauses({ fixture, bound, place }: Subject): void {
  const hasConditions = () => fixture.objects.statusHas(bound.kind, 'conditions');

  it('a missing CRD is no error, and one installed later is picked up', async ({ expect }) => {
    const isTrouble = (level: number | string) =>
      typeof level === 'number' ? level >= WARN_LEVEL : !['debug', 'info'].includes(level);
    expect(fixture.logsWithoutCrds).not.toEqual([]);
    expect(fixture.logsWithoutCrds.filter(({ level }) => isTrouble(level))).toEqual([]);
    await putCredentials(fixture, fixture.early.tenant);
    await fixture.early.check.until('True');
  });

  it('it becomes ready only with a control plane endpoint', async ({ expect }) => {
    const placed = await placeCluster(
      fixture,
      await createTenantWithCredentials(fixture),
      owned,
      {},
    );
    await placed.hurry();
    await settle(placed, bound);
    const waiting = await fixture.objects.get(placed.object);
    expect([waiting.status?.ready, reading(waiting)]).toEqual([
      false,
      hasConditions() ? 'False/Warning/WaitingForControlPlaneEndpoint' : '',
    ]);
    await fixture.objects.patch(placed.object, { spec: ENDPOINT });
    await placed.until(isReady);
  });

  it("another controller's fields survive 200 interleaved writes", slow, async ({ expect }) => {
    const placed = await place(owned);
    let latest = await placed.until(isReady);
    const path = `${fixture.objects.pathOf(latest)}/status`;
    const rivalFields = (count: number) => ({
      failureDomains: { rival: { attributes: { count: `${count}` } } },
      condition: {
        type: 'Rival',
        status: 'False',
        message: `${count}`,
        lastTransitionTime: '2026-01-01T00:00:00Z',
      },
    });
    const expectKept = (object: KubeObject, count: number) => {
      const { failureDomains, condition } = rivalFields(count);
      expect(object.status?.failureDomains).toEqual(failureDomains);
      expect(conditionOf(object, 'Rival')).toEqual(hasConditions() ? condition : undefined);
    };

    /** An odd write also spoils the mirror, so that the next one races with its repair. */
    async function write(count: number): Promise<void> {
      const { failureDomains, condition } = rivalFields(count);
      const others = latest.status?.conditions?.filter(({ type }) => type !== 'Rival') ?? [];
      const conditions = hasConditions() ? [...others, condition] : undefined;
      const status = { failureDomains, conditions, ...(count % 2 === 1 && { ready: false }) };
      const metadata = { resourceVersion: latest.metadata.resourceVersion };
      try {
        latest = await fixture.plane.patch(path, { metadata, status });
      } catch (error) {
        if (!(error instanceof ApiError) || error.status !== 409) throw error;
        latest = await fixture.objects.get(latest);
        expectKept(latest, count - 1);
        await write(count);
      }
    }

    for (let count = 1; count <= 200; count += 1) {
      // A change to the check makes the repair no repeat, which would back off and race with nothing.
      const touch = { metadata: { annotations: { count: `${count}` } } };
      if (count % 2 === 1) await fixture.plane.patch(placed.check.path, touch);
      await write(count);
      if (count % 20 > 0) continue;
      const written = Number(latest.metadata.resourceVersion);
      latest = await placed.until(
        (object) => isReady(object) && Number(object.metadata.resourceVersion) >= written,
      );
      expectKept(latest, count);
    }
    expect(reading(latest)).toBe(hasConditions() ? 'True' : '');
    expect((await upstreamWrites(placed)).length).toBeGreaterThan(10);
  });
}

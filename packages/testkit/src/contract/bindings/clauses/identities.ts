// An identity's allowedNamespaces.
import { it } from 'vitest';
import { observed } from '../../../cluster-api/objects.ts';
import { createTenant } from '../../tenant.ts';
import { placeCluster, putCredentials } from '../placed.ts';
import type { BindingFixture } from '../fixture.ts';

const NOT_ALLOWED = 'False/Error/IdentityNotAllowed';

export function identityClauses(fixture: BindingFixture): void {
  /** Its check is probed every five minutes, so only a watch can make it ready in time. */
  async function refused(allowedNamespaces: object | undefined) {
    const tenant = await createTenant(fixture);
    await putCredentials(fixture, tenant, { allowedNamespaces });
    const placed = await placeCluster(fixture, tenant, observed);
    await placed.check.until(NOT_ALLOWED);
    return placed;
  }

  for (const [name, allowed] of Object.entries({
    'no allowedNamespaces': undefined,
    'an empty list': { list: [] },
    'a list of others': { list: ['default'] },
  })) {
    it(`with ${name}, no call is made until the namespace is allowed`, async ({ expect }) => {
      const { tenant, check } = await refused(allowed);
      expect([tenant.signIns(), tenant.reads()]).toEqual([0, 0]);
      await putCredentials(fixture, tenant);
      await check.until('True');
    });
  }

  it('{} allows every namespace, and a withdrawal counts at once', async ({ expect }) => {
    const tenant = await createTenant(fixture);
    await putCredentials(fixture, tenant, { allowedNamespaces: {} });
    const { check } = await placeCluster(fixture, tenant, observed);
    await check.until('True');
    const reads = tenant.reads();
    await putCredentials(fixture, tenant, { allowedNamespaces: { list: ['default'] } });
    await check.until(NOT_ALLOWED);
    expect(tenant.reads()).toBe(reads);
  });

  it("a selector follows the namespace's labels", async ({ expect }) => {
    const { tenant, check } = await refused({ selector: { matchLabels: { tier: 'gold' } } });
    const label = (tier: string) =>
      fixture.plane.patch(`/api/v1/namespaces/${tenant.namespace}`, {
        metadata: { labels: { tier } },
      });
    expect([tenant.signIns(), tenant.reads()]).toEqual([0, 0]);
    await label('gold');
    await check.until('True');
    await label('silver');
    await check.until(NOT_ALLOWED);
  });
}

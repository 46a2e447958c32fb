// What the cloud says about a resource, and what the check makes of it.
import { it } from 'vitest';
import { conditionOf } from '../../objects.ts';
import {
  GRACE_MS,
  isHeld,
  readyTenant,
  showing,
  type ContractFixture,
} from '../contract-fixture.ts';
import { createTenant } from '../tenant.ts';
import { reading } from '../watched-check.ts';

export function outcomeClauses(fixture: ContractFixture): void {
  const { reasons, condition } = fixture.adapter;

  it('ready at once is one write, one sign-in and no Event', async ({ expect }) => {
    const { tenant, check } = await readyTenant(fixture);
    await tenant.moreReads(4);
    const [only] = check.history();
    expect(reading(only, condition)).toBe('True');
    expect(only?.status).toMatchObject({
      phase: 'Provisioned',
      observedGeneration: 1,
      lastOperation: { type: 'Reconcile', state: 'Succeeded', progress: 100 },
    });
    expect([await check.writes(), tenant.signIns()]).toEqual([1, 1]);
    expect(await tenant.events()).toEqual([]);
  });

  it('pending while absent or on its way; degraded if lost once ready', async ({ expect }) => {
    const tenant = await createTenant(fixture);
    tenant.put('absent');
    const check = await tenant.addCheck('main');
    const absent = await check.until(`False/Warning/${reasons.absent}`);
    expect(absent.status).toMatchObject({
      phase: 'Provisioning',
      lastOperation: { type: 'Create', state: 'Processing' },
    });

    tenant.put('pending');
    await check.until(`False/Warning/${reasons.pending}`);
    tenant.put('ready');
    await check.until('True');
    tenant.put('absent');
    expect((await check.until(`False/Error/${reasons.absent}`)).status?.phase).toBe('Degraded');
  });

  it('changing never lowers Ready within the grace period', async ({ expect }) => {
    const { tenant, check } = await readyTenant(fixture);
    tenant.put('changing');
    await check.until(isHeld);
    tenant.put('ready');
    await check.until((version) => !isHeld(version));
    expect(check.history().map(showing)).toEqual(['True', 'True (held)', 'True']);
    expect(await tenant.events()).toEqual([]);
  });

  it('changing is pending once the grace period is over', async ({ expect }) => {
    const { tenant, check } = await readyTenant(fixture);
    const began = Date.now();
    tenant.put('changing');
    await check.until(`False/Warning/${reasons.changing}`);
    expect(Date.now() - began).toBeGreaterThanOrEqual(GRACE_MS);
  });

  it('degraded shows at once, needs no person, and heals; each is an Event', async ({ expect }) => {
    const { tenant, check } = await readyTenant(fixture);
    const broken = `False/Error/${reasons.degraded}`;
    tenant.put('degraded');
    const { status } = await check.until(broken);
    expect(status).toMatchObject({ phase: 'Degraded', lastOperation: { state: 'Error' } });
    expect(status).not.toHaveProperty('failureReason');

    tenant.put('ready');
    await check.until('True');
    expect(check.history().map(showing)).toEqual(['True', broken, 'True']);
    await expect
      .poll(async () =>
        (await tenant.events()).map(({ type, reason }) => `${type} ${reason}`).sort(),
      )
      .toEqual(['Normal Ready', `Warning ${reasons.degraded}`]);
  });

  it('terminal for a missing permission, confirmed first, and gone once granted', async ({
    expect,
  }) => {
    const tenant = await createTenant(fixture);
    tenant.setPermitted(false);
    const check = await tenant.addCheck('main');
    const failed = await check.until('False/Error/Unauthorized');
    expect(tenant.signIns()).toBeGreaterThanOrEqual(2);
    expect(conditionOf(failed, 'Stalled')?.status).toBe('True');
    expect(failed.status).toMatchObject({
      phase: 'Failed',
      failureReason: 'Unauthorized',
      lastError: { codes: ['ERR_INFRA_UNAUTHORIZED'] },
    });

    tenant.setPermitted(true);
    expect((await check.until('True')).status).not.toHaveProperty('failureReason');
  });

  it('a permission that is taken from a ready check shows at its next probe', async ({
    expect,
  }) => {
    const tenant = await createTenant(fixture);
    const check = await tenant.addCheck('main');
    await check.until('True');
    tenant.setPermitted(false);
    expect((await check.until('False/Error/Unauthorized')).status?.phase).toBe('Failed');
  });

  it.for(['absent', 'pending', 'degraded'] as const)(
    'a resource that stays %s is one write and one Event',
    async (state, { expect }) => {
      const tenant = await createTenant(fixture);
      tenant.put(state);
      const check = await tenant.addCheck('main');
      await check.until((version) => reading(version).endsWith(reasons[state]));
      await tenant.moreReads(4);
      expect(await check.writes()).toBe(1);
      await expect.poll(tenant.events).toHaveLength(1);
    },
  );

  it('suspend stops the probes and keeps the status, until it is lifted', async ({ expect }) => {
    const [{ tenant, check }, clock] = await Promise.all([
      readyTenant(fixture),
      readyTenant(fixture),
    ]);
    await fixture.plane.patch(check.path, { spec: { suspend: true } });
    // Lets a probe that was already on its way end.
    await clock.tenant.moreReads(3);
    tenant.put('degraded');
    const before = tenant.reads();
    await clock.tenant.moreReads(4);
    expect([tenant.reads(), await check.writes()]).toEqual([before, 1]);

    await fixture.plane.patch(check.path, { spec: { suspend: false } });
    const resumed = await check.until(`False/Error/${reasons.degraded}`);
    expect(resumed.status?.observedGeneration).toBe(3);
  });
}

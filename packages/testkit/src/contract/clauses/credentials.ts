// Passwords and tokens that go wrong, and come right again.
import { it } from 'vitest';
import { conditionOf } from '../../objects.ts';
import { readyTenant, type ContractFixture } from '../contract-fixture.ts';
import { createTenant } from '../tenant.ts';

const REJECTED = 'False/Error/Unauthenticated';

export function credentialClauses(fixture: ContractFixture): void {
  it('a wrong password fails the check; fixing the Secret clears it all at once', async ({
    expect,
  }) => {
    // So long an interval that only the Secret's change can bring the next probe.
    const { tenant, check } = await readyTenant(fixture, { interval: '1h' });
    await tenant.putSecret(tenant.secretDataWith('mistaken'));
    expect((await check.until(REJECTED)).status).toMatchObject({
      failureReason: 'Unauthenticated',
      lastError: { codes: ['ERR_INFRA_UNAUTHENTICATED'] },
    });

    await tenant.putSecret();
    const fixed = await check.until('True');
    const phases = check.history().map(({ status }) => status?.phase);
    expect(phases).toEqual(['Provisioned', 'Failed', 'Provisioned']);
    for (const field of ['failureReason', 'failureMessage', 'lastError']) {
      expect(fixed.status).not.toHaveProperty(field);
    }
    expect(conditionOf(fixed, 'Stalled')).toBeUndefined();
  });

  it('a rejected password is tried once for all the checks of a Secret', async ({ expect }) => {
    const [tenant, clock] = await Promise.all([createTenant(fixture), readyTenant(fixture)]);
    await tenant.putSecret(tenant.secretDataWith('mistaken'));
    await clock.tenant.moreReads(2);
    const checks = await Promise.all(['a', 'b', 'c', 'd'].map((name) => tenant.addCheck(name)));
    await Promise.all(checks.map((check) => check.until(REJECTED)));
    await clock.tenant.moreReads(4);
    expect([tenant.signIns(), tenant.reads()]).toEqual([1, 0]);
    expect(await checks[0]?.writes()).toBe(1);
  });

  it('a revoked token is replaced without a trace in the status', async ({ expect }) => {
    const { tenant, check } = await readyTenant(fixture);
    tenant.revokeTokens();
    await tenant.moreReads(5);
    expect([tenant.signIns(), await check.writes()]).toEqual([2, 1]);
  });

  it('a Secret is waited for, refused while unusable, and taken as echo writes it', async ({
    expect,
  }) => {
    const tenant = await createTenant(fixture);
    const spec = { ...tenant.section, credentialsRef: { name: 'late' }, interval: '1h' };
    const check = await tenant.addCheck('main', spec);
    await check.until('False/Warning/CredentialsNotFound');

    await tenant.putSecret({ unrelated: 'text' }, 'late');
    const { status } = await check.until('False/Error/InvalidCredentials');
    expect(status).toMatchObject({ lastError: { codes: ['ERR_CONFIGURATION_PROBLEM'] } });
    expect(status?.failureMessage).toMatch(new RegExp(Object.keys(tenant.secretData).join('|')));

    const echoed = Object.entries(tenant.secretData).map(
      ([key, text]) => [key, `${text}\n`] as const,
    );
    await tenant.putSecret(Object.fromEntries(echoed), 'late');
    await check.until('True');
  });

  it('no password or token reaches a status, an Event or the log', async ({ expect }) => {
    const { tenant, check } = await readyTenant(fixture);
    const heal = tenant.failReads({
      kind: 'garbage',
      status: 403,
      // Read at each call, since each refusal brings a fresh token.
      get body() {
        const [password, ...tokens] = tenant.secrets();
        return fixture.adapter.refusalBody(`You sent ${[password, tokens.at(-1)].join(' and ')}`);
      },
    });
    await check.until('False/Error/Unauthorized');
    heal();
    await tenant.putSecret(tenant.secretDataWith('mistaken-password'));
    await check.until(REJECTED);
    await expect.poll(async () => (await tenant.events()).length).toBeGreaterThanOrEqual(2);

    const written = JSON.stringify([check.history(), await tenant.events()]);
    // Where a Secret may name any host, that host's words go to the log alone.
    expect(written + fixture.controller.stderr()).toContain('You sent <redacted> and <redacted>');
    for (const secret of [...tenant.secrets(), 'mistaken-password']) {
      expect(written).not.toContain(secret);
      expect(fixture.controller.stderr()).not.toContain(secret);
    }
  });
}

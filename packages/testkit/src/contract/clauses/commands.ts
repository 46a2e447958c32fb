// `check` and `crds`.
import { mkdtemp } from 'node:fs/promises';
import { join } from 'node:path';
import { it } from 'vitest';
import { waitFor } from '../../wait.ts';
import { checkManifest, checksPath } from '../manifests.ts';
import { pipeToCheck, runCheck, scenario } from '../run-check.ts';
import type { ContractFixture } from '../contract-fixture.ts';
import { createTenant } from '../tenant.ts';
import { reading } from '../watched-check.ts';

export function commandClauses(fixture: ContractFixture): void {
  const { adapter } = fixture;
  const degraded = () => scenario(fixture, 'broken', undefined, (a) => a.put('degraded'));

  it("check exits 0 when all are ready, by a Secret or the caller's identity", async ({
    expect,
  }) => {
    const [named, own] = [scenario(fixture, 'named'), scenario(fixture, 'own')];
    const check = { ...own.check, spec: { ...own.check.spec, credentialsRef: undefined } };
    const env = own.account.ambientEnv(await mkdtemp(join(fixture.plane.dir, 'caller-')));
    const { code, list, stdout } = await runCheck(fixture, [...named.objects, check], { env });
    expect(code).toBe(0);
    expect(list).toMatchObject({ kind: 'List', items: [{ kind: adapter.kind }, {}] });
    for (const secret of named.account.secrets()) expect(stdout).not.toContain(secret);
  });

  it('check exits 1 when one is not ready, even if the file says it is', async ({ expect }) => {
    const { secret, check } = degraded();
    const status = { phase: 'Provisioned', conditions: [{ type: 'Ready', status: 'True' }] };
    const objects = [secret, { ...check, status }, ...scenario(fixture, 'fine').objects];
    const { code, stdout } = await pipeToCheck(fixture, objects);
    expect(code).toBe(1);
    expect(stdout).toMatch(new RegExp(`✘ ${adapter.condition} +${adapter.reasons.degraded}`));
    expect(stdout).toContain('1 of 2 ready');
  });

  it('check exits 2 on a mistyped field, with its place and no call', async ({ expect }) => {
    const { account, secret, check } = scenario(fixture, 'typo');
    const mistyped = { ...check, spec: { ...check.spec, intervall: '1m' } };
    const { code, stderr } = await pipeToCheck(fixture, [secret, mistyped]);
    expect(stderr).toMatch(
      /^bellwether-\w+: stdin:3:\d+: spec\.intervall is not a known field.*\n$/,
    );
    expect([code, account.signIns()]).toEqual([2, 0]);
  });

  it('check exits 3 when one needs a person, and does not wait', async ({ expect }) => {
    const denied = scenario(fixture, 'denied', undefined, (a) => a.setPermitted(false));
    const objects = [...denied.objects, ...degraded().objects];
    const { code, checks } = await runCheck(fixture, objects, { flags: ['--wait', '1h'] });
    expect([code, reading(checks.denied)]).toEqual([3, 'False/Error/Unauthorized']);
  });

  it('check --wait tells of its progress, and ends once all are ready', async ({ expect }) => {
    const { account, objects } = scenario(fixture, 'slow', undefined, (a) => a.put('pending'));
    const run = runCheck(fixture, objects, { flags: ['--wait', '50s'] });
    await waitFor('a second probe', () => account.reads() >= 3, { timeoutMs: 40_000 });
    account.put('ready');
    const { code, stderr } = await run;
    expect(code).toBe(0);
    expect(stderr).toContain(`0 of 1 ready (slow/slow: ${adapter.reasons.pending})`);
  });

  it('crds gives a kind whose new checks no tool takes for healthy', async ({ expect }) => {
    const tenant = await createTenant(fixture);
    const { namespace } = tenant;
    const create = (spec: object) =>
      fixture.plane.create(
        checksPath(adapter, namespace),
        checkManifest(adapter, tenant, { namespace, name: 'main' }, spec),
      );
    await expect(create({})).rejects.toThrow('at least one of');
    await expect(create({ ...tenant.section, interval: '500ms' })).rejects.toThrow('at least 1s');

    const { spec, status } = await create({ ...adapter.everySection, suspend: true });
    expect([spec?.interval, status]).toEqual(['5m', { observedGeneration: -1 }]);
    const table = await fixture.plane.kubectl(['get', 'bellwether', '-n', namespace]);
    expect(table).toMatch(/READY +REASON +PHASE +AGE/);
  });
}

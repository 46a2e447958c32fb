// A cloud that cannot be asked.
import { it } from 'vitest';
import { waitFor } from '../../wait.ts';
import type { ContractFault } from '../adapter.ts';
import { checksPath } from '../manifests.ts';
import { runCheck, scenario } from '../run-check.ts';
import {
  GRACE_MS,
  isHeld,
  readyTenant,
  showing,
  type ContractFixture,
} from '../contract-fixture.ts';
import { createTenant } from '../tenant.ts';

const UNREACHABLE = 'Unknown/CloudUnreachable';
const FOREIGN = 'foreign words';

const nonAnswers: ContractFault[] = [
  ...['', 'null', '{}', '[]', `{"note":"${FOREIGN}"}`, `<html>${FOREIGN}</html>`, FOREIGN].map(
    (body) => ({ kind: 'garbage', body }) as const,
  ),
  // A proxy's page: neither an absence nor a refusal by the cloud.
  ...[403, 404, 502].map(
    (status) => ({ kind: 'garbage', status, body: `<html>${FOREIGN}</html>` }) as const,
  ),
  { kind: 'reset' },
  { kind: 'truncated' },
  { kind: 'foreignRedirect' },
];

export function outageClauses(fixture: ContractFixture): void {
  it.for([
    { status: 503, reason: 'CloudUnreachable', codes: undefined },
    { status: 429, reason: 'Throttled', codes: ['ERR_INFRA_RATE_LIMITS_EXCEEDED'] },
  ])(
    'Ready outlasts $status for the grace period, then is Unknown, and never fails',
    async ({ status, reason, codes }, { expect }) => {
      const { tenant, check } = await readyTenant(fixture);
      const began = Date.now();
      const heal = tenant.failReads({ kind: 'status', status });
      const unknown = await check.until(`Unknown/${reason}`);
      expect(Date.now() - began).toBeGreaterThanOrEqual(GRACE_MS);
      expect((unknown.status?.lastError as { codes?: string[] }).codes).toEqual(codes);

      heal();
      await check.until('True');
      const history = check.history();
      expect(history.map(showing)).toEqual(['True', 'True (held)', `Unknown/${reason}`, 'True']);
      expect(history.filter(({ status }) => status?.failureReason)).toEqual([]);
    },
  );

  it('Retry-After: 120 pauses every check of that account, and no other', async ({ expect }) => {
    const [{ tenant, check }, bystander] = await Promise.all([
      readyTenant(fixture),
      readyTenant(fixture),
    ]);
    const heal = tenant.failReads({ kind: 'status', status: 429, retryAfter: 120 });
    await check.until(isHeld);
    heal();
    // Lets a call that was already on its way arrive.
    await bystander.tenant.moreReads(2);
    const before = tenant.reads();
    await (await tenant.addCheck('newcomer')).until('Unknown/Throttled');
    await check.until('Unknown/Throttled');
    await bystander.tenant.moreReads(2);
    expect(tenant.reads()).toBe(before);
    expect(bystander.check.history().map(showing)).toEqual(['True']);
  });

  it.for([
    [503, UNREACHABLE],
    [429, 'Unknown/Throttled'],
    [403, 'False/Error/Unauthorized'],
  ] as const)('the same %i with new request IDs is one write', async (row, { expect }) => {
    const tenant = await createTenant(fixture);
    tenant.failReads({ kind: 'status', status: row[0] });
    const check = await tenant.addCheck('main');
    await check.until(row[1]);
    // A throttled account pauses twice as long after each refusal: 15 s in all before the fifth.
    await tenant.moreReads(1);
    await waitFor('five refusals', () => tenant.reads() >= 5, { timeoutMs: 40_000 });
    expect(await check.writes()).toBe(1);
  });

  it('an outage of the sign-in service is no rejection, and is one write', async ({ expect }) => {
    const tenant = await createTenant(fixture);
    const heal = tenant.failSignIns({ kind: 'status', status: 503 });
    const check = await tenant.addCheck('main');
    await check.until(UNREACHABLE);
    await waitFor('more attempts', () => tenant.signIns() >= 3);
    expect(await check.writes()).toBe(1);
    heal();
    await check.until('True');
  });

  it('an account that hangs holds up no other', async ({ expect }) => {
    const slow = await createTenant(fixture);
    slow.failReads({ kind: 'hang' });
    // More checks than one account gets workers.
    const stuck = await Promise.all(Array.from({ length: 40 }, (_, n) => slow.addCheck(`c${n}`)));
    await waitFor('a call to hang', slow.reads);
    await readyTenant(fixture);
    expect(stuck.flatMap((check) => check.history())).toEqual([]);
    await fixture.plane.delete(checksPath(fixture.adapter, slow.namespace));
  });

  /** Each fault meets the reads of one account, and the sign-in of another. */
  async function checkUnder(faults: readonly ContractFault[], spec?: object, flags: string[] = []) {
    const objects = faults.flatMap((fault, index) =>
      (['failReads', 'failSignIns'] as const).flatMap((fail) => {
        const name = `${fail.toLowerCase()}-${index}`;
        return scenario(fixture, name, spec, (a) => a[fail](fault)).objects;
      }),
    );
    const { list, code, stdout, stderr } = await runCheck(fixture, objects, { flags });
    const verdicts = list.items.flatMap(({ metadata, status }) =>
      (status?.conditions ?? [])
        .filter(({ reason }) => reason !== 'CloudUnreachable')
        .map(({ type, reason = '' }) => `${metadata.name}: ${type} ${reason}`),
    );
    return { code, verdicts, output: stdout + stderr };
  }

  it('a reply that is no answer gives no verdict, and is not repeated', async ({ expect }) => {
    const { code, verdicts, output } = await checkUnder(nonAnswers, fixture.adapter.everySection);
    expect({ code, verdicts }).toEqual({ code: 1, verdicts: [] });
    expect(output).not.toContain(FOREIGN);
    expect(fixture.cloud.calls.count({ service: 'elsewhere' })).toBe(0);
  });

  it('a reply that never ends is cut off', async ({ expect }) => {
    const { code, verdicts, output } = await checkUnder([{ kind: 'huge' }]);
    expect({ code, verdicts }).toEqual({ code: 1, verdicts: [] });
    expect(output).toMatch(/\d+ MiB/);
  });

  it('a call that hangs is given up', async ({ expect }) => {
    const flags = ['--cloud-timeout', '2s'];
    const { code, verdicts, output } = await checkUnder(
      [{ kind: 'hang' }],
      fixture.adapter.everySection,
      flags,
    );
    expect({ code, verdicts }).toEqual({ code: 1, verdicts: [] });
    expect(output).toContain('no answer within 2s');
  });
}

import { setTimeout as sleep } from 'node:timers/promises';
import { runProgram, startControlPlane, startProgram } from '@bellwether/testkit';
import { expect, onTestFinished, test } from 'vitest';
import { checkFor } from '../../simulator/index.ts';
import { main, populate, SECTIONS, useAws } from './harness.ts';

const fixture = useAws();

test('two controllers that disagree on a check back off, and name each other', async () => {
  const plane = await startControlPlane();
  onTestFinished(plane.stop);
  await plane.apply((await runProgram(main, ['crds'])).stdout);
  const account = populate(fixture.aws.addAccount());
  const start = (...flags) => {
    const args = ['controller', '--kubeconfig', plane.kubeconfig, ...flags];
    const program = startProgram(main, args, {
      env: { ...fixture.aws.env, ...account.secretData },
    });
    onTestFinished(program.stop);
  };
  // Only one of them lends its identity to the check.
  start('--selector=team=a', '--ambient-namespaces=default');
  start('--selector=tier=prod');

  const spec = { ...SECTIONS.vpc, credentialsRef: undefined };
  const check = checkFor(account, 'default', 'shared', spec);
  check.metadata.labels = { team: 'a', tier: 'prod' };
  await plane.apply(check);
  const warnings = async () => {
    const { items } = await plane.get('/api/v1/namespaces/default/events');
    return items.flatMap(({ reason, message }) => (reason === 'StatusContested' ? message : []));
  };
  await expect
    .poll(async () => (await warnings()).sort(), { timeout: 40_000 })
    .toEqual([
      expect.stringContaining('"bellwether --selector=team=a"'),
      expect.stringContaining('"bellwether --selector=tier=prod"'),
    ]);

  const writes = async () => (await plane.writes({ name: 'shared', subresource: 'status' })).length;
  const before = await writes();
  await sleep(5000);
  expect((await writes()) - before).toBeLessThanOrEqual(4);
  // The first probe, one more if the other's status arrived during it, and a resync.
  expect(fixture.aws.calls.count({ operation: 'DescribeVpcs' })).toBeLessThanOrEqual(3);
});

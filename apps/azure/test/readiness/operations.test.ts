import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { freePort, runProgram, waitFor } from '@bellwether/testkit';
import { createTenant } from '@bellwether/testkit/contract';
import { describe, expect, it } from 'vitest';
import { main, startController, useCluster } from './harness.ts';

const fixture = useCluster();

function expectOneLine({ code, stderr }, ...parts) {
  expect(stderr).toMatch(/^bellwether-azure: [^\n]+\n$/);
  for (const part of parts) expect(stderr).toContain(part);
  expect(code).toBe(2);
}

async function ended(program) {
  const { code } = await program.exited;
  const lines = program.stderr().split(/(?<=\n)/);
  return { code, stderr: lines.filter((line) => !line.startsWith('{')).join('') };
}

it('serves health and metrics, and exits 0 on SIGTERM with a call in flight', async () => {
  const tenant = await createTenant(fixture);
  const address = `127.0.0.1:${await freePort()}`;
  const controller = startController(fixture, [
    '--namespace',
    tenant.namespace,
    '--listen',
    address,
  ]);
  await (await tenant.addCheck('workers')).until('True');

  const get = (path) => fetch(`http://${address}${path}`);
  const responses = await Promise.all(['/healthz', '/readyz', '/metrics', '/other'].map(get));
  expect(responses.map(({ status }) => status)).toEqual([200, 200, 200, 404]);
  const metrics = await responses[2].text();
  expect(metrics).toMatch(/^bellwether_.*virtualMachineScaleSets\.get/m);
  expect(metrics).toMatch(/^bellwether_.*VMSSReady/m);

  tenant.failReads({ kind: 'hang' });
  await tenant.moreReads(1);
  const began = Date.now();
  expect(await controller.stop()).toEqual({ code: 0, signal: null });
  expect(Date.now() - began).toBeLessThan(5000);
  expect(
    await fixture.plane.writes({ namespace: tenant.namespace, subresource: 'status' }),
  ).toHaveLength(1);
});

// Each has controllers of its own, which watch only its namespace.
describe.concurrent('the controller', () => {
  it('hands over to a standby, which has done nothing until then', async ({
    expect,
    onTestFinished,
  }) => {
    const tenant = await createTenant(fixture);
    const flags = ['--namespace', tenant.namespace, '--leader-elect'];
    flags.push('--leader-elect-namespace', tenant.namespace);
    const check = await tenant.addCheck('workers');
    const leader = startController(fixture, flags, { onTestFinished });
    await check.until('True');

    const user = 'standby';
    const kubeconfig = await fixture.plane.kubeconfigFor({ user, groups: ['system:masters'] });
    startController(fixture, flags, { kubeconfig, onTestFinished });
    await waitFor(
      'the standby',
      async () => (await fixture.plane.requests({ user, resource: 'leases' })).length,
    );
    await tenant.moreReads(2);
    expect(tenant.signIns()).toBe(1);

    expect((await leader.stop()).code).toBe(0);
    tenant.group.scaleSets.set('workers', { state: 'Failed' });
    await check.until('False/Error/VMSSProvisioningStateFailed');
    expect(await fixture.plane.writes({ user, subresource: 'status' })).toHaveLength(1);
  });

  it('probes only what --namespace and --selector select', async ({ expect, onTestFinished }) => {
    const [tenant, other] = await Promise.all([createTenant(fixture), createTenant(fixture)]);
    const [chosen, unlabelled, outside] = await Promise.all([
      tenant.addCheck('chosen'),
      tenant.addCheck('unlabelled'),
      other.addCheck('outside'),
    ]);
    for (const { path } of [chosen, outside]) {
      await fixture.plane.patch(path, { metadata: { labels: { shard: 'a' } } });
    }
    startController(fixture, ['--namespace', tenant.namespace, '--selector', 'shard=a'], {
      onTestFinished,
    });
    await chosen.until('True');
    await tenant.moreReads(1);
    expect([await unlabelled.writes(), await outside.writes()]).toEqual([0, 0]);
  });

  it('names each RBAC rule that it finds missing at work, and carries on once it is granted', async ({
    expect,
    onTestFinished,
  }) => {
    const tenant = await createTenant(fixture);
    const { namespace } = tenant;
    const user = 'modest';
    const kubectl = (line) => fixture.plane.kubectl(['-n', namespace, ...line.split(' ')]);
    async function grant(role, verbs, resources) {
      await kubectl(`create role ${role} --verb=${verbs} --resource=${resources}`);
      await kubectl(`create rolebinding ${role} --role=${role} --user=${user}`);
    }
    await grant('watcher', 'list,watch', 'azurechecks,secrets');
    const check = await tenant.addCheck('workers');
    const kubeconfig = await fixture.plane.kubeconfigFor({ user });
    const controller = startController(fixture, ['--namespace', namespace], {
      kubeconfig,
      onTestFinished,
    });
    await expect
      .poll(controller.stderr)
      .toMatch(/cannot \w+ resource \S+azurechecks\/status.*RBAC/);

    await grant('writer', 'patch,update', 'azurechecks/status');
    const { status } = await check.until('Unknown/SecretUnreadable');
    expect(status.lastError.description).toMatch(/cannot get resource "secrets".*RBAC/);

    await grant('reader', 'get', 'secrets');
    await check.until('True');
    await expect.poll(controller.stderr).toMatch(/cannot create resource \S+events.*RBAC/);
  });

  it('keeps the grace period running across a restart', async ({ expect, onTestFinished }) => {
    const tenant = await createTenant(fixture);
    const flags = ['--namespace', tenant.namespace];
    const first = startController(fixture, flags, { onTestFinished });
    const check = await tenant.addCheck('workers');
    await check.until('True');
    tenant.failReads({ kind: 'status', status: 503 });
    await check.until(({ status }) => status.findings[0].heldSince);
    await first.stop();

    const second = startController(fixture, flags, { onTestFinished });
    await tenant.moreReads(2);
    expect(await check.writes()).toBe(2);
    await second.stop();
    startController(fixture, [...flags, '--grace', '1s'], { onTestFinished });
    await check.until('Unknown/CloudUnreachable');
  });
});

describe('one line, and exit code 2, for', () => {
  it.each([
    [
      ['controller', '--grace', 'soon'],
      ['--grace', 'soon'],
    ],
    [['controller', '--grase', '5m'], ['--grase']],
    [
      ['controller', '--cloud', 'mars'],
      ['--cloud', 'usgov'],
    ],
    [['controller', '--kubeconfig', '/no/kubeconfig'], ['/no/kubeconfig']],
    [['check', '-f', '-', '--arm-endpoint', 'https://127.0.0.1:1'], ['--authority-host']],
    [['check'], ['--file']],
    [['check', '-f', '/no/file.yaml'], ['/no/file.yaml']],
  ])('%j', async (args, parts) => {
    expectOneLine(await runProgram(main, args), ...parts);
  });

  it.each([
    ['broken YAML', 'kind: [AzureCheck\nspec: {'],
    ['no checks', ''],
    ['a check with no spec', 'apiVersion: azure.bellwether.dev/v1alpha1\nkind: AzureCheck'],
  ])('a file with %s', async (_, content) => {
    const file = join(fixture.plane.dir, 'checks.yaml');
    await writeFile(file, content);
    expectOneLine(await runProgram(main, ['check', '-f', file, ...fixture.cloud.flags]), file);
  });

  it('a kubeconfig that is none', async () => {
    const kubeconfig = join(fixture.plane.dir, 'not-a-kubeconfig');
    await writeFile(kubeconfig, 'clusters: [\n');
    expectOneLine(await ended(startController(fixture, [], { kubeconfig })), kubeconfig);
  });

  it('a missing RBAC rule', async () => {
    const kubeconfig = await fixture.plane.kubeconfigFor({ user: 'nobody' });
    expectOneLine(await ended(startController(fixture, [], { kubeconfig })), 'list', 'azurechecks');
  });

  // Last, since it takes the CRD away.
  it('a missing CRD', async () => {
    await fixture.plane.kubectl(['delete', 'crd', 'azurechecks.azure.bellwether.dev']);
    expectOneLine(await ended(startController(fixture)), 'azurechecks', 'bellwether-azure crds');
  });
});

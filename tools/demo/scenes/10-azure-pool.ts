// The life of one node pool: built, locked out, cut off, updated and broken.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { checkFor, checkPath, secretFor, startAzureSimulator } from '@bellwether/azure/simulator';
import { conditionOf, waitFor, type KubeObject } from '@bellwether/testkit';
import type { Scene, SceneContext } from '../scene.ts';

const NAMESPACE = 'azure-demo';
const GRACE = '4s';

const isReady = (check: KubeObject) => conditionOf(check, 'Ready')?.status === 'True';
const isHeld = (check: KubeObject) => isReady(check) && check.status?.lastError !== undefined;
const hasReason = (reason: string) => (check: KubeObject) =>
  conditionOf(check, 'Ready')?.reason === reason;

async function setUp(context: SceneContext) {
  const { plane } = context;
  const azure = await startAzureSimulator();
  context.onCleanup(azure.stop);
  const account = azure.addAccount();
  const scope = account.subscriptionId;

  await plane.apply((await context.run('azure', ['crds'])).stdout);
  await plane.apply([
    { apiVersion: 'v1', kind: 'Namespace', metadata: { name: NAMESPACE } },
    secretFor(account, NAMESPACE),
  ]);
  const flags = ['--kubeconfig', plane.kubeconfig, '--namespace', NAMESPACE, '--grace', GRACE];
  context.start('azure', ['controller', ...flags, ...azure.flags], azure.env);

  const until = (description: string, holds: (check: KubeObject) => boolean, name = 'pool1') =>
    context.until(description, checkPath(NAMESPACE, name), holds);
  const computeCalls = () => azure.calls.count({ scope, service: 'compute' });
  return {
    ...context,
    azure,
    account,
    scope,
    until,
    computeCalls,
    addCheck: (name: string, spec: object) =>
      plane.apply(checkFor(account, NAMESPACE, name, { interval: '1s', ...spec })),
    show: async (...args: Parameters<typeof until>) => context.showCheck(await until(...args)),
    writes: async () =>
      (await plane.writes({ namespace: NAMESPACE, name: 'pool1', subresource: 'status' })).length,
    probes: (count: number) => {
      const target = computeCalls() + count;
      return waitFor('the next probes', () => computeCalls() >= target);
    },
  };
}

type Pool = Awaited<ReturnType<typeof setUp>>;

async function build({ account: { group }, say, addCheck, show, computeCalls }: Pool) {
  say('An AzureCheck names a pool that has no deployments yet.');
  await addCheck('pool1', {
    subnet: { virtualNetwork: 'prod-vnet', name: 'pool1', deployment: 'subnet-pool1' },
    scaleSet: { name: 'nodepool-pool1', deployment: 'nodepool-pool1' },
  });
  await show('a first verdict', hasReason('DeploymentNotFound'));

  say("The subnet is done, and the scale set's deployment is running.");
  group.subnets.set('prod-vnet/pool1', { state: 'Succeeded' });
  group.deployments.set('subnet-pool1', { state: 'Succeeded' });
  group.deployments.set('nodepool-pool1', { state: 'Running' });
  await show('the running deployment', hasReason('DeploymentProvisioningStateRunning'));
  assert.equal(computeCalls(), 0);

  say(`Compute has had ${computeCalls()} calls so far. Now the deployment succeeds.`);
  group.scaleSets.set('nodepool-pool1', { state: 'Succeeded' });
  group.deployments.set('nodepool-pool1', { state: 'Succeeded' });
  await show('the pool to be ready', isReady);
}

async function lockOut({ account, plane, say, show }: Pool) {
  say('Someone puts a wrong client secret in the Secret. That needs a person.');
  await plane.apply(secretFor(account, NAMESPACE, { AZURE_CLIENT_SECRET: 'a-wrong-secret' }));
  await show('the failure', hasReason('Unauthenticated'));

  say('The Secret is fixed, and the failure clears itself.');
  await plane.apply(secretFor(account, NAMESPACE));
  await show('the recovery', isReady);
}

async function update({ account: { group }, say, show, until, probes, writes }: Pool) {
  const before = await writes();
  await probes(2);
  const written = (await writes()) - before;
  assert.equal(written, 0);
  say(`Two more probes of the ready pool make ${written} writes.`);

  say('The scale set goes Updating: an ordinary change, so it stays ready.');
  group.scaleSets.set('nodepool-pool1', { state: 'Updating' });
  await show(
    'the update to be held',
    (check) => isReady(check) && JSON.stringify(check.status?.findings).includes('heldSince'),
  );

  say('It goes Failed, and that shows at once.');
  group.scaleSets.set('nodepool-pool1', { state: 'Failed' });
  await show('the failed scale set', hasReason('VMSSProvisioningStateFailed'));
  group.scaleSets.set('nodepool-pool1', { state: 'Succeeded' });
  await until('the repair', isReady);
}

async function cutOff({ azure, account, scope, addCheck, say, show, until, writes }: Pool) {
  say(`The scale set is repaired. Then ARM answers 503, and Ready holds for --grace ${GRACE}.`);
  const [writesBefore, callsBefore] = [await writes(), azure.calls.count({ scope })];
  const heal = azure.inject({ scope }, { kind: 'status', status: 503 });
  await show('the verdict to be held', isHeld);

  say('After that it reads Unknown, with no failure field.');
  await show('the grace period to end', hasReason('CloudUnreachable'));
  const errors = azure.calls.count({ scope }) - callsBefore;
  say(
    `${errors} errors, each with its own request ID, made ${(await writes()) - writesBefore} writes.`,
  );
  heal();

  account.group.loadBalancers.set('api', { state: 'Succeeded' });
  await addCheck('api', { loadBalancer: { name: 'api' } });
  await until('a second check', isReady, 'api');
  say('ARM is back, but answers a second check of the account with 429 and Retry-After: 120.');
  const throttle = { kind: 'status', status: 429, retryAfter: 120 } as const;
  azure.inject({ scope, operation: 'getLoadBalancer' }, throttle);
  await show('the throttling', isHeld, 'api');
  const paused = azure.calls.count({ scope });
  await sleep(2000);
  say(`Both checks wait: ARM gets ${azure.calls.count({ scope }) - paused} calls in the next 2 s.`);
}

export default {
  title: 'Azure: a node pool becomes ready, and what happens when things go wrong',
  async play(context) {
    const pool = await setUp(context);
    for (const act of [build, lockOut, update, cutOff]) await act(pool);
  },
} satisfies Scene;

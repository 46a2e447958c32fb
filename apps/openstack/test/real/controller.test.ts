// The controller, between the real API server and the real OpenStack.
import { once } from 'node:events';
import { createServer, request } from 'node:http';
import {
  runProgram,
  serveOnLoopback,
  startControlPlane,
  startProgram,
  statusViolations,
  waitFor,
} from '@bellwether/testkit';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { checkFor, checkPath } from '../../simulator/index.ts';
import { main, reading } from '../readiness/harness.ts';
import { revoke, unregister, urls } from './operator.ts';
import { createProject } from './project.ts';
import { LONG_TIMEOUT_ENV, secretWith } from './verdicts.ts';

let plane, controller, project, network, loadBalancer;
beforeAll(async () => {
  plane = await startControlPlane();
  await plane.apply((await runProgram(main, ['crds'])).stdout);
  // With no grace, nothing hides a probe that failed.
  const args = ['controller', '--kubeconfig', plane.kubeconfig, '--grace', '0s'];
  controller = startProgram(main, args, { env: LONG_TIMEOUT_ENV });

  project = await createProject();
  network = { id: (await project.createNetwork()).id };
  loadBalancer = { id: (await project.createLoadBalancer(await project.createSubnet(network))).id };
});
afterAll(async () => {
  await controller?.stop();
  await plane?.stop();
});

/** A namespace with a Secret, and a function that adds a check to it. */
async function createTenant(cloud) {
  const namespace = await plane.createNamespace();
  await plane.apply(secretWith(cloud, namespace));
  return async (name, spec) => {
    await plane.apply(checkFor({}, namespace, name, { interval: '1s', ...spec }));
    onTestFinished(() => plane.delete(checkPath(namespace, name)));
    let latest;
    await plane.watch(checkPath(namespace, name), ({ object }) => (latest = object));
    return {
      writes: async () => (await plane.writes({ namespace, name, subresource: 'status' })).length,
      async until(wanted) {
        await expect.poll(() => reading(latest), { timeout: 90_000 }).toBe(wanted);
        expect(statusViolations(latest.status)).toEqual([]);
        return latest;
      },
    };
  };
}

test('a load-balancer service that the catalog lacks is a failure, until it is added', async () => {
  const register = await unregister('load-balancer');
  onTestFinished(register);
  const addCheck = await createTenant(project.cloudOf());
  const balanced = await addCheck('balanced', { network, loadBalancer });
  const plain = await addCheck('plain', { network });

  const failed = await balanced.until('False/Error/LoadBalancerClientInitFailed');
  expect(failed.status).toMatchObject({
    phase: 'Failed',
    failureReason: 'LoadBalancerClientInitFailed',
    failureMessage: expect.stringContaining('the catalog has no load-balancer service'),
    lastError: { codes: ['ERR_CONFIGURATION_PROBLEM'] },
  });
  expect([reading(failed, 'NetworkReady'), reading(failed, 'Stalled')]).toEqual(['True', 'True']);
  await plain.until('True');

  await register();
  const healed = await balanced.until('True');
  for (const field of ['failureReason', 'failureMessage', 'lastError']) {
    expect(healed.status).not.toHaveProperty(field);
  }
  expect(reading(healed, 'Stalled')).toBe('');
  expect(healed.metadata.generation).toBe(1);
  expect(await plain.writes()).toBe(1);
});

test('a missing role is a failure, until it is granted', async () => {
  const user = await project.createUser(['reader']);
  const check = await (await createTenant(project.cloudOf(user)))('roles', { loadBalancer });
  expect((await check.until('False/Error/Unauthorized')).status.failureReason).toBe('Unauthorized');
  await user.grant('load-balancer_observer');
  expect((await check.until('True')).status).not.toHaveProperty('failureReason');
});

/** Stands before Neutron, and notes each request's token and the status that Neutron gave it. */
async function tapNeutron() {
  const seen = [];
  const tap = await serveOnLoopback(
    createServer(({ url, headers }, response) => {
      const forwarded = request(new URL(urls.network).origin + url, { headers }).end();
      once(forwarded, 'response').then(
        ([reply]) => {
          seen.push({ token: headers['x-auth-token'], status: reply.statusCode });
          reply.pipe(response.writeHead(reply.statusCode, reply.headers));
        },
        () => response.destroy(),
      );
    }),
  );
  onTestFinished(tap.close);
  return { url: tap.url, seen };
}

test('a token revoked between two probes costs nothing', async () => {
  const { url, seen } = await tapNeutron();
  const cloud = project.cloudOf(project.member, {}, { network_endpoint_override: url });
  const check = await (await createTenant(cloud))('revoked', { network });
  await check.until('True');

  const { token } = seen.at(-1);
  await revoke(token);
  const renewed = () => seen.filter((each) => each.token !== token);
  await waitFor('two probes with a new token', () => renewed().length >= 2, { timeoutMs: 90_000 });

  expect(seen.filter(({ status }) => status !== 200)).toEqual([{ token, status: 401 }]);
  expect(await check.writes()).toBe(1);
});

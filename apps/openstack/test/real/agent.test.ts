// The agent, between the real API server and the real Nova.
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { conditionOf, scrape, startControlPlane, startProgram } from '@bellwether/testkit';
import { fleetAgentIdentity, nodeCondition } from '@bellwether/testkit/contract';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { main } from '../readiness/harness.ts';
import { site, urls } from './operator.ts';
import { createProject } from './project.ts';

let plane, project, identity, stopped, deleted, deletedUnseen, bystander;
beforeAll(async () => {
  [plane, project] = await Promise.all([startControlPlane(), createProject()]);
  identity = await fleetAgentIdentity(plane);
  // Nova asks Neutron about each server, which here answers 500 until the project has a network.
  await project.createNetwork();
  async function addNode(region = '') {
    const server = await project.createServer();
    await plane.createNode(server.name, { providerID: `openstack://${region}/${server.id}` });
    return server;
  }
  // One more than a page holds, and the oldest comes last.
  stopped = await addNode(site.region);
  [deleted, deletedUnseen, bystander] = [await addNode(), await addNode(), await addNode()];
}, 300_000);
afterAll(() => plane?.stop());

/** Resolves once it has dealt with its first list. */
async function startAgent(cloud = project.cloudOf()) {
  const file = join(plane.dir, 'clouds.yaml');
  await writeFile(file, JSON.stringify({ clouds: { real: cloud } }));
  const agent = startProgram(main, [
    'agent',
    '--os-cloud=real',
    `--clouds-file=${file}`,
    `--kubeconfig=${await plane.kubeconfigFor(identity)}`,
    '--poll-interval=2s',
    '--cloud-timeout=1m',
    '--listen=127.0.0.1:0',
  ]);
  onTestFinished(agent.stop);
  const polls = async () =>
    (await scrape(agent))['bellwether_polls_total{source="nova",result="ok"}'] ?? 0;
  await expect.poll(polls, { timeout: 90_000 }).toBeGreaterThan(0);
  return agent;
}

const becomes = ({ name }, status) => nodeCondition(plane, name, status);

test("another project's credentials mark nothing", async () => {
  const agent = await startAgent((await createProject()).cloudOf());
  expect((await scrape(agent))['bellwether_unwatched_nodes{reason="NoMachinesListed"}']).toBe(4);
  await agent.stop();
  expect(await plane.writes({ user: identity.user })).toEqual([]);
});

test('a stop marks, and a start clears', async () => {
  await startAgent();
  await stopped.stop();
  expect((await becomes(stopped, 'True')).message).toContain('powered off');
  await stopped.start();
  await becomes(stopped, 'False');
});

test('a deletion marks, also one from before the agent started', async () => {
  await deletedUnseen.delete();
  await startAgent();
  await deleted.delete();
  for (const server of [deletedUnseen, deleted]) {
    expect((await becomes(server, 'True')).message).toContain(`Server ${server.id} is deleted`);
  }
  expect(
    conditionOf(await plane.get(`/api/v1/nodes/${bystander.name}`), 'Terminating'),
  ).toBeUndefined();
});

// A project that is large enough for the agent to rely on this would take minutes to fill.
test('`changes-since` shows a stop, a start and a deletion, and no server that is left alone', async () => {
  async function changesBy(act) {
    // Nova's times are to the second.
    await sleep(2000);
    const since = new Date(Date.now() - 1000).toISOString().replace(/\.\d+/, '');
    await act();
    const url = `${urls.compute}/servers/detail?changes-since=${since}`;
    const { servers } = await project.client.call('GET', url);
    for (const { updated } of servers) expect(updated >= since, updated).toBe(true);
    return servers.map(({ id, status }) => [id, status]);
  }
  expect(await changesBy(() => undefined)).toEqual([]);
  expect(await changesBy(stopped.stop)).toEqual([[stopped.id, 'SHUTOFF']]);
  expect(await changesBy(stopped.start)).toEqual([[stopped.id, 'ACTIVE']]);
  expect(await changesBy(stopped.delete)).toEqual([[stopped.id, 'DELETED']]);
});

import { randomUUID } from 'node:crypto';
import { rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { conditionOf, scrape, startControlPlane, startProgram, waitFor } from '@bellwether/testkit';
import { fleetAgentIdentity, nodeCondition } from '@bellwether/testkit/contract';
import { afterAll, beforeAll, vi } from 'vitest';
import { main, useOpenStack } from '../readiness/harness.ts';

/** Gives each test a project, Nodes and an agent's identity of its own, in one shared cluster. */
export function useFleets(options) {
  vi.setConfig({ testTimeout: 120_000 });
  const fixture = useOpenStack(options);
  let plane;
  beforeAll(async () => void (plane = await startControlPlane()));
  afterAll(() => plane?.stop());

  return async ({ onTestFinished, task }) => {
    const { cloud } = fixture;
    const account = cloud.addAccount();
    const identity = await fleetAgentIdentity(plane);
    const kubeconfig = await plane.kubeconfigFor(identity);
    const file = join(plane.dir, `${identity.user}.yaml`);
    async function saveClouds(text) {
      await writeFile(`${file}.new`, text);
      await rename(`${file}.new`, file);
    }
    await saveClouds(account.cloudsYaml());

    const calls = (operation, { projectId } = account) =>
      cloud.calls.list({ scope: projectId, operation });
    const polls = (project) =>
      calls('listServers', project).filter(({ url }) => url.endsWith('/detail'));

    async function polled(project = account, count = 2) {
      const target = polls(project).length + count;
      await waitFor('the agent to poll', () => polls(project).length >= target, {
        timeoutMs: 40_000,
      });
    }

    /** A server, and a Node that has its ID for a name. */
    async function addNode(server = {}, { region = '', register = true } = {}) {
      const id = randomUUID();
      const path = `/api/v1/nodes/${id}`;
      const node = {
        id,
        path,
        set: (state) => account.servers.set(id, state),
        register: (of = id) => plane.createNode(id, { providerID: `openstack://${region}/${of}` }),
        condition: async (type = 'Terminating') => conditionOf(await plane.get(path), type),
        becomes: (status, type) => nodeCondition(plane, id, status, type),
      };
      node.set(server);
      if (register) await node.register();
      return node;
    }

    function launchAs(command, ...flags) {
      const usual = ['--os-cloud=openstack', `--clouds-file=${file}`, `--kubeconfig=${kubeconfig}`];
      const quick = ['--poll-interval=200ms', '--cloud-qps=1000', '--listen=127.0.0.1:0'];
      const agent = startProgram(main, [command, ...usual, ...quick, ...flags], { env: cloud.env });
      onTestFinished(async () => {
        agent.kill('SIGKILL');
        await agent.exited;
        if (task.result.state === 'fail') console.error(agent.stderr());
      });
      return { ...agent, metric: async (series) => (await scrape(agent))[`bellwether_${series}`] };
    }

    const launch = (...flags) => launchAs('agent', ...flags);

    return {
      plane,
      kubeconfig,
      launchAs,
      cloud,
      account,
      saveClouds,
      calls,
      polls,
      polled,
      addNode,
      launch,
      async start(...flags) {
        const agent = launch(...flags);
        await polled();
        return agent;
      },
      writes: (filter) => plane.writes({ user: identity.user, ...filter }),
    };
  };
}

import { readFileSync } from 'node:fs';
import {
  conditionOf,
  createBudget,
  createPod,
  eventsOfNode,
  morePolls,
  startControlPlane,
  startProgram,
  waitFor,
} from '@bellwether/testkit';
import { afterAll, beforeAll, onTestFinished, vi } from 'vitest';
import { awsAdapter } from '../../simulator/contract-adapter.ts';
import {
  beginTransition,
  resourceId,
  startAwsSimulator,
  startMetadataSimulator,
} from '../../simulator/index.ts';

export const { main } = awsAdapter;
export const REGION = 'eu-west-1';
export const DRAIN_HOOK = { name: 'drain', transition: 'TERMINATING' };
export const LAUNCH_HOOK = { name: 'join', transition: 'LAUNCHING' };

export const eventually = (what, probe) => waitFor(what, probe, { timeoutMs: 40_000 });
export const minutesAgo = (minutes) => new Date(Date.now() - minutes * 60_000);

const manual = readFileSync(new URL('../../../../docs/aws-nodes.md', import.meta.url), 'utf8');

/** What the manual's table allows for these flags. Every test runs with no more than that. */
function actionsFor(flags) {
  const rows = manual.split('## IAM policies')[1].split('\n');
  const valueOf = (flag) =>
    flag
      .slice(2)
      .split('=')[0]
      .replace(/-(\w)/g, (_, letter) => letter.toUpperCase());
  const isWanted = (row) => flags.some((flag) => row.startsWith(`| \`${valueOf(flag)}\``));
  return new Set(rows.filter(isWanted).flatMap((row) => row.match(/\w+:\w+/g)));
}

let count = 0;
export const newInstanceId = () => resourceId('i', ++count);

/** A cluster has one coordinator, so the tests of a file take turns, and each removes its Nodes. */
export function useCluster() {
  vi.setConfig({ testTimeout: 120_000 });
  let plane;
  beforeAll(async () => void (plane = await startControlPlane()));
  afterAll(() => plane?.stop());

  function launch(args, env) {
    const program = startProgram(main, args, { env });
    onTestFinished(async ({ task }) => {
      program.kill('SIGKILL');
      await program.exited;
      if (task.result?.state === 'fail') console.error(program.stderr());
    });
    return program;
  }

  return async () => {
    const namespace = await plane.createNamespace();
    const user = `coordinator-${namespace}`;
    const kubeconfig = await plane.kubeconfigFor({ user, groups: ['system:masters'] });
    onTestFinished(() => plane.delete('/api/v1/nodes'));

    /** The Node of an instance, which is not yet registered. */
    function nodeOf(id) {
      const name = `node-${id}`;
      const path = `/api/v1/nodes/${name}`;
      const condition = async (type = 'Terminating') => conditionOf(await plane.get(path), type);
      return {
        id,
        name,
        condition,
        get: () => plane.get(path),
        register: () => plane.createNode(name, { providerID: `aws:///${REGION}a/${id}` }),
        remove: () => plane.delete(path),
        patch: (patch) => plane.patch(path, patch),
        setReady: (status) =>
          plane.patch(
            `${path}/status`,
            { status: { conditions: [{ type: 'Ready', status }] } },
            'strategic',
          ),
        becomes: (status, type = 'Terminating') =>
          eventually(`${type} of ${name} to be ${status}`, async () => {
            const found = await condition(type);
            return found?.status === status && found;
          }),
        event: (reason) =>
          eventually(`the Event ${reason}`, async () =>
            (await eventsOfNode(plane, name)).find((event) => event.reason === reason),
          ),
        pod: (spec, owner) => createPod(plane, name, { namespace, nodeName: name, spec, owner }),
        budget: () => createBudget(plane, { namespace, app: name }),
        writes: () => plane.writes({ user, name, resource: 'nodes' }),
      };
    }

    const common = [`--kubeconfig=${kubeconfig}`, `--region=${REGION}`, '--poll-interval=200ms'];
    return {
      plane,
      nodeOf,
      launch,
      writes: () => plane.writes({ user }),
      startWith: (env, flags) =>
        launch(['coordinator', ...common, '--cloud-qps=100', ...flags], env),
    };
  };
}

/** The same, with a simulated account that has a queue and the group `workers`. */
export function useFleet() {
  const openCluster = useCluster();
  return async ({ hooks = [] } = {}) => {
    const cluster = await openCluster();
    const cloud = await startAwsSimulator();
    onTestFinished(cloud.stop);
    const account = cloud.addAccount(REGION);
    const queue = cloud.addQueue(account);
    const addGroup = (name) =>
      account.autoScalingGroups.set(name, { desired: 0, instances: [], hooks }).get(name);
    const workers = addGroup('workers');
    const calls = (operation) => cloud.calls.count({ operation });

    return {
      ...cluster,
      cloud,
      account,
      queue,
      addGroup,
      calls,
      queueFlag: `--queue-url=${queue.url}`,
      start(...flags) {
        account.principal.allowed = actionsFor(flags);
        return cluster.startWith({ ...cloud.env, ...account.secretData }, flags);
      },
      /** Gives its metadata service. */
      async startAgent({ name }, ...flags) {
        const metadata = await startMetadataSimulator();
        onTestFinished(metadata.close);
        const kubeconfig = await cluster.plane.nodeKubeconfig(name);
        const own = [
          `--kubeconfig=${kubeconfig}`,
          `--node-name=${name}`,
          `--metadata-url=${metadata.url}`,
        ];
        cluster.launch(['agent', ...own, '--poll-interval=50ms', '--action=drain', ...flags]);
        return metadata;
      },
      polled: (operation, times = 3) => morePolls(() => [calls(operation)], times),
      deleted: (message) => eventually('a message to go', () => !queue.messages.has(message)),
      async addNode({ register = true, group = workers, ...fields } = {}) {
        const id = newInstanceId();
        const instance = { state: 'running', launchedAt: minutesAgo(600), ...fields };
        const member = { id };
        account.instances.set(id, instance);
        group.instances.push(member);
        const node = cluster.nodeOf(id);
        if (register) await node.register();
        return {
          ...node,
          instance,
          member,
          scaleIn: (state) => beginTransition(group, member, 'TERMINATING', state),
          launch: (state) => beginTransition(group, member, 'LAUNCHING', state),
        };
      },
    };
  };
}

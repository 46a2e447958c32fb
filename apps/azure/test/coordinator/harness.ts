import {
  conditionOf,
  createPod,
  eventsOfNode,
  keepWatching,
  startProgram,
  waitFor,
} from '@bellwether/testkit';
import { startMetadataSimulator } from '../../simulator/index.ts';
import { main } from '../agent/harness.ts';

export const inMinutes = (minutes) => new Date(Date.now() + minutes * 60_000);
export const until = (what, probe) => waitFor(what, probe, { timeoutMs: 90_000 });

/** A cluster that one test has to itself. It sees every version of every Node. */
export async function clusterOn(plane, { onTestFinished, task }) {
  const seen = new Map();
  const turns = { granted: [], most: 0 };
  const drainReasons = new Set();
  const shows = (name, type) => conditionOf(seen.get(name), type)?.status === 'True';
  const holders = () =>
    [...seen.keys()].filter((name) =>
      ['DrainInProgress', 'MaintenanceScheduled', 'Ready'].every((type) => shows(name, type)),
    );
  const stopWatching = await keepWatching(plane, '/api/v1/nodes', ({ type, object }) => {
    const before = holders();
    if (type === 'DELETED') seen.delete(object.metadata.name);
    else seen.set(object.metadata.name, object);
    drainReasons.add(conditionOf(object, 'DrainInProgress')?.reason);
    turns.granted.push(...holders().filter((name) => !before.includes(name)));
    turns.most = Math.max(turns.most, holders().length);
  });
  onTestFinished(async () => {
    stopWatching();
    await plane.delete('/api/v1/nodes');
  });
  const namespace = await plane.createNamespace();

  function launch(...args) {
    const program = startProgram(main, args);
    onTestFinished(async () => {
      program.kill('SIGKILL');
      await program.exited;
      if (task.result.state === 'fail') console.error(`${args.join(' ')}\n${program.stderr()}`);
    });
    return program;
  }

  /** A Node whose agent takes turns, under the node's own credentials. Its name starts with `label`. */
  async function addNode(label, ...flags) {
    const name = `${label}-${namespace}`;
    const path = `/api/v1/nodes/${name}`;
    const metadata = await startMetadataSimulator();
    onTestFinished(metadata.close);
    await plane.createNode(name);
    const agent = launch(
      ...['agent', `--node-name=${name}`, `--metadata-url=${metadata.url}`],
      ...[`--kubeconfig=${await plane.nodeKubeconfig(name)}`, '--listen=127.0.0.1:0'],
      ...['--action=drain', '--on-maintenance=drain', '--wait-for-turn', ...flags],
    );
    const stored = () => seen.get(name);
    const drain = () => conditionOf(stored(), 'DrainInProgress');
    const events = (reason) =>
      eventsOfNode(plane, name).then((all) => all.filter((event) => event.reason === reason));
    return {
      name,
      path,
      metadata,
      agent,
      events,
      event: (reason) => until(`${reason} of ${name}`, async () => (await events(reason))[0]),
      reboot: (minutes = 10) => metadata.schedule('Reboot', { notBefore: inMinutes(minutes) }),
      shows: (reason) => until(`${name} to show ${reason}`, () => drain()?.reason === reason),
      isCordoned: () => stored().spec.unschedulable === true,
      taints: () => (stored().spec.taints ?? []).map(({ key, effect }) => `${key}:${effect}`),
      /** No kubelet runs, so an evicted pod lingers until `finish`. */
      addPod: (pod = label, more = {}) =>
        createPod(plane, pod, { namespace, nodeName: name, owner: 'ReplicaSet', ...more }),
    };
  }

  const kubeconfig = await plane.kubeconfigFor({ user: namespace, groups: ['system:masters'] });
  return {
    namespace,
    turns,
    drainReasons,
    holders,
    addNode,
    kubeconfig,
    coordinator: (...flags) =>
      launch('coordinator', `--kubeconfig=${kubeconfig}`, '--listen=127.0.0.1:0', ...flags),
    coordinatorWrites: (filter) => plane.writes({ user: namespace, ...filter }),
  };
}

// The real agent and coordinator, wired as their commands wire them. The cloud tells them at once.
import { runElection } from '../../src/kube/leader-election.ts';
import { Lease } from '../../src/kube/lease.ts';
import { ClusterView } from '../../src/nodes/coordinator/cluster-view.ts';
import { Coordinator } from '../../src/nodes/coordinator/coordinator.ts';
import { NodeController } from '../../src/nodes/drain/node-controller.ts';
import { NodeView } from '../../src/nodes/drain/view.ts';
import { assembleAgent } from '../../src/nodes/model/parts.ts';
import { Metrics } from '../../src/runtime/metrics.ts';
import { Process } from './process.ts';

const kinds = ['termination', 'maintenance', 'rebalance'];
const usualFlags = {
  action: 'drain',
  onMaintenance: 'drain',
  onRebalance: 'drain',
  maintenanceLead: 3_600_000,
  drainDelay: 0,
  deleteAtDeadline: false,
  dryRun: false,
  ownPod: 'bellwether/none',
};

function start(cluster, name, flags) {
  const process = new Process(cluster, name, flags.skew);
  const record = (object, content) =>
    cluster.events.push({ ...content, on: object.name, by: name, at: cluster.time.seconds });
  const metrics = (process.metrics = new Metrics());
  const parts = assembleAgent(
    { client: process, events: { record }, metrics },
    flags,
    process.context.log,
  );
  void parts.nodes.run(process.context);
  return { process, parts };
}

export function startAgent(cluster, nodeName, flags) {
  const name = `agent ${nodeName}`;
  const { process, parts } = start(cluster, name, { ...usualFlags, ...flags, nodeName });
  const acknowledge = async ({ id }) =>
    void cluster.acknowledged.push({ node: nodeName, id, at: cluster.time.seconds });
  const source = { name: 'metadata', kinds, acknowledge };
  const context = { ...process.context, mayWrite: () => true };
  const view = new NodeView(process, nodeName, context);
  const options = { role: 'agent', view, adoptsMarks: true };
  const controller = new NodeController(parts, [source], context, options);
  void controller.stopped();
  const { providerID } = cluster.node(nodeName).spec;
  const post = () => controller.post(nodeName, source, cluster.notices.metadata[providerID] ?? []);
  process.poll = () => process.clock.after(1, post);
  process.decisions = () => controller.drainer.decisions;
  process.poll();
  return process;
}

export function startCoordinator(cluster, name, { region = 'north', ...given }) {
  const flags = {
    ...usualFlags,
    ...{ maxDraining: { count: 1 }, maxDrainingPer: [], window: [], replacePods: true },
    ...{ waitForTurn: true, coordinates: true, ...given },
  };
  const { process, parts } = start(cluster, name, flags);
  const view = new ClusterView(process, process.context);
  void view.run(process.context);
  const source = { name: 'queue', kinds };
  const cloud = {
    sources: [source],
    machineOf: (id) => (id.startsWith(`cloud://${region}`) ? id : undefined),
    async run(nodes) {
      const post = ({ id }) => nodes.post(source, id, cluster.notices.queue[id] ?? []);
      process.nodes = nodes;
      process.poll = () => process.clock.after(1, () => nodes.machines().forEach(post));
      process.poll();
      nodes.onChange((_, hasRegistered) => hasRegistered && process.poll?.());
    },
  };
  const terms = { view, settings: flags, handedOver: new Set(), scheme: 'cloud' };
  const work = async (leader) => {
    await new Coordinator(parts, cloud, terms).run(leader);
    process.nodes = process.poll = undefined;
  };
  process.decisions = () => process.nodes?.decisions ?? [];
  const ref = { namespace: process.namespace, name: region };
  const lease = new Lease(process, ref, {
    identity: name,
    durationSeconds: 15,
    clock: process.clock,
  });
  void parts.nodes.synced.then(() =>
    flags.leaderElect
      ? runElection(lease, process.context, work)
      : work({ ...process.context, mayWrite: () => true }),
  );
  return process;
}

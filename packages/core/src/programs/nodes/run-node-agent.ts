import { pathOf } from '../../kube/resource.ts';
import { NodeController } from '../../nodes/drain/node-controller.ts';
import { NodeView } from '../../nodes/drain/view.ts';
import { registerNodeMetrics } from '../../nodes/model/metrics.ts';
import { nodes as nodeResource } from '../../nodes/model/node.ts';
import { assembleAgent, type AgentParts } from '../../nodes/model/parts.ts';
import { isForeign } from '../../nodes/model/provider-id.ts';
import { PartialAnswer } from '../../provider/notice-helpers.ts';
import type { NoticeSource } from '../../provider/notice.ts';
import { sleep } from '../../util/clock.ts';
import type { Context } from '../../util/context.ts';
import { SayOnce } from '../../util/say-once.ts';
import { messageOf } from '../../util/text.ts';
import { childController } from '../../util/timeout.ts';
import { Manager } from '../manager.ts';
import type { NodeAgentFlags } from './flags.ts';

/** The API server closes a connection that has been idle for 90 s, and load balancers after 60. */
const keepAliveEveryMs = 30_000;
/** After this the agent polls without having seen its Node, since a mark can do without the watch. */
const firstListMs = 3000;

/** The `agent` command on one node, which needs no more than that node's own rights. */
export async function runNodeAgent(
  { sources, scheme }: { sources: readonly NoticeSource[]; scheme: string },
  flags: NodeAgentFlags,
  parent: Context,
): Promise<void> {
  const { nodeName: name } = flags;
  const named = { ...parent, log: parent.log.child({ name }) };
  const manager = await Manager.create({ component: 'bellwether-agent' }, flags, named);
  const parts = assembleAgent(manager, flags, parent.log);
  const { client, nodes, metrics, poller } = parts;
  registerNodeMetrics(metrics, {
    nodes: () => Array.from(nodes.entries(), ([, node]) => node),
    clock: client.serverClock,
  });
  await manager.run({
    tasks: [(context) => nodes.run(context), (context) => keepAlive(parts, name, context)],
    async work(running) {
      const context = { ...running, signal: await untilForeign(nodes, name, scheme, running) };
      if (context.signal.aborted) return;
      const view = new NodeView(client, name, context);
      const options = { role: 'agent', view, adoptsMarks: true } as const;
      const controller = new NodeController(
        parts,
        sources,
        { ...context, log: parent.log },
        options,
      );
      const shown = () => nodes.get(name)?.notices?.map(({ id }) => id);
      const poll = (source: NoticeSource) =>
        poller.run(
          { ...source, poll: (signal) => source.poll(signal, shown()) },
          (notices) => controller.post(name, source, notices),
          context,
          (error) => {
            if (error instanceof PartialAnswer) controller.post(name, source, error.notices, true);
          },
        );
      await Promise.all([...sources.map(poll), controller.stopped()]);
    },
    waitsFor() {
      if (!nodes.get(name)) return nodes.isSynced ? `Node ${name}` : 'the API server';
      if (isForeign(nodes.get(name), scheme)) return undefined;
      return poller.hasBeenAnswered ? undefined : "the metadata service's first answer";
    },
    started: 'Watching for notices',
  });
}

/** Gives a signal that aborts once the Node is known to be another cloud's. The agent is idle from then on. */
async function untilForeign(
  nodes: AgentParts['nodes'],
  name: string,
  scheme: string,
  { clock, log, signal }: Context,
): Promise<AbortSignal> {
  const ours = childController(signal);
  const look = () => {
    const node = nodes.get(name);
    if (!isForeign(node, scheme)) return;
    log.info(
      { providerID: node?.providerID },
      "This Node is another cloud's, so the agent is idle",
    );
    ours.abort();
  };
  look();
  nodes.onChange(ours.signal, look);
  await Promise.race([nodes.readable().catch(() => undefined), sleep(clock, firstListMs, signal)]);
  return ours.signal;
}

/** So that a mark needs no TLS handshake. It also tells if a mark would fail, at once if the Node is deleted. */
async function keepAlive(
  { client, nodes }: AgentParts,
  name: string,
  { clock, log, signal }: Context,
): Promise<void> {
  const warnings = new SayOnce();
  while (!signal.aborted) {
    const problem = await client.get(pathOf(nodeResource, { name }), { signal }).then(
      () => undefined,
      (error: unknown) => (signal.aborted ? undefined : messageOf(error)),
    );
    if (!problem) warnings.forget(name);
    else if (warnings.isNew(name, problem)) log.warn(`Cannot read Node ${name}: ${problem}`);
    const wait = childController(signal);
    nodes.onChange(wait.signal, (_, { after }) => {
      if (!after) wait.abort();
    });
    await sleep(clock, keepAliveEveryMs, wait.signal);
    wait.abort();
    wait.release();
  }
}

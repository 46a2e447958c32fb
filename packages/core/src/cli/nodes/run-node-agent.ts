import { pathOf } from '../../kube/resource.ts';
import { NodeController } from '../../nodes/controller.ts';
import { registerNodeMetrics } from '../../nodes/node-metrics.ts';
import { nodes as nodeResource } from '../../nodes/node.ts';
import { assembleAgent, type AgentParts } from '../../nodes/parts.ts';
import { PartialAnswer } from '../../provider/notice-helpers.ts';
import type { NoticeSource } from '../../provider/notice.ts';
import { serveHealth } from '../../runtime/health-server.ts';
import { Metrics } from '../../runtime/metrics.ts';
import { sleep } from '../../util/clock.ts';
import type { Context } from '../../util/context.ts';
import { runAll } from '../../util/run-all.ts';
import { messageOf } from '../../util/text.ts';
import { childController } from '../../util/timeout.ts';
import type { NodeAgentFlags } from './flags.ts';

/** The API server closes a connection that has been idle for 90 s, and load balancers after 60. */
const keepAliveEveryMs = 30_000;

/** The `agent` command on one node, which needs no more than that node's own rights. */
export async function runNodeAgent(
  sources: readonly NoticeSource[],
  flags: NodeAgentFlags,
  parent: Context,
): Promise<void> {
  const { nodeName: name } = flags;
  const named = { ...parent, log: parent.log.child({ name }) };
  const parts = await assembleAgent(
    flags,
    {
      component: 'bellwether-agent',
      metrics: new Metrics(),
      fieldSelector: `metadata.name=${name}`,
    },
    parent,
  );
  const { client, nodes, metrics, poller } = parts;
  registerNodeMetrics(metrics, {
    nodes: () => Array.from(nodes.entries(), ([, node]) => node),
    clock: parent.clock,
  });
  const waitsFor = () => {
    if (!nodes.get(name)) return nodes.isSynced ? `Node ${name}` : 'the API server';
    return poller.hasBeenAnswered ? undefined : "the metadata service's first answer";
  };
  if (flags.listen) await serveHealth(flags.listen, { metrics, waitsFor }, named);

  const controller = new NodeController(
    parts,
    sources,
    { ...parent, mayWrite: () => true },
    { adoptsMarks: true },
  );
  const poll = (source: NoticeSource) => (context: Context) =>
    poller.run(
      source,
      (notices) => controller.post(name, source, notices),
      context,
      (error) => {
        if (error instanceof PartialAnswer) controller.post(name, source, error.notices, true);
      },
    );
  named.log.info({ server: client.server }, 'Watching for notices');
  await runAll(named, [
    (context) => nodes.run(context),
    (context) => keepAlive(parts, name, context),
    ...sources.map(poll),
  ]);
  await controller.stopped();
  await parts.events.flush();
}

/** So that a mark needs no TLS handshake. It also tells if a mark would fail, at once if the Node is deleted. */
async function keepAlive(
  { client, nodes }: AgentParts,
  name: string,
  { clock, log, signal }: Context,
): Promise<void> {
  let lastProblem: string | undefined;
  while (!signal.aborted) {
    const problem = await client.get(pathOf(nodeResource, { name }), { signal }).then(
      () => undefined,
      (error: unknown) => (signal.aborted ? undefined : messageOf(error)),
    );
    if (problem && problem !== lastProblem) log.warn(`Cannot read Node ${name}: ${problem}`);
    lastProblem = problem;
    const wait = childController(signal);
    nodes.onChange(wait.signal, (_, { after }) => {
      if (!after) wait.abort();
    });
    await sleep(clock, keepAliveEveryMs, wait.signal);
    wait.abort();
    wait.release();
  }
}
